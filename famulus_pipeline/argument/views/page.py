"""An argument as one self-contained page: a map, the steps with their cells, and the text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from famulus_pipeline.argument.agreement import ASPECTS
from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.argument.views.lines import rate
from famulus_pipeline.argument.views.outline import caveat, method_line, tally
from famulus_pipeline.argument.views.overview import Overview
from famulus_pipeline.argument.views.trees import trees
from famulus_pipeline.logic.sufficiency import deciding_cells

#: Steps side by side in a panel. What lies deeper is continued in a panel of its own.
_PANEL_DEPTH = 2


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
        overview=Overview(graph) if graph.steps else None,
        panels=trees(graph, _PANEL_DEPTH),
        method=method_line(record),
        caveat=caveat(argument),
        tally=tally(argument),
        deciding_cells=deciding_cells,
        aspects=ASPECTS,
    )
