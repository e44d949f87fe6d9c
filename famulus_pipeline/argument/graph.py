"""Argument graphs: acyclic, with restatements merged and shortcuts dropped."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from famulus_pipeline.logic.steps import Step, closure


@dataclass(frozen=True)
class Graph:
    """Steps between units. Several steps into one conclusion are convergent."""

    steps: dict[Step, Step]
    """Each kept step, with the step that it was before restatements were merged."""
    stands_for: dict[str, str]
    """For each unit that restates an earlier one, the first that says the same."""
    thesis: str | None
    cyclic: tuple[Step, ...] = ()
    """Steps that were left out because they would have closed a circle."""

    def node(self, unit: str) -> str:
        """The unit under which this one appears in the steps."""
        return self.stands_for.get(unit, unit)

    def restated_by(self, node: str) -> list[str]:
        """The later units that say the same as this one."""
        return [unit for unit, first in self.stands_for.items() if first == node]

    @property
    def restatements(self) -> list[list[str]]:
        """The groups of units that say the same."""
        firsts = dict.fromkeys(self.stands_for.values())
        return [[first, *self.restated_by(first)] for first in firsts]

    @property
    def sinks(self) -> list[str]:
        """The thesis, then the other conclusions from which nothing is drawn."""
        used = {premise for step in self.steps for premise in step.premises}
        ends = (step.conclusion for step in self.steps if step.conclusion not in used)
        return [end for end in dict.fromkeys((self.thesis, *ends)) if end is not None]

    def steps_into(self, node: str) -> list[Step]:
        """The steps that speak for a node or against it."""
        return [step for step in self.steps if step.conclusion == node]

    @property
    def nodes(self) -> set[str]:
        """The thesis, and all that is a premise or a conclusion."""
        linked = {node for step in self.steps for edge in step.edges for node in edge}
        return linked | ({self.thesis} if self.thesis else set())


def arrange(
    order: Sequence[str], steps: Iterable[Step], restatements: Iterable[Sequence[str]] = ()
) -> Graph:
    """The graph of these steps. ``order`` lists the units as they stand in the text."""
    place = {unit: index for index, unit in enumerate(order)}
    steps = sorted(steps, key=lambda step: _preference(step, place))
    stands_for = _first_of_equals(steps, restatements, place)
    merged = _merged(steps, stands_for)
    acyclic, cyclic = _without_circles(merged)
    kept = _without_shortcuts(acyclic)
    kept.sort(key=lambda step: _in_text_order(step, place))
    return Graph(
        {step: merged[step] for step in kept},
        stands_for,
        _thesis(kept, stands_for, place),
        tuple(cyclic),
    )


def arrange_claims(
    order: Sequence[str],
    steps: Mapping[Step, Step],
    theses: Sequence[str] = (),
    stands_for: Mapping[str, str] | None = None,
) -> Graph:
    """The graph of what a text offers. No step is dropped unless it would close a circle.

    ``steps`` gives each with the step that was tested for it. The thesis is the one of
    ``theses`` on which most units bear; without any, it is the sink on which most do.
    """
    place, first = {unit: index for index, unit in enumerate(order)}, dict(stands_for or {})
    theses = [first.get(thesis, thesis) for thesis in theses]
    merged = _merged(sorted(steps, key=lambda step: any(map(theses.count, step.premises))), first)
    kept, cyclic = _without_circles(merged)
    kept.sort(key=lambda step: _in_text_order(step, place))
    tested = {step: steps[merged[step]] for step in kept}
    return Graph(tested, first, _thesis(kept, first, place, theses), tuple(cyclic))


def _in_text_order(step: Step, place: dict[str, int]) -> list[int]:
    return [place[unit] for unit in (step.conclusion, *step.premises)]


def _preference(step: Step, place: dict[str, int]) -> tuple[object, ...]:
    """Which step yields where two exclude each other: the later in this order.

    A conclusion that sums up its premises also entails each of them, so linked sets go first.
    """
    offsets = [place[premise] - place[step.conclusion] for premise in step.premises]
    return (
        step.size == 1,
        step.supplied is not None,
        max(offsets) > 0,
        sum(map(abs, offsets)) / len(offsets),
        place[step.conclusion],
        offsets,
    )


def _first_of_equals(
    steps: list[Step], restatements: Iterable[Sequence[str]], place: dict[str, int]
) -> dict[str, str]:
    entailment = nx.DiGraph(step.edges[0] for step in steps if step.size == 1)
    for equals in restatements:
        nx.add_cycle(entailment, equals)
    stands_for: dict[str, str] = {}
    for component in nx.strongly_connected_components(entailment):
        first, *later = sorted(component, key=place.__getitem__)
        stands_for |= dict.fromkeys(later, first)
    return {unit: stands_for[unit] for unit in place if unit in stands_for}


def _merged(steps: list[Step], stands_for: dict[str, str]) -> dict[Step, Step]:
    distinct: dict[tuple[frozenset[str], str], tuple[Step, Step]] = {}
    for step in steps:
        premises = tuple(dict.fromkeys(stands_for.get(unit, unit) for unit in step.premises))
        conclusion = stands_for.get(step.conclusion, step.conclusion)
        if conclusion not in premises:
            merged = step._replace(premises=premises, conclusion=conclusion)
            distinct.setdefault((frozenset(premises), conclusion), (merged, step))
    return dict(distinct.values())


def _without_circles(steps: Iterable[Step]) -> tuple[list[Step], list[Step]]:
    support = nx.DiGraph()
    acyclic, cyclic = [], []
    for step in steps:
        support.add_node(step.conclusion)
        if nx.descendants(support, step.conclusion).isdisjoint(step.premises):
            support.add_edges_from(step.edges)
            acyclic.append(step)
        else:
            cyclic.append(step)
    return acyclic, cyclic


def _without_shortcuts(steps: list[Step]) -> list[Step]:
    kept = steps
    for step in reversed(steps):
        others = [other for other in kept if other != step]
        if step.conclusion in closure(step.assumed, others):
            kept = others
    return kept


def _thesis(
    steps: list[Step], stands_for: dict[str, str], place: dict[str, int], among: Sequence[str] = ()
) -> str | None:
    """The candidate, or else the sink, on which most units bear; of two such, the later."""
    support = nx.DiGraph(edge for step in steps for edge in step.edges)
    sinks = among or [node for node, uses in support.out_degree if not uses]
    support.add_nodes_from(among)
    support.add_edges_from(stands_for.items())
    return max(
        sinks, key=lambda sink: (len(nx.ancestors(support, sink)), place[sink]), default=None
    )
