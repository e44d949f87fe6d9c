"""The queue: disagreements with the gold, the likeliest errors of the gold first."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from famulus_pipeline.gold.verdicts import Texts, Verdict
from famulus_pipeline.logic.relations import LABELS, labels_in
from famulus_pipeline.review.evidence import IDS, TEXTS, Evidence


def doubtful_pairs(evidence: Evidence, verdicts: Mapping[Texts, Verdict]) -> pl.DataFrame:
    """The unreviewed pairs that an audited run or a verifier disputes, each pair of texts once.

    It adds ``predicted`` (the audited answer), ``agreeing`` (classifiers behind the strongest
    rival label), ``related`` (a distractor called so) and ``doubt``, and is sorted. Gold by rule
    comes last, since it is seldom wrong and says nothing about meaning.
    """
    tallies = _tallies(evidence)
    contested = pl.col("contested").is_not_null()
    # A verifier's objection, and a rule of logic, each weigh as an answer that is never wrong.
    witnesses = contested.cast(pl.Int8) - (pl.col("gold_status") == "constructed").cast(pl.Int8)
    suspect = (pl.col("agreeing") > 1) | pl.col("related") | contested
    return (
        _unreviewed(evidence.pairs, verdicts)
        .join(tallies, on=IDS)
        .filter(pl.col("predicted").is_not_null() | contested)
        .with_columns(
            related=pl.col("role") == "distractor",
            doubt=(pl.col("against") - pl.col("support") + witnesses).round(6),
        )
        .sort(pl.col("board") == "constructed", ~suspect, -pl.col("doubt"), *IDS)
        .unique(TEXTS, keep="first", maintain_order=True)
    )


def reasons(pair: Mapping[str, Any]) -> list[str]:
    """Why a pair is in the queue, without giving away what the classifiers said."""
    found = {
        f"{pair['agreeing']} classifiers agree against the gold": pair["agreeing"] > 1,
        "a distractor was called related": pair["related"],
        "a verifier contested it": pair["contested"],
    }
    return [reason for reason, holds in found.items() if holds] or ["a classifier disagrees"]


def _tallies(evidence: Evidence) -> pl.DataFrame:
    """For each pair that an audited run disputes, the votes for and against its gold."""
    answers = _marked_answers(evidence)
    labelled = pl.col("predicted").is_in(LABELS)
    # An answer weighs as often as its giver is right to give it. Distractors are left out of
    # that: they would make any "independent" look reliable.
    alike = ["board", "classifier", "predicted"]
    weights = answers.group_by(alike).agg(
        weight=((pl.col("right") & pl.col("source")).sum() + 1) / (pl.col("source").sum() + 2)
    )
    disputed = answers.filter("audited", (labelled & ~pl.col("right")) | pl.col("contested"))
    weights, disputed = (
        each.collect(engine="streaming").lazy() for each in (weights, disputed.select(IDS).unique())
    )
    # Variants of one classifier share their mistakes, and so their vote.
    family = pl.col("classifier").cast(pl.String).str.replace(r"\+[a-z-]+=.*", "").rank("dense")
    wrong = ~pl.col("right")
    return (
        answers.filter(labelled)
        .join(disputed, on=IDS, how="semi")
        .join(weights.with_columns(family=family), on=alike)
        .group_by(*IDS, "predicted", "right", "family")
        .agg(pl.col("weight").max(), pl.col("audited").any())
        .group_by(*IDS, "predicted", "right")
        .agg(pl.col("weight").sum(), pl.col("audited").any(), agreeing=pl.len())
        .sort("weight", "predicted", descending=True)
        .group_by(IDS)
        .agg(
            pl.col("predicted").filter(wrong & pl.col("audited")).first(),
            pl.col("agreeing").filter(wrong).max(),
            against=pl.col("weight").filter(wrong).max(),
            support=pl.col("weight").filter("right").sum(),
        )
        .join(disputed, on=IDS, how="right")
        .with_columns(pl.col("agreeing", "against", "support").fill_null(0))
        .collect(engine="streaming")
    )


def _marked_answers(evidence: Evidence) -> pl.LazyFrame:
    """The answers, each marked as ``right`` or not by its pair's gold."""
    golds = evidence.pairs["gold"].unique()
    accepted = pl.LazyFrame(
        [(gold, label, True) for gold in golds for label in labels_in(gold)],
        schema={"gold": golds.dtype, "predicted": golds.dtype, "right": pl.Boolean},
        orient="row",
    )
    pairs = evidence.pairs.lazy().select(
        *(*IDS, "board", "gold"),
        contested=pl.col("contested").is_not_null(),
        source=pl.col("role") != "distractor",
    )
    return (
        evidence.answers.lazy()
        .join(pairs, on=IDS)
        .join(accepted, on=["gold", "predicted"], how="left")
        .with_columns(pl.col("right").fill_null(False))
    )


def _unreviewed(pairs: pl.DataFrame, verdicts: Mapping[Texts, Verdict]) -> pl.DataFrame:
    judged = pl.DataFrame(
        [(*pair, verdict.gold_status) for pair, verdict in verdicts.items()],
        schema=dict.fromkeys([*TEXTS, "verdict"], pairs["probe"].dtype),
        orient="row",
    )
    reviewed = pairs.join(judged, on=TEXTS)
    # The distractors of a rejected probe are no longer scored.
    rejected = reviewed.filter(pl.col("role") != "distractor", verdict="rejected")
    return pairs.join(reviewed, on=IDS, how="anti").join(rejected, on="probe_id", how="anti")
