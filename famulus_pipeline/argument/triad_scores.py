"""A judge's cells as labels, and their scores. An unanswered triad counts as wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from famulus_pipeline.argument.triad_items import Triad
from famulus_pipeline.gold.groups import group_texts
from famulus_pipeline.judges.protocol import Judgement
from famulus_pipeline.logic.support import TRIAD_LABELS
from famulus_pipeline.logic.triads import TRIAD_CELLS, triad_labels_fitting
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.scoring.items import Items, items_of
from famulus_pipeline.scoring.measures import rate
from famulus_pipeline.scoring.metrics import Metrics, per_class, scores
from famulus_pipeline.scoring.uncertainty import Groups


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
    answers = [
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
    return identified(answers)


def triad_items(answers: Sequence[Mapping[str, Any]]) -> Items:
    """Answer records as the scorer takes them."""
    if answers and "key" not in answers[0]:  # Stored by release 0.1.0.
        answers = identified(answers)
    columns = ([a[name] for a in answers] for name in ("gold", "predicted", "group", "key"))
    return items_of(list(TRIAD_LABELS), *columns)


def identified(answers: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """With hashes for the triad and its gold, and for the triads that share a text with it."""
    groups = group_texts(((a["c"], a[premise]) for a in answers for premise in "ab"), [])
    return [
        {**a, "key": short_id(a["a"], a["b"], a["c"], a["gold"]), "group": groups[a["c"]]}
        for a in answers
    ]


def score_triads(answers: Sequence[Mapping[str, Any]]) -> Metrics:
    """The scores in all, by label and by cell, and the matrix as gold -> predicted -> count."""
    items = triad_items(answers)
    occurring = {label: of for label, of in per_class(items).items() if of["support"]}
    with_cells = [answer for answer in answers if answer["gold_cells"]]
    celled = np.array([bool(answer["gold_cells"]) for answer in answers])
    exact = np.array([answer["cells"] == answer["gold_cells"] for answer in answers])
    found, all_cells = scores(items), rate(exact & celled, celled, Groups(items.group))
    found["intervals"]["all_cells_right"] = all_cells.interval()
    return {
        "triads": len(answers),
        "scored": int(items.labelled.sum()),
        **found,
        "all_cells_right": all_cells.value,
        "by_label": {
            label: {"triads": of["support"], "accuracy": of["recall"]}
            for label, of in occurring.items()
        },
        "by_cell": {cell: _cell_scores(with_cells, cell) for cell in TRIAD_CELLS},
        "matrix": {
            label: dict(Counter(a["predicted"] for a in answers if a["gold"] == label))
            for label in occurring
        },
    }


def _cell_scores(answers: Sequence[Mapping[str, Any]], cell: str) -> Metrics:
    gold, given = ([a[side].get(cell) for a in answers] for side in ("gold_cells", "cells"))
    items = items_of((True, False), gold, given)
    found, (impossible, possible) = scores(items), per_class(items).values()
    return {
        "accuracy": found["accuracy"],
        "where_impossible": impossible["recall"],
        "where_possible": possible["recall"],
        "decided": found["coverage"],
    }
