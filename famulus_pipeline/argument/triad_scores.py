"""A judge's cells as labels, and their scores. An unanswered triad counts as wrong."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from famulus_pipeline.argument.judges.protocol import Judgement
from famulus_pipeline.argument.triad_items import Triad
from famulus_pipeline.logic.support import TRIAD_LABELS
from famulus_pipeline.logic.triads import TRIAD_CELLS, triad_labels_fitting


def predicted(judgement: Judgement) -> str:
    """The one label that the known cells leave; else ``abstain``, ``invalid`` or ``error``."""
    if judgement.fault:
        return judgement.fault
    labels = triad_labels_fitting(judgement.known)
    return labels.pop() if len(labels) == 1 else "abstain"


def answer_records(
    triads: Sequence[Triad], judgements: Sequence[Judgement]
) -> list[dict[str, Any]]:
    """Each triad with its gold and its answer. Cells are given as ``cell: is impossible``."""
    return [
        {
            "id": triad.id or str(number),
            **triad.model_dump(include={"a", "b", "c"}),
            "gold": triad.gold,
            "gold_cells": triad.gold_cells,
            "predicted": predicted(judgement),
            "cells": dict(judgement.known),
            "rule": judgement.rule,
        }
        for number, (triad, judgement) in enumerate(zip(triads, judgements, strict=True), start=1)
    ]


def score_triads(answers: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Accuracy in all, by label and by cell, and the error matrix as gold -> predicted -> count."""
    scored = [answer for answer in answers if answer["gold"]]
    rows = {
        label: Counter(a["predicted"] for a in scored if a["gold"] == label)
        for label in TRIAD_LABELS
    }
    matrix = {label: dict(row) for label, row in rows.items() if row}
    with_cells = [answer for answer in scored if answer["gold_cells"]]
    return {
        "triads": len(answers),
        "scored": len(scored),
        "coverage": _share(answer["predicted"] in TRIAD_LABELS for answer in answers),
        "accuracy": _share(answer["predicted"] == answer["gold"] for answer in scored),
        "accuracy_answered": _share(
            answer["predicted"] == answer["gold"]
            for answer in scored
            if answer["predicted"] in TRIAD_LABELS
        ),
        "all_cells_right": _share(answer["cells"] == answer["gold_cells"] for answer in with_cells),
        "by_label": {
            label: {
                "triads": rows[label].total(),
                "accuracy": rows[label][label] / rows[label].total(),
            }
            for label in matrix
        },
        "by_cell": {cell: _cell_scores(with_cells, cell) for cell in TRIAD_CELLS},
        "matrix": matrix,
    }


def _cell_scores(answers: Sequence[dict[str, Any]], cell: str) -> dict[str, float | None]:
    pairs = [(answer["gold_cells"][cell], answer["cells"].get(cell)) for answer in answers]
    return {
        "accuracy": _share(gold == given for gold, given in pairs),
        "where_impossible": _share(given is True for gold, given in pairs if gold),
        "where_possible": _share(given is False for gold, given in pairs if not gold),
        "decided": _share(given is not None for _, given in pairs),
    }


def _share(cases: Iterable[bool]) -> float | None:
    counted = list(cases)
    return sum(counted) / len(counted) if counted else None
