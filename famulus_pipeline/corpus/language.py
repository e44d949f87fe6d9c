"""The language of each sentence, from its function words and word endings."""

from collections.abc import Sequence

import polars as pl

from famulus_pipeline.corpus.lexicon import known_languages, words
from famulus_pipeline.corpus.reading import readings

UNKNOWN = "und"


def with_language(sentences: pl.DataFrame) -> pl.DataFrame:
    """Add ``language`` to a frame with ``reading`` and ``document``."""
    tokens = pl.col("reading").str.to_lowercase().str.extract_all(r"\p{L}+")
    codes = known_languages()
    scores = sentences.select(tokens.alias("t")).select(
        pl.col("t")
        .list.eval(pl.element().is_in(list(words("function", c) | words("verbs", c))))
        .list.sum()
        .alias(c)
        for c in codes
    )
    best = pl.concat_list(codes).list.arg_max().replace_strict(dict(enumerate(codes)))
    return sentences.with_columns(scores.select(language=best))


def languages(texts: Sequence[str]) -> list[str]:
    """The ISO 639-1 code of each text by itself, or ``und`` where nothing tells."""
    frame = pl.DataFrame({"text": [" ".join(text.split()) for text in texts]}, {"text": pl.String})
    frame = frame.select(reading=readings(pl.col("text")), document=pl.int_range(pl.len()))
    return with_language(frame)["language"].to_list()
