"""What tells the two sentences of a pair apart, as named features.

Each is worded from the side of one sentence ("this") towards the other, and both sides are
described. A linear model cannot combine features, so the combinations that logic calls for are
spelt out: a dropped adjective means one thing in a plain sentence, and another where just one of
the two is negated (``flip``).
"""

from collections.abc import Iterator
from itertools import pairwise, product

from famulus_pipeline.classifiers.fast.alignment import END, Side, align, trimmed
from famulus_pipeline.classifiers.words.lexicon import CONTENT, TERMS, Word
from famulus_pipeline.classifiers.words.meanings import word_relation
from famulus_pipeline.classifiers.words.sentences import Sentence

#: Below this share of the shorter sentence's terms, there is nothing to align.
_LEAST_SHARED = 0.2
#: Past these numbers, single words and pairs of them no longer decide anything.
_MOST_WORDS, _MOST_WORD_PAIRS, _MOST_LOOK_UPS = 8, 12, 36
_BOUNDS = frozenset({"more", "less", "only", "not"})


def describe(sentence: Sentence, probe: Sentence) -> tuple[list[str], list[str]]:
    """The pair's features as seen from the sentence, and from the probe."""
    shared = sentence.terms & probe.terms
    if len(shared) < _LEAST_SHARED * min(len(sentence.terms), len(probe.terms)):
        apart = ["pair", f"apart {min(len(shared), 2)}"]
        return apart, apart
    one, other = align(sentence, shared), align(probe, shared)
    return _seen_from(one, other, sentence.language), _seen_from(other, one, sentence.language)


def _seen_from(this: Side, other: Side, language: str | None) -> list[str]:
    flip = "flip" if (this.negations + other.negations) % 2 else ""
    polarity = f"{this.negations > 0} {other.negations > 0} {flip}"
    size = f"{min(len(this.own), 3)}:{min(len(other.own), 3)}"
    return [
        "pair",
        f"polarity {polarity}",
        f"size {size} {polarity}",
        f"size {size} {flip}",
        *_overlap(this, other, flip),
        *_words(this, other, flip),
        *_meanings(this, other, language, polarity, flip),
        *_operators(this, other, size),
        *_order(this, other, size),
        *_edits(this, other, polarity, flip),
    ]


def _overlap(this: Side, other: Side, flip: str) -> Iterator[str]:
    own, theirs, shared = len(this.own), len(other.own), len(this.gaps) - 1
    yield f"sixths lost {6 * own // max(own + shared, 1)} {flip}"
    yield f"both lost {min(own, theirs, 5)} {flip}"
    yield f"longer by {min(max(own - theirs, 0), 4)} {flip}"
    yield f"shared {min(shared, 6)} {flip}"


def _words(this: Side, other: Side, flip: str) -> Iterator[str]:
    """The terms that only this sentence has, alone and against those that only the other has."""
    own, theirs = len(this.own), len(other.own)
    if own <= _MOST_WORDS:
        for key, _ in this.own:
            yield f"own {key}"
            yield f"own {key} {min(theirs, 2)} {flip}"
    if own * theirs <= _MOST_WORD_PAIRS:
        for (key, role), (facing, facing_role) in product(this.own, other.own):
            yield f"{key} for {facing}"
            if own + theirs == 2:
                yield f"only {key} for {facing}"
            if own + theirs <= 4:
                yield f"{min(key, facing)} or {max(key, facing)} {flip}"
            if role == facing_role != CONTENT:
                yield f"another {role} {flip}"
                yield f"{role} {float(key) < float(facing)} {_bounds(this)} {_bounds(other)}"


def _bounds(side: Side) -> list[str]:
    """What makes a number or date a limit: "at least", "not before"."""
    return [role for _, role in side.operators if role in _BOUNDS][:2]


