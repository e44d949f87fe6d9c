"""Bilateral values ``<u,v>``: could an assertion be verified (u), and could it be refuted (v)?"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from famulus_pipeline.logic.relations import labels_fitting


class TruthValueComponent(StrEnum):
    """One side's verdict. ``e`` is an answer with no usable verdict, never a failed request."""

    TRUE = "t"
    FALSE = "f"
    UNDEFINED = "e"


T, F, E = TruthValueComponent.TRUE, TruthValueComponent.FALSE, TruthValueComponent.UNDEFINED


class EpistemicPolicy(StrEnum):
    """How two sides become one value."""

    CLASSICAL = "classical"
    PARACONSISTENT = "paraconsistent"
    PARACOMPLETE = "paracomplete"


class Tiebreak(StrEnum):
    """Which component wins a tied vote."""

    RANDOM = "random"
    OPTIMISTIC = "optimistic"
    PESSIMISTIC = "pessimistic"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return cls("pessimistic") if value == "conservative" else None


@dataclass(frozen=True, repr=False)
class GeneralizedTruthValue:
    """The pair ``<u,v>`` of verifiability and refutability."""

    u: TruthValueComponent
    v: TruthValueComponent

    def __post_init__(self) -> None:
        # Letters are accepted, and anything else fails here rather than in a projection.
        object.__setattr__(self, "u", TruthValueComponent(self.u))
        object.__setattr__(self, "v", TruthValueComponent(self.v))

    def __repr__(self) -> str:
        return f"<{self.u},{self.v}>"

    @property
    def components(self) -> tuple[TruthValueComponent, TruthValueComponent]:
        """``(u, v)``."""
        return self.u, self.v

    def project(
        self, policy: EpistemicPolicy | str = EpistemicPolicy.CLASSICAL
    ) -> TruthValueComponent:
        """True, false or undefined under the policy."""
        match EpistemicPolicy(policy):
            case EpistemicPolicy.CLASSICAL:
                true, false = (self.u, self.v) == (T, F), (self.u, self.v) == (F, T)
            case EpistemicPolicy.PARACONSISTENT:
                true, false = self.u is T, self.v is T
            case EpistemicPolicy.PARACOMPLETE:
                true, false = self.v is F, self.u is F
        return T if true else F if false else E


NINE_VALUES = tuple(GeneralizedTruthValue(u, v) for u in (T, F, E) for v in (T, F, E))


def majority(
    samples: Sequence[GeneralizedTruthValue], tiebreak: Tiebreak, seed: str = ""
) -> GeneralizedTruthValue:
    """The most frequent component of each side. The seed alone decides a random tie."""

    def winner(votes: Counter[TruthValueComponent], side: str) -> TruthValueComponent:
        preference = (F, T, E) if tiebreak is Tiebreak.PESSIMISTIC else (T, F, E)
        tied = [component for component in preference if votes[component] == max(votes.values())]
        if tiebreak is Tiebreak.RANDOM and len(tied) > 1:
            return random.Random(f"{side}{seed}").choice(tied)
        return tied[0]

    return GeneralizedTruthValue(
        winner(Counter(sample.u for sample in samples), "u"),
        winner(Counter(sample.v for sample in samples), "v"),
    )


def settled_cells(
    values: Mapping[str, GeneralizedTruthValue], policy: EpistemicPolicy | str
) -> dict[str, bool]:
    """What the values of "this cell is impossible" settle, each as ``cell: is impossible``.

    ``<f,f>`` settles nothing even where it projects to true, since no rule was named.
    """
    return {
        cell: value.project(policy) is T
        for cell, value in values.items()
        if value.project(policy) is not E and (value.u, value.v) != (F, F)
    }


def decide(known: Mapping[str, bool]) -> str:
    """The one label that the known cells leave: ``abstain`` for several, ``invalid`` for none."""
    labels = labels_fitting(known)
    return labels[0] if len(labels) == 1 else "abstain" if labels else "invalid"
