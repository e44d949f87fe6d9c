"""The texts of a batch of questions, each held and split into words once, in DuckDB."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import duckdb
import orjson
import polars as pl

from famulus_pipeline.classifiers.words.lexicon import TERMS, Word, lexicon

_LOAD = """
    CREATE TEMPORARY TABLE sentences AS
    SELECT generate_subscripts(texts, 1) AS id, unnest(texts) AS text
    FROM (SELECT from_json($texts, '["VARCHAR"]') AS texts)
"""
# Numbers and French elisions are set apart by spaces, and all else but letters becomes one.
_SPLIT = r"""
    SELECT regexp_replace(
        replace(replace(lower(nfc_normalize(text)), '’', ''''), 'n''t', ' not'),
        '([0-9]+(?:[.,][0-9]+)?|\b(?:[cdjlmnst]|qu|jusqu)'')|[^\pL\pM ]', ' \1 ', 'g'
    )
    FROM sentences ORDER BY id
"""
#: Questions whose new texts are split at a time.
_BATCH = 20_000


class Sentence(NamedTuple):
    """A text as its words."""

    words: list[Word]
    terms: set[str]
    """The keys of its content words, numbers and months."""
    language: str | None


def word_pairs(questions: pl.DataFrame) -> Iterator[tuple[Sentence, Sentence]]:
    """Each question's sentence and probe. A text is held from its first batch to its last."""
    questions, number = questions.select("sentence", "probe", "language"), pl.col("batch")
    texts = (
        questions.with_columns(batch=pl.int_range(pl.len()) // _BATCH)
        .unpivot(index=["language", "batch"], value_name="text")
        # Grouping by two columns would copy every text.
        .group_by("text")
        .agg(pl.col("language").unique(), first=number.min(), last=number.max())
        .explode("language")
    )
    sentences: dict[tuple[str | None, str], Sentence] = {}
    for count, batch in enumerate(questions.iter_slices(_BATCH)):
        sentences |= _read(texts.filter(first=count)["language", "text"])
        for sentence, probe, language in batch.iter_rows():
            yield sentences[language, sentence], sentences[language, probe]
        for done in texts.filter(last=count)["language", "text"].iter_rows():
            del sentences[done]


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


def _read(texts: pl.DataFrame) -> dict[tuple[str | None, str], Sentence]:
    with _database().cursor() as database:
        database.execute(_LOAD, {"texts": orjson.dumps(texts["text"].to_list()).decode()})
        split = database.execute(_SPLIT).fetchall()
    sentences = {}
    for (language, text), (forms,) in zip(texts.iter_rows(), split, strict=True):
        words = list(map(lexicon(language).__getitem__, forms.split()))
        terms = {key for key, role in words if role in TERMS}
        sentences[language, text] = Sentence(words, terms, language)
    return sentences
