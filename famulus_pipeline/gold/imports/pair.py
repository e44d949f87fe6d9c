"""What every reader of outside gold yields, and how a label may be written."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import LABELS, converse, labels_fitting
from famulus_pipeline.project.rows import Row, keyword

Labeller = Literal["people", "model", "unstated"]

PLAIN = ("sentence", "probe", "label")
#: A label that is given as a number, perhaps as a spreadsheet writes it.
NUMBER = re.compile(r"(-?[0-9]{1,9})(?:[.,]0+)?")
_READ = {*PLAIN, "language", "rule", "near_miss", "mimics", "conflict", ""}

#: A three-way label tells what holds if S is true, and so settles the cells TT and TF only.
ENTAILMENT = frozenset(labels_fitting({"TF": True}))
CONTRADICTION = frozenset(labels_fitting({"TT": True}))
NEUTRAL = frozenset(labels_fitting({"TT": False, "TF": False}))
NOT_ENTAILMENT = frozenset(labels_fitting({"TF": False}))

LABEL_WORDS = {label: frozenset([label]) for label in LABELS} | {
    "entailment": ENTAILMENT,
    "neutral": NEUTRAL,
    "contradiction": CONTRADICTION,
    "not_entailment": NOT_ENTAILMENT,
}


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence, a probe, and the labels that the gold leaves open for them."""

    line: int
    sentence: str
    probe: str
    labels: frozenset[str]
    language: str = ""
    rule: str = ""
    near_miss: str = ""
    mimics: str = ""
    conflict: bool = False
    """Its judgements exclude each other. ``labels`` then holds all that any of them allows."""
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The row's other columns, such as an id or a source. They are stored, and change no score."""

    def swapped(self) -> Self:
        """The same gold, with sentence and probe in each other's place."""
        return replace(
            self,
            sentence=self.probe,
            probe=self.sentence,
            labels=frozenset(map(converse, self.labels)),
            mimics=self.mimics and converse(self.mimics),
        )


@dataclass(frozen=True)
class Source:
    """A file as it was read: a pair for each judgement, repeated and reversed ones included."""

    form: str
    pairs: list[Pair]
    credit: str = ""
    licence: str = ""
    labelled_by: Labeller = "unstated"
    skipped: Counter[str] = field(default_factory=Counter)
    """Rows that hold no gold, by reason."""
    one_language: bool = False
    """Whether the set has a version for each language, so that a collection must not mix them."""
    unit: str = "line"
    """What the ``line`` of its pairs counts."""


def tidy(text: str) -> str:
    """A sentence with single spaces and composed letters, so that equal texts compare equal."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def pair_in(
    row: Row, columns: Sequence[str], labels: frozenset[str], language: str, rule: str = ""
) -> Pair:
    """The pair that a row holds in the first two of these columns."""
    sentence, probe = (tidy(row.required(column)) for column in columns[:2])
    extra = {
        name: value.strip() if isinstance(value, str) else value
        for name, value in row.values.items()
        if name not in _READ and name not in columns[:3] and value not in ("", None)
    }
    return Pair(row.line, sentence, probe, labels, language, rule, extra=extra)


def language_code(text: str) -> str | None:
    """The ISO 639 code in ``de``, ``DE`` or ``de-AT``; None if the text is no such code."""
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z]+)?", text.strip().lower())
    return match[1] if match else None


def language_of(row: Row) -> str:
    """The language that a row names; empty if it names none."""
    text = row.text("language")
    code = text and language_code(text)
    if code is None:
        raise row.error(f"unknown language {text[:80]!r}. Write a code such as de, la, fr or en.")
    return code


def labels_named(row: Row, column: str, words: dict[str, frozenset[str]]) -> frozenset[str]:
    """The labels that a cell accepts: one of the ``words``, or several joined by ``|``."""
    parts = row.required(column).split("|")
    return frozenset().union(*(words[one_of(row, column, part, [*words])] for part in parts))


def one_of(row: Row, column: str, text: str, words: list[str]) -> str:
    """The word that ``text`` spells, in any letter case."""
    if (word := keyword(text)) in words:
        return word
    close = difflib.get_close_matches(word[:80], words, n=1, cutoff=0.8)
    remedy = f"Is it {close[0]}?" if close else f"Write one of: {', '.join(words)}."
    if NUMBER.fullmatch(text.strip()) and "label" in column:
        remedy = "Say what 0, 1, 2 stand for, as in --labels entailment neutral contradiction."
    raise row.error(f"unknown {column} {text.strip()[:80]!r}. {remedy}")


def plain_pair(row: Row, columns: Sequence[str] = PLAIN) -> Pair:
    """The pair in a row of the plain form, which is also the stored one."""
    labels = labels_named(row, columns[2], LABEL_WORDS)
    near_miss, mimics = row.text("near_miss"), row.text("mimics")
    if bool(near_miss) != bool(mimics):
        raise row.error("near_miss and mimics go together. Fill in both, or neither.")
    if near_miss:
        near_miss = one_of(row, "near_miss", near_miss, [*NEAR_MISSES])
        mimics = one_of(row, "mimics", mimics, [*LABELS])
    conflict = row.values.get("conflict") is True
    if mimics in labels and not conflict:
        raise row.error(f"a near miss cannot mimic {mimics}, which its label accepts.")
    pair = pair_in(row, columns, labels, language_of(row), tidy(row.text("rule")))
    return replace(pair, near_miss=near_miss, mimics=mimics, conflict=conflict)