def _meanings(
    this: Side, other: Side, language: str | None, polarity: str, flip: str
) -> Iterator[str]:
    """Known relations between the differing terms, and how many terms they leave unexplained."""
    own, theirs = {key for key, _ in this.own}, {key for key, _ in other.own}
    if len(own) * len(theirs) > _MOST_LOOK_UPS:
        return
    found = set()
    extra, lacking = set(own), set(theirs)
    for key, facing in product(own, theirs):
        if relation := word_relation(key, facing, language):
            found.add(relation)
            if relation in ("same", "wider"):
                extra.discard(key)
            if relation in ("same", "narrower"):
                lacking.discard(facing)
    yield f"unexplained {min(len(extra), 2)}:{min(len(lacking), 2)} {polarity}"
    yield f"unexplained {min(len(extra), 4)} {flip}"
    if found:
        yield f"related {sorted(found)} {min(len(extra), 2)}:{min(len(lacking), 2)} {flip}"
        for relation in found:
            yield f"related {relation} {flip}"


def _operators(this: Side, other: Side, size: str) -> Iterator[str]:
    """Negations, quantifiers, modals and connectives that only one sentence has."""
    yield f"scope {this.scope}:{other.scope} {size}"
    if this.operators == other.operators:
        return
    theirs = set(other.operators)
    for key, role in [word for word in this.operators if word not in theirs][:4]:
        yield f"operator {key}"
        yield f"operator {role} {size}"
    here, there = ({role for _, role in side.operators} for side in (this, other))
    changed = min(len(this.own) + len(other.own), 2)
    yield f"operators {sorted(here - there)} {sorted(there - here)} {changed}"


def _order(this: Side, other: Side, size: str) -> Iterator[str]:
    """Whether shared terms have changed places, as in a passive or a swap of roles."""
    here, there = list(this.gaps), list(other.gaps)
    same_voice = this.passive == other.passive
    if here == there:
        yield f"in order {size} {same_voice}"
        return
    neighbours = set(pairwise(there))
    moved = [second for first, second in pairwise(here) if (first, second) not in neighbours]
    changed = min(len(this.own) + len(other.own), 2)
    yield f"moved {same_voice} {changed}"
    yield f"moved {min(len(moved), 3)} {this.passive} {other.passive} {here[0] == there[0]} {changed}"
    for anchor in moved[:3]:
        yield f"moved after {_pattern(this.gaps[anchor][0])}"


def _edits(this: Side, other: Side, polarity: str, flip: str) -> Iterator[str]:
    """What stands here, and what there, before the same shared term."""
    tally = {(True, False): 0, (False, True): 0, (True, True): 0, (False, False): 0}
    for number, (anchor, (gap, scope)) in enumerate(this.gaps.items()):
        if gap == (facing := other.gaps[anchor][0]):
            continue
        gap, facing = trimmed(gap, facing)
        place = "end" if anchor == END else "middle" if number else "start"
        edit = f"edit {_pattern(gap)} > {_pattern(facing)}"
        yield edit
        yield f"{edit} {place} {flip}"
        tally[_names_something(gap), _names_something(facing)] += 1
        if this.scope:
            yield f"under {scope} {this.scope} {bool(gap)} {bool(facing)} {place}"
        if gap:
            yield f"opens {gap[0].key} {bool(facing)}"
            yield f"closes {gap[-1].key} {bool(facing)}"
        if len(gap) > 4:
            yield from _wording([key for key, _ in gap], place)
    added, dropped, replaced, _ = (min(count, 2) for count in tally.values())
    yield f"edits {added} {dropped} {replaced} {polarity}"
    yield f"edits {added > 0} {dropped > 0} {replaced > 0} {flip}"


def _wording(keys: list[str], place: str) -> Iterator[str]:
    """How a long addition begins and ends, as in "it is not true that"."""
    for length in (3, 6, 9):
        yield f"{place} from {' '.join(keys[:length])}"
    yield f"{place} to {' '.join(keys[-3:])}"


def _names_something(words: list[Word]) -> bool:
    return any(role in TERMS for _, role in words)


def _pattern(words: list[Word]) -> str:
    """The first few words, with terms reduced to their role."""
    head = " ".join([role if role in TERMS else key for key, role in words[:3]])
    return f"{head} ..." if len(words) > 3 else head
