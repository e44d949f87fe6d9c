"""How well bilateral values tell true assertions from false ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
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
    macro_f1_answered: float | None = None
    """Over the answered assertions alone. It flatters a judge unless read beside ``coverage``."""
    intervals: dict[str, list[float] | None] = field(default_factory=dict, compare=False)
    """The 95% interval of each figure, by name; None with fewer than 10 cases."""

    @property
    def risk(self) -> float | None:
        """The share of the answers that are wrong."""
        return None if self.accuracy_answered is None else 1 - self.accuracy_answered


def score_batch(
    values: Sequence[GeneralizedTruthValue | None], labels: Sequence[bool | None]
) -> dict[str, Score]:
    """A score for each policy, and for the one-sided baseline, which takes ``u`` for the truth.

    A value of None is a failed request. An assertion labelled None is left out.
    """
    if strays := [label for label in labels if label not in (True, False, None)]:
        raise TypeError(f"A label is True, False or None, not {strays[0]!r}.")
    # Imported here, so that evaluating assertions loads neither numpy nor scipy.
    from famulus_pipeline.scoring.items import items_of
    from famulus_pipeline.scoring.metrics import scores

    labelled = [pair for pair in zip(values, labels, strict=True) if pair[1] is not None]
    gold = [T if label else F for _, label in labelled]
    readers = {policy.value: methodcaller("project", policy) for policy in EpistemicPolicy}

    def score(read: Callable[[GeneralizedTruthValue], TruthValueComponent]) -> Score:
        found = scores(items_of((T, F), gold, [value and read(value) for value, _ in labelled]))
        return Score(*(found[figure.name] for figure in fields(Score)))

    return {name: score(read) for name, read in (readers | {"one-sided": attrgetter("u")}).items()}


def spread(values: Sequence[GeneralizedTruthValue | None]) -> dict[str, int]:
    """How often each of the nine values occurs."""
    counts = Counter(values)
    return {str(value): counts[value] for value in NINE_VALUES}
