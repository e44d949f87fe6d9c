"""The layout of the whole graph as a small map: a pill for each unit, a dot for each step."""

from dataclasses import dataclass
from itertools import count
from statistics import fmean

import networkx as nx

from famulus_pipeline.argument.graph import Graph, Step

#: A unit by its id, or the supplied premise of a step.
Node = str | Step
Point = tuple[float, float]

PILL_HEIGHT = 24
_CHARACTER = 7.5
_GAP = 8
#: The room for the edges between two ranks.
_RUN = 46


@dataclass(frozen=True)
class Pill:
    """A node, by its centre."""

    node: Node
    label: str
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Junction:
    """Where the premises of one step meet, and the SVG paths to and from there."""

    step: Step
    x: float
    y: float
    premises: list[str]
    arrow: str


class Overview:
    """Conclusions stand above their premises, or to their left if the graph is long and thin."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        ranks, slots = _ranks_and_slots(graph)
        labels = {node: self._label(node) for node in slots}
        self._widths = {node: max(28, len(labels[node]) * _CHARACTER + 14) for node in slots}
        widest = max(self._widths.values(), default=0)
        deep, wide = max(ranks.values(), default=0) + 1, max(slots.values(), default=0) + 1
        self._sideways = deep > wide
        across, along = (PILL_HEIGHT, widest) if self._sideways else (widest, PILL_HEIGHT)
        self._half = along / 2
        self._centres = {
            node: ((slot + 0.5) * (across + _GAP), ranks[node] * (along + _RUN) + along / 2 + _GAP)
            for node, slot in slots.items()
        }
        size = (wide * (across + _GAP), deep * (along + _RUN) - _RUN + 2 * _GAP)
        self.width, self.height = self._turned(size)
        self.pills = [
            Pill(node, labels[node], *self._turned(centre), self._widths[node])
            for node, centre in self._centres.items()
        ]
        self.junctions = [self._junction(step) for step in graph.steps]

    def _label(self, node: Node) -> str:
        return "=".join([node, *self._graph.restated_by(node)]) if isinstance(node, str) else "+"

    def _turned(self, point: Point) -> Point:
        across, along = round(point[0], 1), round(point[1], 1)
        return (along, across) if self._sideways else (across, along)

    def _rim(self, node: Node, side: int) -> Point:
        across, along = self._centres[node]
        return across, along + side * (self._widths[node] if self._sideways else PILL_HEIGHT) / 2

    def _junction(self, step: Step) -> Junction:
        siblings = self._graph.steps_into(step.conclusion)
        siblings.sort(key=lambda each: fmean(self._centres[node][0] for node in _members(each)))
        # Convergent steps fan out, so that each keeps a dot and an arrow of its own.
        offset = siblings.index(step) - (len(siblings) - 1) / 2
        across, along = self._centres[step.conclusion]
        dot = (across + offset * 24, along + self._half + _RUN * 0.42)
        tip = (across + offset * 16 / len(siblings), self._rim(step.conclusion, 1)[1] + 1)
        paths = [self._curve(self._rim(node, -1), dot) for node in _members(step)]
        return Junction(step, *self._turned(dot), paths, self._path("L", dot, tip))

    def _curve(self, start: Point, dot: Point) -> str:
        return self._path("C", start, (start[0], dot[1] + 6), (start[0], dot[1] + 6), dot)

    def _path(self, command: str, *points: Point) -> str:
        first, *rest = ("{},{}".format(*self._turned(point)) for point in points)
        return f"M{first} {command}{' '.join(rest)}"


def _members(step: Step) -> list[Node]:
    return [*step.premises, step] if step.supplied else list(step.premises)


def _ranks_and_slots(graph: Graph) -> tuple[dict[Node, int], dict[Node, float]]:
    """A node's longest way to a sink, and its place across: over the premises that it claims."""
    below = nx.DiGraph((step.conclusion, node) for step in graph.steps for node in _members(step))
    ranks = {n: rank for rank, nodes in enumerate(nx.topological_generations(below)) for n in nodes}
    slots: dict[Node, float] = {}
    free = count()

    def place(node: Node) -> float:
        mine = [
            place(premise)
            for premise in below[node]
            if premise not in slots and ranks[premise] == ranks[node] + 1
        ]
        slots[node] = (mine[0] + mine[-1]) / 2 if mine else next(free)
        return slots[node]

    for sink in graph.sinks:
        place(sink)
    return ranks, slots
