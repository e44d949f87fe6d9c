"""A graph unfolded into trees, which can be drawn without a line crossing another."""

from dataclasses import dataclass, field
from typing import Literal

from famulus_pipeline.argument.graph import Graph
from famulus_pipeline.logic.steps import Step


@dataclass
class Branch:
    """A unit with its steps. A premise of several steps is drawn in full only the first time."""

    node: str
    kind: Literal["first", "repeated", "continued"]
    steps: list[tuple[Step, list["Branch"]]] = field(default_factory=list)


def trees(graph: Graph, depth: int) -> list[Branch]:
    """A tree for each sink. What lies more than ``depth`` steps down is continued in another."""
    drawn = set(graph.sinks)  # A declared thesis may be a premise as well.
    roots: list[Branch] = []
    waiting = graph.sinks[::-1]
    while waiting:
        roots.append(Branch(waiting.pop(), "first"))
        level = roots[-1:]
        for _ in range(depth):
            level = [premise for branch in level for premise in _grow(branch, graph, drawn)]
        continued = [branch for branch in level if graph.steps_into(branch.node)]
        for branch in continued:
            branch.kind = "continued"
        waiting += [branch.node for branch in reversed(continued)]
    return roots


def _grow(branch: Branch, graph: Graph, drawn: set[str]) -> list[Branch]:
    """Give a branch its steps, and return the premises that appear for the first time."""
    for step in graph.steps_into(branch.node):
        premises = [Branch(id, "repeated" if id in drawn else "first") for id in step.premises]
        drawn.update(step.premises)
        branch.steps.append((step, premises))
    return [each for _, premises in branch.steps for each in premises if each.kind == "first"]
