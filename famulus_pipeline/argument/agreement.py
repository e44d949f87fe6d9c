"""How far a reconstructed graph agrees with a reading."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

from famulus_pipeline.argument.graph import Graph, arrange, arrange_claims
from famulus_pipeline.argument.passage import Reading
from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.logic.steps import Kind

#: The last four are those of the strict layer.
ASPECTS = (
    "claimed_support",
    "claimed_attacks",
    "edges",
    "premise_sets",
    "restatements",
    "exclusions",
)


@dataclass(frozen=True)
class Overlap:
    """Counts, which add up over sections. A rate with no cases is None."""

    shared: int = 0
    found: int = 0
    gold: int = 0

    @classmethod
    def of(cls, found: set[Hashable], gold: set[Hashable]) -> Self:
        """Of what was found with what the reading has."""
        return cls(len(found & gold), len(found), len(gold))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.shared + other.shared, self.found + other.found, self.gold + other.gold
        )

    @property
    def rates(self) -> dict[str, float | None]:
        """Precision, recall and F1."""
        both = self.found + self.gold
        return {
            "precision": self.shared / self.found if self.found else None,
            "recall": self.shared / self.gold if self.gold else None,
            "f1": 2 * self.shared / both if both else None,
        }


@dataclass(frozen=True)
class Agreement:
    """The score of one graph."""

    overlaps: dict[str, Overlap]
    thesis: bool

    @property
    def exact(self) -> bool:
        """Whether thesis and strict layer are the reading's, supplied premises aside."""
        strict = (self.overlaps[aspect] for aspect in ASPECTS[2:])
        return self.thesis and all(each.shared == each.found == each.gold for each in strict)


def agreement(found: Argument, reading: Reading) -> Agreement:
    """Compare. Units that the reading merges count as one, and supplied premises not at all."""
    order, steps = list(found.units), reading.as_steps()
    # The reading is merged and reduced as a reconstruction is.
    strict = arrange(order, [s for s in steps if s.kind == "support"], reading.restatements)
    theses = [reading.thesis] if reading.thesis else []
    claimed = arrange_claims(order, {step: step for step in steps}, theses, strict.stands_for)
    excluded = [id for id in order if claimed.node(id) not in claimed.nodes]
    ours = _aspects(found.claimed, found.strict, found.excluded, strict)
    pairs = zip(ASPECTS, ours, _aspects(claimed, strict, excluded, strict), strict=True)
    return Agreement(
        {aspect: Overlap.of(one, other) for aspect, one, other in pairs},
        (found.claimed.thesis and strict.node(found.claimed.thesis)) == claimed.thesis,
    )


def _aspects(
    claimed: Graph, strict: Graph, excluded: Iterable[str], gold: Graph
) -> list[set[Hashable]]:
    def edges(graph: Graph, kind: Kind) -> set[Hashable]:
        named = (edge for step in graph.steps if step.kind == kind for edge in step.edges)
        merged = ((gold.node(premise), gold.node(conclusion)) for premise, conclusion in named)
        return {(premise, conclusion) for premise, conclusion in merged if premise != conclusion}

    return [
        edges(claimed, "support"),
        edges(claimed, "attack"),
        edges(strict, "support"),
        {(frozenset(map(gold.node, s.premises)), gold.node(s.conclusion)) for s in strict.steps},
        set(strict.stands_for.items()),
        set(excluded),
    ]
