"""How well bilateral values tell true assertions from false ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter, methodcaller

from famulus_pipeline.logic.bilateral import (
    NINE_VALUES,
    EpistemicPolicy,
    F,
    GeneralizedTruthValue,
    T,
    TruthValueComponent,
)


@dataclass(frozen=True)
class Score:
    """One policy's figures. A rate with no cases is None."""

    accuracy: float | None
    """Over all labelled assertions: ``e`` and a failed request count as wrong."""
    macro_f1: float | None
    """Over the labels that occur in the gold; what is unanswered counts against recall."""
    coverage: float | None
    accuracy_answered: float | None


def score_batch(
    values: Sequence[GeneralizedTruthValue | None], labels: Sequence[bool | None]
) -> dict[str, Score]:
    """A score for each policy, and for the one-sided baseline, which takes ``u`` for the truth.

    A value of None is a failed request. An assertion labelled None is left out.
    """
    if strays := [label for label in labels if label not in (True, False, None)]:
        raise TypeError(f"A label is True, False or None, not {strays[0]!r}.")
    labelled = [
        (value, T if label else F)
        for value, label in zip(values, labels, strict=True)
        if label is not None
    ]

    def score(read: Callable[[GeneralizedTruthValue], TruthValueComponent]) -> Score:
        return _score(Counter((gold, read(value) if value else None) for value, gold in labelled))

    scores = {policy.value: score(methodcaller("project", policy)) for policy in EpistemicPolicy}
    return scores | {"one-sided": score(attrgetter("u"))}


def spread(values: Sequence[GeneralizedTruthValue | None]) -> dict[str, int]:
    """How often each of the nine values occurs."""
    counts = Counter(values)
    return {str(value): counts[value] for value in NINE_VALUES}


def _score(matrix: Counter[tuple[TruthValueComponent, TruthValueComponent | None]]) -> Score:
    in_gold: Counter[TruthValueComponent] = Counter()
    predicted: Counter[TruthValueComponent | None] = Counter()
    for (gold, answer), count in matrix.items():
        in_gold[gold] += count
        predicted[answer] += count
    right = matrix[T, T] + matrix[F, F]
    answered = predicted[T] + predicted[F]
    f1 = [2 * matrix[label, label] / (in_gold[label] + predicted[label]) for label in in_gold]
    return Score(
        accuracy=_rate(right, matrix.total()),
        macro_f1=_rate(sum(f1), len(f1)),
        coverage=_rate(answered, matrix.total()),
        accuracy_answered=_rate(right, answered),
    )


def _rate(part: float, whole: int) -> float | None:
    return part / whole if whole else None
