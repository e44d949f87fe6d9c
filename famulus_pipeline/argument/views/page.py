"""An argument as one self-contained page: a map, the steps with their cells, and the text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from famulus_pipeline.argument.agreement import ASPECTS
from famulus_pipeline.argument.graph import Graph, Step
from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.argument.views.lines import rate
from famulus_pipeline.argument.views.outline import caveat, method_line, tally
from famulus_pipeline.argument.views.overview import PILL_HEIGHT, Overview
from famulus_pipeline.logic.sufficiency import deciding_cells

#: Cards side by side in a panel. What lies deeper is continued in a panel of its own.
_COLUMNS = 3


@dataclass
class Branch:
    """A card, with the steps that are drawn to its right."""

    node: str
    kind: Literal["first", "repeated", "continued"]
    steps: list[tuple[Step, list["Branch"]]] = field(default_factory=list)


def page(argument: Argument, record: Mapping[str, Any]) -> str:
    """The HTML. It loads nothing and runs no script."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["rate"] = rate
    graph = argument.graph
    return environment.get_template("page.html.jinja").render(
        argument=argument,
        graph=graph,
        record=record,
        anchors={id: f"unit-{number}" for number, id in enumerate(argument.units, start=1)},
        numbers={step: number for number, step in enumerate(graph.steps, start=1)},
        overview=Overview(graph),
        panels=panels(graph),
        method=method_line(record),
        caveat=caveat(argument),
        tally=tally(argument),
        deciding_cells=deciding_cells,
        aspects=ASPECTS,
        pill_height=PILL_HEIGHT,
    )


def panels(graph: Graph) -> list[Branch]:
    """The graph as trees of a readable width, in which each step is drawn once."""
    drawn: set[str] = set()
    trees: list[Branch] = []
    waiting = graph.sinks[::-1]
    while waiting:
        trees.append(Branch(waiting.pop(), "first"))
        column = trees[-1:]
        for _ in range(_COLUMNS - 1):
            column = [premise for branch in column for premise in _grow(branch, graph, drawn)]
        continued = [branch for branch in column if graph.steps_into(branch.node)]
        for branch in continued:
            branch.kind = "continued"
        waiting += [branch.node for branch in reversed(continued)]
    return trees


def _grow(branch: Branch, graph: Graph, drawn: set[str]) -> list[Branch]:
    """Give a branch its steps, and return the premises that appear for the first time."""
    for step in graph.steps_into(branch.node):
        cards = [Branch(id, "repeated" if id in drawn else "first") for id in step.premises]
        drawn.update(step.premises)
        branch.steps.append((step, cards))
    return [card for _, cards in branch.steps for card in cards if card.kind == "first"]
