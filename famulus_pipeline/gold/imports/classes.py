"""The division of the seven labels into the classes that a collection's gold tells apart."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from famulus_pipeline.logic.relations import LABELS, gold_of

Division = list[frozenset[str]]


def classes_of(gold: Iterable[frozenset[str]]) -> list[str]:
    """Of the 877 divisions, the one about which these label sets say the most.

    A pair fits a class that holds all its labels. Finer classes say more of each pair that fits
    them, and fewer pairs may fit, so the measure is the pairs that fit times their entropy.
    A few vague pairs thus cannot blur a precise collection, nor the other way round.
    """
    counts = Counter(gold)

    def merit(division: Division) -> tuple[float, int, int]:
        sizes = [sum(n for labels, n in counts.items() if labels <= part) for part in division]
        fitting = sum(sizes)
        information = math.fsum(n * math.log(fitting / n) for n in sizes if n)
        return information, fitting, len(division)

    best = max(_divisions(LABELS), key=merit)
    return [gold_of(part) for part in sorted(best, key=lambda part: min(map(LABELS.index, part)))]


def _divisions(labels: Sequence[str]) -> Iterator[Division]:
    if not labels:
        yield []
        return
    first = frozenset(labels[:1])
    for rest in _divisions(labels[1:]):
        yield [first, *rest]
        for index, part in enumerate(rest):
            yield [*rest[:index], part | first, *rest[index + 1 :]]
