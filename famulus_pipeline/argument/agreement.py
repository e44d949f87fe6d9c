"""How far a reconstructed graph agrees with a reading."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from famulus_pipeline.argument.graph import Graph, arrange
from famulus_pipeline.argument.passage import Reading

ASPECTS = ("edges", "premise_sets", "restatements", "exclusions")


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
        """Whether the graph is the reading's, the wording of supplied premises aside."""
        return self.thesis and all(
            overlap.shared == overlap.found == overlap.gold for overlap in self.overlaps.values()
        )


def gold_graph(reading: Reading, order: Sequence[str]) -> Graph:
    """A reading as a graph, merged and reduced as a reconstruction is."""
    graph = arrange(order, reading.as_steps(), reading.restatements)
    return replace(graph, thesis=graph.node(reading.thesis)) if reading.thesis else graph


def agreement(found: Graph, reading: Reading, order: Sequence[str]) -> Agreement:
    """Compare. Units that the reading merges count as one, and supplied premises not at all."""
    gold = gold_graph(reading, order)
    pairs = zip(ASPECTS, _aspects(found, gold, order), _aspects(gold, gold, order), strict=True)
    return Agreement(
        {aspect: Overlap.of(ours, theirs) for aspect, ours, theirs in pairs},
        (found.thesis and gold.node(found.thesis)) == gold.thesis,
    )


def _aspects(graph: Graph, gold: Graph, order: Iterable[str]) -> list[set[Hashable]]:
    sets = {
        (frozenset(map(gold.node, step.premises)), gold.node(step.conclusion))
        for step in graph.steps
    }
    nodes = graph.nodes
    return [
        {(premise, conclusion) for premises, conclusion in sets for premise in premises},
        set(sets),
        set(graph.stands_for.items()),
        {unit for unit in order if graph.node(unit) not in nodes},
    ]
