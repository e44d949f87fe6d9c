"""Predictions without their texts, as the arrays that every metric is counted from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, UNANSWERED, labels_in

Array = NDArray[Any]

#: All that a classifier can say. An answer is coded as its place here, so labels come first.
ANSWERS = (*LABELS, *UNANSWERED)
UNRELATED = ANSWERS.index(INDEPENDENT)
#: The place of gold that fits no part of a division, and of an answer that is no label.
NOWHERE = -1

_ANSWER = pl.Enum(ANSWERS)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """An entry a pair in each array. A set of labels is a bit mask, in catalogue order."""

    classes: Sequence[str]
    key: Array
    """A hash of the pair and its gold, by which two runs are seen to share it."""
    group: Array
    probe: Array
    """A hash that the pairs of one list share."""
    gold: Array
    predicted: Array
    swapped: Array
    """The answer for (P, S); an abstention where that was not asked."""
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
            gold=_masks(predictions["gold"]),
            predicted=pl.col("predicted").cast(_ANSWER).to_physical(),
            swapped=pl.col("swapped").fill_null("abstain").cast(_ANSWER).to_physical(),
            mimics=_masks(predictions["mimics"]),
            positive=pl.col("role") == "positive",
            near_miss=pl.col("role") == "near_miss",
            distractor=distractor,
            same_doc=_same_doc(predictions),
        )
        # A probe's rule and kind say nothing of its distractors.
        facets = predictions.select(
            "language", "collection", pl.when(~distractor).then(pl.col("rule", "near_miss"))
        )
        return cls(classes, facets=facets, **{column.name: column.to_numpy() for column in coded})

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: Array) -> Self:
        """The pairs in these rows."""
        names = (field.name for field in fields(self) if field.name != "classes")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def shared_with(self, other: Self) -> Self:
        """The pairs that ``other`` has too, under the same gold."""
        if np.array_equal(self.key, other.key):
            return self
        shared = pl.Series(self.key).is_in(pl.Series(other.key).implode())
        return self.take(shared.arg_true().to_numpy())

    def always_independent(self) -> Self:
        """The same pairs, each answered with ``independent``."""
        return replace(
            self,
            predicted=np.full_like(self.predicted, UNRELATED),
            swapped=np.full_like(self.swapped, ANSWERS.index("abstain")),
        )

    @cached_property
    def answered(self) -> Array:
        """Whether the answer is a label."""
        return self.predicted < len(LABELS)

    @cached_property
    def right(self) -> Array:
        """Whether the gold accepts the answer."""
        return self.answer_in(self.gold)

    @cached_property
    def in_classes(self) -> tuple[Array, Array]:
        """The class of the gold and of the answer."""
        return self.places(map(labels_in, self.classes))

    @cached_property
    def classed(self) -> Array:
        """Whether the gold fits a class. A pair that fits none counts in accuracy only."""
        return np.not_equal(self.in_classes[0], NOWHERE)

    def answer_in(self, labels: Array) -> Array:
        """Whether each pair's answer is among its ``labels``."""
        return np.asarray(labels >> self.predicted & 1, bool)

    def places(self, division: Iterable[Iterable[str]]) -> tuple[Array, Array]:
        """For gold and answer, the part of a division of the labels that holds all of it."""
        of_gold = np.full(1 << len(LABELS), NOWHERE, np.int8)
        of_answer = np.full(len(ANSWERS), NOWHERE, np.int8)
        for place, part in enumerate(map(_mask, division)):
            of_gold[np.arange(len(of_gold)) & ~part == 0] = place
            of_answer[part >> np.arange(len(ANSWERS)) & 1 == 1] = place
        return of_gold[self.gold], of_answer[self.predicted]

    def decides(self, gold_places: Array) -> bool:
        """Whether the gold is fine enough for the division that gave these places."""
        return not (self.classed & (gold_places == NOWHERE)).any()


def _mask(labels: Iterable[str]) -> int:
    return sum(1 << LABELS.index(label) for label in set(labels))


def _masks(column: pl.Series) -> pl.Expr:
    masks = {gold: _mask(labels_in(gold)) for gold in column.drop_nulls().unique()}
    return pl.col(column.name).replace_strict(masks, default=0, return_dtype=pl.UInt8)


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
