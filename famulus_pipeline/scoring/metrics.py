"""All that is measured of a run, as JSON. A metric that is undefined is None, never 0."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from famulus_pipeline.logic.relations import FAMILIES, RELATIONS, UNANSWERED, labels_in
from famulus_pipeline.scoring import measures
from famulus_pipeline.scoring.correction import CORRECTED, Reviewed
from famulus_pipeline.scoring.items import NOWHERE, Items
from famulus_pipeline.scoring.outcomes import ANSWERS, Outcomes
from famulus_pipeline.scoring.uncertainty import Estimate, Groups, effective_groups

Metrics = dict[str, Any]

#: A model names its rules freely, so there can be as many as pairs. The commonest are kept.
MAX_RULES = 30

_UNDEFINED = Estimate(np.array([np.nan]), np.zeros(0))

FAMILY_LABELS = {
    family: [label for label, relation in RELATIONS.items() if relation.family == family]
    for family in FAMILIES
}


def score(predictions: pl.DataFrame, classes: Sequence[str]) -> Metrics:
    """All metrics of some predictions.

    Parameters
    ----------
    predictions
        A run's ``PREDICTIONS``, or some of their rows.
    classes
        The classes that the gold tells apart, as the run's record has them.

    Returns
    -------
    dict
        Each score by name, their ``intervals``, the matrices and the slices.

    Examples
    --------
    >>> score(load_predictions(runs, record), record.classes)["macro_f1"]  # doctest: +SKIP
    """
    return full_metrics(Outcomes.of(predictions, classes))


def full_metrics(outcomes: Outcomes, reviewed: Reviewed | None = None) -> Metrics:
    """The scores with their intervals, the matrices and the slices."""
    headline = scores(outcomes, reviewed)
    slices = {facet: _slices(outcomes, facet) for facet in outcomes.facets.columns}
    answers = np.bincount(outcomes.predicted, minlength=len(ANSWERS))
    return {
        **headline,
        "unclassed": int((~outcomes.classed).sum()),
        "unanswered": {kind: int(answers[ANSWERS.index(kind)]) for kind in UNANSWERED},
        "matrix": _matrix(outcomes, {name: labels_in(name) for name in outcomes.classes}),
        "coarse_matrix": _matrix(outcomes, FAMILY_LABELS),
        "per_class": per_class(outcomes),
        "distractors": _distractors(outcomes, headline),
        "trap_rate_by_kind": {kind: of["trap_rate"] for kind, of in slices["near_miss"].items()},
        "risk_coverage": measures.risk_coverage(outcomes, outcomes.confidence),
        "slices": slices,
    }


def scores(items: Items, reviewed: Reviewed | None = None) -> Metrics:
    """Every single-number score, and under ``intervals`` the 95% interval of each.

    The corrected scores are None unless ``reviewed`` holds these items with a sample.
    """
    corrected = reviewed.estimates if reviewed else dict.fromkeys(CORRECTED, _UNDEFINED)
    sizes = np.unique(items.group, return_counts=True)[1]
    return {
        "pairs": len(items),
        "groups": len(sizes),
        "effective_groups": effective_groups(sizes),
        **_with_intervals(chain(corrected.items(), measures.estimates(items))),
    }


def _with_intervals(estimates: Iterable[tuple[str, Estimate]]) -> Metrics:
    values, intervals = {}, {}
    for name, estimate in estimates:
        values[name], intervals[name] = estimate.value, estimate.interval()
    return {**values, "intervals": intervals}


def _matrix(items: Items, division: Mapping[str, Iterable[str]]) -> Metrics | None:
    """Answered pairs by gold (rows) and answer (columns), with the unanswered of each row."""
    gold, predicted = items.places(division.values())
    if not items.decides(gold):
        return None
    size = len(division)
    column = np.where(predicted == NOWHERE, size, predicted)
    cell = (gold.astype(np.int64) * (size + 1) + column)[items.classed]
    counts = np.bincount(cell, minlength=size * (size + 1)).reshape(size, size + 1)
    return {
        "labels": list(division),
        "counts": counts[:, :size].tolist(),
        "unanswered": counts[:, size].tolist(),
    }


def per_class(items: Items) -> Metrics:
    """Support, precision, recall and F1 of each class."""
    gold, predicted = (places[items.classed] for places in items.in_classes)
    found = {}
    for place, name in enumerate(items.classes):
        is_gold, is_called = gold == place, predicted == place
        support, called, hits = (int(of.sum()) for of in (is_gold, is_called, is_gold & is_called))
        found[name] = {
            "support": support,
            "precision": hits / called if called else None,
            "recall": hits / support if support else None,
            "f1": 2 * hits / (support + called) if support else None,
        }
    return found


def _distractors(outcomes: Outcomes, headline: Metrics) -> Metrics:
    every, same_doc, other_doc = (
        {"answered": int(cases.sum()), "false_related_rate": headline[name]}
        for name, _, cases in measures.distractor_rates(outcomes)
    )
    return {**every, "same_doc": same_doc, "other_doc": other_doc}


def _slices(outcomes: Outcomes, facet: str) -> Metrics:
    """The scores for each value of a facet, the commonest first."""
    values = (
        outcomes.facets.select(facet)
        .with_row_index()
        .drop_nulls()
        .group_by(facet)
        .agg("index")
        .sort(pl.col("index").list.len(), facet, descending=[True, False])
    )
    if facet == "rule":
        values = values.head(MAX_RULES)
    return {
        value: _slice(outcomes.take(rows.to_numpy()), one_label=facet in ("rule", "near_miss"))
        for value, rows in zip(values[facet], values["index"], strict=True)
    }


def _slice(outcomes: Outcomes, *, one_label: bool) -> Metrics:
    """Macro F1 is left out where a slice tends to have one gold label."""
    groups = Groups(outcomes.group)
    rates = chain(measures.label_rates(outcomes), measures.pair_rates(outcomes))
    shown = (rate for rate in rates if rate[0] in ("accuracy", "trap_rate"))
    estimates = {name: measures.rate(hits, cases, groups) for name, hits, cases in shown}
    if not one_label:
        estimates["macro_f1"] = measures.agreement(outcomes, groups)["macro_f1"]
    return {"pairs": len(outcomes), **_with_intervals(estimates.items())}
