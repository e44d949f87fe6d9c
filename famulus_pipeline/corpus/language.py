"""The language of each sentence, from its function words and word endings.

Detectors trained on today's web mistake old spelling and know little Latin. The small words of
a language have hardly changed, and one pass of an Aho-Corasick automaton finds them all.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.corpus.reading import readings
from famulus_pipeline.words.lists import known_languages, words

UNKNOWN = "und"

_WORD_WEIGHT, _ENDING_WEIGHT = 12, 3
_CHARACTERS_READ = 240
_PUNCTUATION = dict.fromkeys(".,;:!?/()[]\"'„“”‘’«»-", " ")


def spaced_words(reading: pl.Expr) -> pl.Expr:
    """The reading in lower case, with a space on both sides of each word."""
    return pl.concat_str(pl.lit(" "), reading.str.to_lowercase(), pl.lit(" ")).str.replace_many(
        _PUNCTUATION
    )


def language_column(spaced: pl.Series, document: pl.Series) -> pl.Series:
    """The language of each of the ``spaced_words``. In doubt it is that of its document."""
    if spaced.is_empty():
        return pl.Series("language", [], pl.String)
    scores = _scores(spaced)
    run = document.rle_id().to_numpy().astype(np.int64)
    starts = np.flatnonzero(np.diff(run, prepend=-1))
    usual = np.add.reduceat(scores, starts).argmax(axis=1)[run]
    # More than one small word must speak against the document's language.
    scores[np.arange(len(scores)), usual] += _WORD_WEIGHT + _ENDING_WEIGHT
    codes = pl.Series(known_languages()).gather(scores.argmax(axis=1))
    silent = np.add.reduceat(scores.sum(axis=1) - _WORD_WEIGHT - _ENDING_WEIGHT, starts)[run] == 0
    latin_script = spaced.str.contains("[a-z]{2}")
    unknown = pl.when(pl.Series(silent) | ~latin_script).then(pl.lit(UNKNOWN))
    return pl.select(language=unknown.otherwise(codes)).to_series()


def languages(texts: Sequence[str]) -> list[str]:
    """The ISO 639-1 code of each text by itself, or ``und`` where nothing tells."""
    frame = pl.DataFrame({"text": [" ".join(text.split()) for text in texts]}, {"text": pl.String})
    spaced = frame.select(spaced_words(readings(pl.col("text")))).to_series()
    return language_column(spaced, pl.int_range(len(texts), eager=True)).to_list()


def _scores(spaced: pl.Series) -> NDArray[np.int32]:
    """A row for each text and a column for each language."""
    cues, weights = _cues()
    found = spaced.str.head(_CHARACTERS_READ).str.extract_many(cues, overlapping=True)
    # A text without cues gives one null, which picks the last row: all zeros.
    flat = found.explode(empty_as_null=True).cast(pl.Enum(cues)).to_physical().fill_null(len(cues))
    lengths = found.list.len().clip(1).to_numpy().astype(np.int64)
    return np.add.reduceat(weights.take(flat.to_numpy(), axis=0), lengths.cumsum() - lengths)


@cache
def _cues() -> tuple[list[str], NDArray[np.int32]]:
    codes = known_languages()
    of_language = [
        {f" {word} ": _WORD_WEIGHT for word in words("function", code) | words("verbs", code)}
        | {f"{ending} ": _ENDING_WEIGHT for ending in words("endings", code)}
        for code in codes
    ]
    cues = sorted({cue for weights in of_language for cue in weights})
    table = np.array([[weights.get(cue, 0) for weights in of_language] for cue in [*cues, ""]])
    # A cue that several languages share says less.
    sharing = np.count_nonzero(table, axis=1, keepdims=True)
    return cues, (table * 2 // (sharing + 1)).astype(np.int32)
