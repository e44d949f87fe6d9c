"""What ``ask`` gives the user to mark in ``review --hits``, and what the marks say of it."""

from collections.abc import Sequence
from statistics import fmean

import polars as pl

from famulus_pipeline.ask.choice import boards_on_meaning
from famulus_pipeline.ask.findings import Findings, Precision, side_of
from famulus_pipeline.gold.benchmark import ASKED, ASKED_CLASSES
from famulus_pipeline.gold.verdicts import current_verdicts, read_verdicts
from famulus_pipeline.logic.relations import INDEPENDENT
from famulus_pipeline.pipeline.stages.results import current_runs
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.review.hits import record_hits
from famulus_pipeline.scoring.uncertainty import wilson

#: So many passages that are no hits are offered too. Marks on hits alone would hide every miss.
OTHERS_SHOWN = 3
#: A share of fewer hits tells nothing.
FEWEST_HITS = 10


def offer_for_review(project: Project, answers: Sequence[Findings]) -> None:
    """Queue each claim's hits, and the nearest of its other passages."""
    frames = []
    for findings in answers:
        offered = [
            each.sentence_id for each in (*findings.related, *findings.others[:OTHERS_SHOWN])
        ]
        frames.append(findings.to_frame().filter(pl.col("sentence_id").is_in(offered)))
    hits = pl.concat(frames).with_columns(
        id="sentence_id", probe="claim", predicted=pl.col("relation").fill_null(INDEPENDENT)
    )
    if len(hits):
        record_hits(project, hits)


def precision_of(state: State, spec: ClassifierSpec) -> list[Precision]:
    """By the marks on its own hits, or else by its run on those of other classifiers.

    No other gold tells how it does on a shortlist, where every sentence resembles the claim.
    """
    hits = [
        (side_of(verdict.former_label), side_of(verdict.label))
        for verdict in current_verdicts(read_verdicts(state.project)).values()
        if verdict.classifier == spec.name and verdict.gold_status != "rejected"
        if side_of(verdict.former_label)
    ]
    if len(hits) < FEWEST_HITS:
        return _by_runs(state, spec)
    related = fmean(side is not None for _, side in hits)
    by_relation: dict[str, float | None] = {
        name: fmean(marked)
        for name in ASKED_CLASSES
        if (marked := [side == said for said, side in hits if said == side_of(name)])
    }
    interval = list(wilson(related, len(hits)))
    return [Precision(ASKED, len(hits), False, False, related, interval, by_relation)]


def _by_runs(state: State, spec: ClassifierSpec) -> list[Precision]:
    # In a run these two get the bare pair, and in ask its context and the signals of the search.
    if spec.kind in ("nli", "llm"):
        return []
    return [
        Precision(
            board=ASKED,
            pairs=metrics["pairs"],
            own_gold=False,
            distractors=False,
            related=None,
            interval=None,
            by_relation={
                name: of["precision"] for name, of in metrics["per_class"].items() if side_of(name)
            },
        )
        for board in boards_on_meaning(state)
        for entry in board["entries"]
        if board["board"] == ASKED and entry["classifier"] == spec.name
        if entry["standing"] != "unfinished"
        if set(current_runs(state)[0]).issuperset(entry["runs"].values())
        if (metrics := entry["metrics"])["pairs"] >= FEWEST_HITS
    ]
