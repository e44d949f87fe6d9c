"""What tells the two sentences of a pair apart, as named features.

Each is worded from the side of one sentence ("this") towards the other, and both sides are
described. A linear model cannot combine features, so the combinations that logic calls for are
spelt out: a dropped adjective means one thing in a plain sentence, and another where just one of
the two is negated (``flip``).
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from famulus_pipeline.classifiers.fast.alignment import END, Side, align, trimmed
from famulus_pipeline.classifiers.words.lexicon import CONTENT, TERMS, Word
from famulus_pipeline.classifiers.words.meanings import word_relation
from famulus_pipeline.classifiers.words.sentences import Sentence

#: Below this share of the shorter sentence's terms, there is nothing to align.
_LEAST_SHARED = 0.2
#: Past these numbers, single words and pairs of them no longer decide anything.
_MOST_WORDS, _MOST_WORD_PAIRS, _MOST_LOOK_UPS = 8, 12, 36
_BOUNDS = frozenset({"more", "less", "only", "not"})


class _Outline(NamedTuple):
    """What the counts of a pair's terms and negations say, and the words that others cross with."""

    features: tuple[str, ...]
    flip: str
    polarity: str
    size: str
    changed: str
    theirs: str


def describe(sentence: Sentence, probe: Sentence) -> tuple[list[str], list[str]]:
    """The pair's features as seen from the sentence, and from the probe."""
    shared = sentence.terms & probe.terms
    if len(shared) < _LEAST_SHARED * min(len(sentence.terms), len(probe.terms)):
        apart = ["pair", f"apart {min(len(shared), 2)}"]
        return apart, apart
    one, other = align(sentence, shared), align(probe, shared)
    return _seen_from(one, other, sentence.language), _seen_from(other, one, sentence.language)


def _seen_from(this: Side, other: Side, language: str | None) -> list[str]:
    pair = _outline(
        len(this.own), len(other.own), len(this.gaps) - 1, this.negations, other.negations
    )
    return [
        *pair.features,
        *_words(this, other, pair),
        *_meanings(this, other, pair, language),
        *_operators(this, other, pair),
        *_order(this, other, pair),
        *_edits(this, other, pair),
    ]


@lru_cache(maxsize=2**14)
def _outline(own: int, theirs: int, shared: int, negations: int, their_negations: int) -> _Outline:
    flip = "flip" if (negations + their_negations) % 2 else ""
    polarity = f"{negations > 0} {their_negations > 0} {flip}"
    size = f"{min(own, 3)}:{min(theirs, 3)}"
    features = (
        "pair",
        f"size {size} {polarity}",
        f"sixths lost {6 * own // max(own + shared, 1)} {flip}",
        f"both lost {min(own, theirs, 5)} {flip}",
        f"longer by {min(max(own - theirs, 0), 4)} {flip}",
        f"shared {min(shared, 6)} {flip}",
    )
    return _Outline(features, flip, polarity, size, str(min(own + theirs, 2)), str(min(theirs, 2)))


def _words(this: Side, other: Side, pair: _Outline) -> Iterator[str]:
    """The words that only this sentence has, alone and against those that only the other has."""
    own, theirs = len(this.own), len(other.own)
    if own == 1:
        yield f"only {this.own[0].key} {pair.theirs}"
    if own <= _MOST_WORDS:
        for key, _ in this.own:
            yield f"own {key}"
            yield f"own {key} {pair.theirs} {pair.flip}"
        for key in this.glue - other.glue:
            yield f"glue {key}"
    if 0 < own * theirs <= _MOST_WORD_PAIRS:
        for (key, role), (facing, facing_role) in product(this.own, other.own):
            yield f"{key} for {facing}"
            if own + theirs == 2:
                yield f"only {key} for {facing}"
            if own + theirs <= 4:
                either = f"{key} or {facing}" if key < facing else f"{facing} or {key}"
                yield f"{either} {pair.flip}"
            if role == facing_role != CONTENT:
                yield f"another {role} {pair.flip}"
                yield f"{role} {float(key) < float(facing)} {_bounds(this)} {_bounds(other)}"


def _bounds(side: Side) -> list[str]:
    """What makes a number or date a limit: "at least", "not before"."""
    return [role for _, role in side.operators if role in _BOUNDS][:2]


