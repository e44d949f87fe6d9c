"""Predictions of pairs without their texts, as items with all that their own metrics need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, UNANSWERED, labels_in
from famulus_pipeline.scoring.items import Array, Items, mask

#: All that a classifier can say. An answer is coded as its place here, so labels come first.
ANSWERS = (*LABELS, *UNANSWERED)
UNRELATED = ANSWERS.index(INDEPENDENT)

_ANSWER = pl.Enum(ANSWERS)


@dataclass(frozen=True, eq=False)
class Outcomes(Items):
    """An item for each pair."""

    probe: Array
    """A hash that the pairs of one list share."""
    swapped: Array
    """The answer for (P, S); an abstention where that was not asked."""
    confidence: Array
    mimics: Array
    positive: Array
    near_miss: Array
    distractor: Array
    same_doc: Array
    facets: pl.DataFrame
    """The columns to slice by."""

    @classmethod
    def of(cls, predictions: pl.DataFrame, classes: Sequence[str]) -> Self:
        """The outcomes of a PREDICTIONS frame whose gold tells these classes apart."""
        distractor = pl.col("role") == "distractor"
        coded = predictions.select(
            key=pl.struct("collection", "probe_id", "sentence_id", "gold").hash(),
            group=pl.col("group").hash(),
            probe=pl.struct("collection", "probe_id").hash(),
            gold=masks(predictions["gold"]),
            predicted=pl.col("predicted").cast(_ANSWER).to_physical(),
            swapped=pl.col("swapped").fill_null("abstain").cast(_ANSWER).to_physical(),
            confidence="confidence",
            mimics=masks(predictions["mimics"]),
            positive=pl.col("role") == "positive",
            near_miss=pl.col("role") == "near_miss",
            distractor=distractor,
            same_doc=_same_doc(predictions),
        )
        # A probe's rule and kind say nothing of its distractors.
        facets = predictions.select(
            "language", "collection", pl.when(~distractor).then(pl.col("rule", "near_miss"))
        )
        arrays = {column.name: column.to_numpy() for column in coded}
        return cls(LABELS, classes, facets=facets, **arrays)

    def always(self, label: str) -> Self:
        unasked = np.full_like(self.swapped, ANSWERS.index("abstain"))
        return replace(super().always(label), swapped=unasked)


def masks(column: pl.Series) -> pl.Expr:
    """A column of gold as bit masks."""
    bits = {gold: mask(labels_in(gold), LABELS) for gold in column.drop_nulls().unique()}
    return pl.col(column.name).replace_strict(bits, default=0, return_dtype=pl.UInt8)


def _same_doc(predictions: pl.DataFrame) -> pl.Expr:
    """Whether a distractor stands in the document of its list's source."""
    status, distractor = pl.col("gold_status"), pl.col("role") == "distractor"
    marked = status.eq_missing("assumed:same_doc")
    # A verdict replaces the status that told; then the documents must.
    reviewed = distractor & ~status.str.starts_with("assumed")
    if not predictions.select(reviewed.any()).item():
        return marked
    source = pl.col("document").filter(~distractor).first().over("collection", "probe_id")
    return marked | (reviewed & (pl.col("document") == source)).fill_null(False)
