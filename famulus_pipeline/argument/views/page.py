"""An argument, or a triad run, as one page that loads nothing and runs no script."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from famulus_pipeline.argument.agreement import ASPECTS
from famulus_pipeline.argument.questions import cells_of
from famulus_pipeline.argument.reconstruction import OUTCOMES, Argument
from famulus_pipeline.argument.views import outline
from famulus_pipeline.argument.views.lines import rate
from famulus_pipeline.argument.views.overview import Overview
from famulus_pipeline.logic.support import SUPPORTS
from famulus_pipeline.logic.triads import TRIAD_CELLS
from famulus_pipeline.pages.render import render

#: A page lists no more triads than this. The JSON file has them all.
MOST_TRIADS = 300


def argument_page(argument: Argument, record: Mapping[str, Any]) -> str:
    """A map of the claimed steps, each step with its test, and the text."""
    graph = argument.claimed
    return render(
        Path(__file__).with_name("argument.html"),
        filters={"rate": rate},
        argument=argument,
        graph=graph,
        record=record,
        anchors={id: f"unit-{number}" for number, id in enumerate(argument.units, start=1)},
        numbers={step: number for number, step in enumerate(graph.steps, start=1)},
        steps=[step for node in outline.conclusions(graph) for step in graph.steps_into(node)],
        overview=Overview(graph) if graph.steps else None,
        outline=outline,
        cells_of=cells_of,
        outcomes=OUTCOMES,
        aspects=ASPECTS,
    )


def triad_page(run: Mapping[str, Any]) -> str:
    """The scores, the errors by label and by cell, and the triads, the wrong ones first."""
    answers = sorted(run["answers"], key=lambda answer: answer["predicted"] == answer["gold"])
    return render(
        Path(__file__).with_name("triads.html"),
        filters={"rate": rate},
        run=run,
        answers=answers[:MOST_TRIADS],
        supports=SUPPORTS,
        cells=TRIAD_CELLS,
    )