def _meanings(this: Side, other: Side, pair: _Outline, language: str | None) -> tuple[str, ...]:
    """Known relations between the differing terms, and how many terms they leave unexplained."""
    if len(this.own) * len(other.own) > _MOST_LOOK_UPS:
        return ()
    found, extra, lacking = set(), set(this.own), set(other.own)
    for word, facing in product(this.own, other.own):
        if relation := word_relation(word.key, facing.key, language):
            found.add(relation)
            if relation in ("same", "wider"):
                extra.discard(word)
            if relation in ("same", "narrower"):
                lacking.discard(facing)
    return _explained(frozenset(found), len(extra), len(lacking), pair.polarity, pair.flip)


@lru_cache(maxsize=2**14)
def _explained(
    found: frozenset[str], extra: int, lacking: int, polarity: str, flip: str
) -> tuple[str, ...]:
    left = f"{min(extra, 2)}:{min(lacking, 2)}"
    return (
        f"unexplained {left} {polarity}",
        f"unexplained {min(extra, 4)} {flip}",
        *([f"related {sorted(found)} {left} {flip}"] if found else []),
        *(f"related {relation} {flip}" for relation in found),
    )


def _operators(this: Side, other: Side, pair: _Outline) -> Iterator[str]:
    """Negations, quantifiers, modals and connectives that only one sentence has."""
    yield f"scope {this.scope}:{other.scope} {pair.size}"
    if this.operators == other.operators:
        return
    theirs = set(other.operators)
    for key, role in [word for word in this.operators if word not in theirs][:4]:
        yield f"operator {key}"
        yield f"operator {role} {pair.size}"
    here, there = ({role for _, role in side.operators} for side in (this, other))
    yield f"operators {sorted(here - there)} {sorted(there - here)} {pair.changed}"


def _order(this: Side, other: Side, pair: _Outline) -> Iterator[str]:
    """Whether shared terms have changed places, as in a passive or a swap of roles."""
    here, there = list(this.gaps), list(other.gaps)
    same_voice = this.passive == other.passive
    if here == there:
        yield f"in order {pair.size} {same_voice}"
        return
    neighbours = set(pairwise(there))
    moved = [second for first, second in pairwise(here) if (first, second) not in neighbours]
    yield f"moved {same_voice} {pair.changed}"
    voices = f"{this.passive} {other.passive}"
    yield f"moved {min(len(moved), 3)} {voices} {here[0] == there[0]} {pair.changed}"
    for anchor in moved[:3]:
        yield f"moved after {_pattern(this.gaps[anchor][0])}"


def _edits(this: Side, other: Side, pair: _Outline) -> Iterator[str]:
    """What stands here, and what there, before the same shared term."""
    kinds = []
    for number, (anchor, (gap, scope)) in enumerate(this.gaps.items()):
        if gap == (facing := other.gaps[anchor][0]):
            continue
        if gap and facing:
            gap, facing = trimmed(gap, facing)
        place = "end" if anchor == END else "middle" if number else "start"
        here, there = _pattern(gap), _pattern(facing)
        kinds.append((CONTENT in here, CONTENT in there))
        yield f"edit {here} > {there}"
        yield f"edit {here} > {there} {place} {pair.flip}"
        if this.scope:
            yield f"under {scope} {this.scope} {bool(gap)} {bool(facing)} {place}"
        if gap:
            yield f"opens {gap[0].key} {bool(facing)}"
            yield f"closes {gap[-1].key} {bool(facing)}"
        if len(gap) > 4:
            yield from _wording([key for key, _ in gap], place)
    yield _tally(tuple(kinds), pair.polarity)


@lru_cache(maxsize=2**14)
def _tally(kinds: tuple[tuple[bool, bool], ...], polarity: str) -> str:
    """How many edits add, drop and replace content."""
    counts = [min(kinds.count(kind), 2) for kind in [(True, False), (False, True), (True, True)]]
    return f"edits {counts} {polarity}"


def _wording(keys: list[str], place: str) -> Iterator[str]:
    """How a long addition begins and ends, as in "it is not true that"."""
    for length in (3, 6, 9):
        yield f"{place} from {' '.join(keys[:length])}"
    yield f"{place} to {' '.join(keys[-3:])}"


def _pattern(words: list[Word]) -> str:
    """The first few words, with terms reduced to their role."""
    if not words:
        return ""
    head = " ".join([role if role in TERMS else key for key, role in words[:3]])
    return f"{head} ..." if len(words) > 3 else head
