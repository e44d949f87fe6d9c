"""The queue: disagreements with the gold, the likeliest errors of the gold first."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from famulus_pipeline.gold.verdicts import Texts, Verdict
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.review.evidence import IDS, TEXTS, Evidence


def doubtful_pairs(evidence: Evidence, verdicts: Mapping[Texts, Verdict]) -> pl.DataFrame:
    """The unreviewed pairs that an audited run or a verifier disputes, each pair of texts once.

    It adds ``predicted`` (the audited answer), ``agreeing`` (classifiers behind the strongest
    rival label), ``related`` (a distractor called so) and ``doubt``, and is sorted.
    """
    votes = _votes(evidence)
    rivals = (
        votes.filter(~pl.col("right"))
        .group_by(*IDS, "predicted")
        .agg(pl.col("weight").sum(), pl.col("audited").any(), agreeing=pl.len())
        .sort("weight", "predicted", descending=True)
        .group_by(IDS)
        .agg(
            pl.col("predicted").filter("audited").first(),
            pl.col("agreeing").max(),
            against=pl.col("weight").max(),
        )
    )
    support = votes.filter("right").group_by(IDS).agg(support=pl.col("weight").sum())
    audited = evidence.answers.filter("audited").select(IDS).unique()
    contested = pl.col("contested").is_not_null()
    # A verifier's objection, and a rule of logic, each weigh as an answer that is never wrong.
    witnesses = contested.cast(pl.Int8) - (pl.col("gold_status") == "constructed").cast(pl.Int8)
    return (
        _unreviewed(evidence.pairs, verdicts)
        .join(audited, on=IDS, how="semi")
        .join(rivals, on=IDS, how="left")
        .filter(pl.col("predicted").is_not_null() | contested)
        .join(support, on=IDS, how="left")
        .with_columns(pl.col("agreeing", "against", "support").fill_null(0))
        .with_columns(
            related=pl.col("role") == "distractor",
            doubt=(pl.col("against") - pl.col("support") + witnesses).round(6),
        )
        .sort(~((pl.col("agreeing") > 1) | pl.col("related") | contested), -pl.col("doubt"), *IDS)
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


def _votes(evidence: Evidence) -> pl.DataFrame:
    """Each label given to a disputed pair, weighed by how often its giver is right to give it."""
    pairs = evidence.pairs.lazy().select(
        *IDS, "board", "gold", "contested", source=pl.col("role") != "distractor"
    )
    answers = (
        evidence.answers.lazy()
        .filter(pl.col("predicted").is_in(LABELS))
        .join(pairs, on=IDS)
        .with_columns(right=pl.col("gold").str.split("|").list.contains(pl.col("predicted")))
    )
    # Distractors are left out of the weight: they would make any "independent" look reliable.
    alike = ["board", "classifier", "predicted"]
    weights = answers.group_by(alike).agg(
        weight=((pl.col("right") & pl.col("source")).sum() + 1) / (pl.col("source").sum() + 2)
    )
    disputed = answers.filter(~pl.col("right") | pl.col("contested").is_not_null()).select(IDS)
    weights, disputed = (each.collect(engine="streaming").lazy() for each in (weights, disputed))
    return (
        answers.join(disputed, on=IDS, how="semi")
        .join(weights, on=alike)
        # Variants of one classifier share their mistakes, and so their vote.
        .group_by(*IDS, "predicted", "right", pl.col("classifier").str.replace(r"\+[a-z-]+=.*", ""))
        .agg(pl.col("weight").max(), pl.col("audited").any())
        .collect(engine="streaming")
    )


def _unreviewed(pairs: pl.DataFrame, verdicts: Mapping[Texts, Verdict]) -> pl.DataFrame:
    judged = pl.DataFrame(
        [(*pair, verdict.gold_status) for pair, verdict in verdicts.items()],
        schema=dict.fromkeys([*TEXTS, "verdict"], pl.String),
        orient="row",
    )
    reviewed = pairs.filter(pl.col("probe").is_in(judged["probe"].implode())).join(judged, on=TEXTS)
    # The distractors of a rejected probe are no longer scored.
    rejected = reviewed.filter(pl.col("role") != "distractor", verdict="rejected")
    return pairs.join(reviewed, on=IDS, how="anti").join(rejected, on="probe_id", how="anti")
