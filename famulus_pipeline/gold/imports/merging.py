"""From judgements to pairs: repeats are folded, both directions joined, conflicts marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from famulus_pipeline.gold.imports.pair import Pair
from famulus_pipeline.project.hashing import short_id


@dataclass(frozen=True)
class Merged:
    """The distinct pairs in the order of the file, and what was folded into them."""

    pairs: list[Pair]
    repeats: int
    """Judgements of a pair that had been judged in that direction before."""
    both_ways: int
    """Pairs made of a judgement each way."""


def merge(judgements: Sequence[Pair]) -> Merged:
    """Each pair once, as it first appears, with the labels that all its judgements allow.

    Two directions that each have a single label add nothing to each other, so both stay.
    """
    directed: dict[tuple[str, str], list[Pair]] = {}
    for pair in judgements:
        directed.setdefault((pair.sentence, pair.probe), []).append(pair)
    pairs: list[Pair] = []
    folded: set[tuple[str, str]] = set()
    for (sentence, probe), forth in directed.items():
        if (sentence, probe) in folded:
            continue
        back = directed.get((probe, sentence), []) if sentence != probe else []
        joined = _join([*forth, *(pair.swapped() for pair in back)])
        pairs.append(joined)
        if back and (joined.conflict or any(len(pair.labels) > 1 for pair in [*forth, *back])):
            folded.add((probe, sentence))
    return Merged(pairs, len(judgements) - len(directed), len(folded))


def _join(judgements: Sequence[Pair]) -> Pair:
    first = judgements[0]
    if len(judgements) == 1:
        return first
    allowed = [pair.labels for pair in judgements]
    agreed = frozenset.intersection(*allowed)
    if agreed and not any(pair.conflict for pair in judgements):
        return replace(first, labels=agreed)
    return replace(first, labels=frozenset.union(*allowed), conflict=True)


def swap_half(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """The pairs, a seeded half of them turned round. One that is there both ways stays as it is."""
    present = {(pair.sentence, pair.probe) for pair in pairs}
    free = [pair for pair in pairs if (pair.probe, pair.sentence) not in present]
    free.sort(key=lambda pair: short_id(seed, pair.sentence, pair.probe))
    chosen = set(free[: len(free) // 2])
    return [pair.swapped() if pair in chosen else pair for pair in pairs]
