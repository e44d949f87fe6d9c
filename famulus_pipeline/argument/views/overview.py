"""The whole graph as a compact map: a pill for each unit, and a dot for each step."""

from dataclasses import dataclass, field
from typing import Literal

from famulus_pipeline.argument.graph import Graph
from famulus_pipeline.argument.views.trees import Branch, trees
from famulus_pipeline.logic.steps import Step

_PILL_HEIGHT = 24
_DOT = 10
_CHARACTER = 7.5
_GAP = 7
#: The room between a pill and the next dot.
_RUN = 20
#: Steps in a row that fit the width of the page. A longer chain goes on in another tree.
_DEPTH = 13
#: Past either size, an upright map no longer fits the window.
_TALL, _WIDE = 500, 1600


@dataclass
class Mark:
    """A pill or a dot, by its centre. Levels of pills and of dots take turns."""

    kind: Literal["first", "repeated", "continued", "supplied", "step"]
    subject: str | Step
    label: str = ""
    below: list["Mark"] = field(default_factory=list)
    level: int = 0
    x: float = 0
    y: float = 0
    offset: float = 0
    """Across, from the mark above it."""
    contour: list[tuple[float, float]] = field(default_factory=list)
    """How far this mark and those below it reach to either side, level by level."""

    @property
    def width(self) -> float:
        """As drawn."""
        return _DOT if self.kind == "step" else max(28, len(self.label) * _CHARACTER + 14)

    @property
    def height(self) -> float:
        """As drawn."""
        return _DOT if self.kind == "step" else _PILL_HEIGHT


class Overview:
    """Conclusions stand above their premises, or to their left where that fits better."""

    def __init__(self, graph: Graph) -> None:
        roots, self.marks = _marks(graph)
        widest = max(mark.width for mark in self.marks)
        deepest = self.marks[-1].level
        self._sideways = False
        low, high = self._pack(roots)
        if deepest / 2 * (_PILL_HEIGHT + 2 * _RUN) > _TALL or high - low > _WIDE:
            self._sideways = True
            low, high = self._pack(roots)
        pill = widest if self._sideways else _PILL_HEIGHT
        across = {id(root): root.offset - low + _GAP for root in roots}
        for mark in self.marks:
            across |= {id(each): across[id(mark)] + each.offset for each in mark.below}
            along = _GAP + pill / 2 + mark.level * (pill / 2 + _RUN)
            mark.x, mark.y = self._turned(round(across[id(mark)], 1), round(along, 1))
        self.width, self.height = self._turned(
            high - low + 2 * _GAP, 2 * _GAP + pill + deepest * (pill / 2 + _RUN)
        )

    def path(self, mark: Mark, above: Mark) -> str:
        """The SVG path from a premise to its step, or from a step to its conclusion."""
        (from_across, from_along), (across, along) = (
            self._turned(each.x, each.y) for each in (mark, above)
        )
        if above.kind == "step":
            start = (from_across, from_along - self._turned(mark.width, mark.height)[1] / 2)
            points = [start, (from_across, along + 2), (from_across, along), (across, along)]
        else:
            # Each arrow points at the centre and ends on the rim, so convergent ones stay apart.
            half_across, half_along = self._turned(above.width / 2 + 2, above.height / 2 + 2)
            run, rise = from_across - across, from_along - along
            share = ((run / half_across) ** 2 + (rise / half_along) ** 2) ** -0.5
            start, tip = (from_across, from_along), (across + run * share, along + rise * share)
            points = [start, start, start, tip]
        first, *rest = ("{:.1f},{:.1f}".format(*self._turned(*point)) for point in points)
        return f"M{first} C{' '.join(rest)}"

    def _turned(self, across: float, along: float) -> tuple[float, float]:
        return (along, across) if self._sideways else (across, along)

    def _pack(self, roots: list[Mark]) -> tuple[float, float]:
        """Push subtrees together from the leaves up, and return the extent of the whole."""
        for mark in reversed(self.marks):
            half = self._turned(mark.width, mark.height)[0] / 2
            mark.contour = [(-half, half), *_side_by_side(mark.below, _GAP)]
        contour = _side_by_side(roots, 4 * _GAP)
        return min(low for low, _ in contour), max(high for _, high in contour)


def _side_by_side(marks: list[Mark], gap: float) -> list[tuple[float, float]]:
    """Give the marks offsets as close as their contours allow, and return their joint contour."""
    joint: list[tuple[float, float]] = []
    for mark in marks:
        shared = zip(joint, mark.contour, strict=False)
        mark.offset = max((left[1] - right[0] + gap for left, right in shared), default=0)
        own = [(low + mark.offset, high + mark.offset) for low, high in mark.contour]
        both = [(left[0], right[1]) for left, right in zip(joint, own, strict=False)]
        joint = both + joint[len(both) :] + own[len(both) :]
    middle = marks[-1].offset / 2 if marks else 0
    for mark in marks:
        mark.offset -= middle
    return [(low - middle, high - middle) for low, high in joint]


def _marks(graph: Graph) -> tuple[list[Mark], list[Mark]]:
    """The marks of the sinks, and all marks level by level."""

    def pill(branch: Branch) -> Mark:
        label = "=".join([branch.node, *graph.restated_by(branch.node)])
        label += " …" if branch.kind == "continued" else ""
        waiting.append((branch, Mark(branch.kind, branch.node, label)))
        return waiting[-1][1]

    waiting: list[tuple[Branch, Mark]] = []
    roots = [pill(root) for root in trees(graph, _DEPTH)]
    while waiting:
        branch, mark = waiting.pop()
        for step, premises in branch.steps:
            supplied = [Mark("supplied", step, "+")] if step.supplied else []
            mark.below.append(Mark("step", step, below=[*map(pill, premises), *supplied]))
    marks = list(roots)
    for mark in marks:
        for each in mark.below:
            each.level = mark.level + 1
            marks.append(each)
    return roots, marks
