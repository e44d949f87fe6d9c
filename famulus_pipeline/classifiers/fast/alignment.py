"""One sentence of a pair, laid out along the terms that the two share."""

from typing import NamedTuple

from famulus_pipeline.classifiers.words.lexicon import GLUE, NEGATIONS, TERMS, Word
from famulus_pipeline.classifiers.words.sentences import Sentence

#: The anchor of the gap after the last shared term.
END = ""

#: Roles under which a more general word no longer makes a weaker claim.
_SCOPES = NEGATIONS | {"without", "all", "most", "few", "only", "if", "less", "believes"}


class Side(NamedTuple):
    """What one sentence has apart from the shared terms."""

    own: list[Word]
    """Terms that the other sentence lacks."""
    operators: list[Word]
    """Negations, quantifiers, modals, connectives and comparisons."""
    glue: set[str]
    """The keys of its articles, auxiliaries, prepositions and pronouns."""
    gaps: dict[str, tuple[list[Word], str]]
    """For each shared term in order, the words before it and the scope that they stand in."""
    negations: int
    scope: str
    """The role of its last operator that opens a scope."""
    passive: bool


def align(sentence: Sentence, shared: set[str]) -> Side:
    """One pass over the words. Gaps hold no articles, and a repeated term anchors once."""
    own: list[Word] = []
    operators: list[Word] = []
    gaps: dict[str, tuple[list[Word], str]] = {}
    gap: list[Word] = []
    glue: set[str] = set()
    negations, scope, outer, passive = 0, "", "", False
    for word in sentence.words:
        key, role = word
        if role in TERMS:
            if key in shared:
                gaps.setdefault(key, (gap, outer))
                gap, outer = [], scope
                continue
            own.append(word)
        elif role in GLUE:
            glue.add(key)
            if role == "article":
                continue
            passive = passive or role == "by"
        else:
            operators.append(word)
            negations += role in NEGATIONS
            scope = role if role in _SCOPES else scope
        gap.append(word)
    gaps[END] = gap, outer
    return Side(own, operators, glue, gaps, negations, scope, passive)


def trimmed(one: list[Word], other: list[Word]) -> tuple[list[Word], list[Word]]:
    """Two gaps without what they have in common at either end."""
    start, end, shorter = 0, 0, min(len(one), len(other))
    while start < shorter and one[start] == other[start]:
        start += 1
    while start + end < shorter and one[-1 - end] == other[-1 - end]:
        end += 1
    return one[start : len(one) - end], other[start : len(other) - end]
