"""Whether a statement can be understood without its neighbours.

It goes by words that point outside the sentence: to what was said before, to the speaker, or to a
place in the book. The lists are ``pointers``, ``links`` and ``pronouns`` in ``words/grammar``.
"""

import polars as pl

from famulus_pipeline.corpus.language import UNKNOWN
from famulus_pipeline.words.lists import word_lists, words

_READING, _SPACED, _LANGUAGE = pl.col("reading"), pl.col("spaced"), pl.col("language")
_FEWEST_WORDS, _MOST_WORDS = 3, 60
# A point of a figure, a symbol, a section, or a quotation that starts or ends elsewhere.
_APPARATUS = (
    r"[ (](?:[B-HK-UW-Z]|[A-Z]{2,4})[ ,;)]| [b-hk-xz][ ,;)]|[§$\\=]|\A[^\p{L}\d]|[“”«»\"’]\z"
)


def stands_alone(sentences: pl.DataFrame) -> pl.Series:
    """For rows with ``reading``, ``spaced``, ``language`` and ``dropped``."""
    rows = sentences.select("reading", "spaced", "language", "dropped").with_row_index()
    count = _READING.str.count_matches(" ", literal=True) + 1
    rows = rows.filter(pl.col("dropped").is_null(), count.is_between(_FEWEST_WORDS, _MOST_WORDS))
    # A short sentence may not show its language, and is then tried by the words of all.
    codes = [code for code, lists in word_lists("grammar").items() if "pointers" in lists]
    alone = pl.concat(
        rows.filter(code == _LANGUAGE).filter(~_points_outside(code)) for code in (*codes, UNKNOWN)
    ).filter(~_READING.str.contains(_APPARATUS))
    alone = alone.filter(_SPACED.str.contains("[a-z]{3}"))
    return pl.repeat(False, len(sentences), eager=True).scatter(alone["index"], True)


def _points_outside(language: str) -> pl.Expr:
    links, pronouns = ("|".join(_spaced(kind, language)) for kind in ("links", "pronouns"))
    # After three words, a pronoun may stand for something in its own sentence.
    start = rf"\A *(?:{links})|\A(?: +\w+){{0,2}} *(?:{pronouns})"
    return _SPACED.str.contains(start) | _SPACED.str.contains_any(_spaced("pointers", language))


def _spaced(kind: str, language: str) -> list[str]:
    """An underscore stands for the space within a phrase, and a hyphen for any ending."""
    return [
        f" {word.replace('_', ' ')} ".replace("- ", "") for word in sorted(words(kind, language))
    ]
