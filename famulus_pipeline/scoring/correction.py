"""Scores corrected for errors in the gold, by a reviewed random sample.

Every count behind a score is taken on all items under the gold as it was made. To it is added
the change that review made to that count in the sample, scaled up to the whole. This is the
difference estimator of survey sampling, also known as prediction-powered inference.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from famulus_pipeline.logic.relations import labels_in
from famulus_pipeline.scoring import measures
from famulus_pipeline.scoring.items import Array, Items, mask
from famulus_pipeline.scoring.uncertainty import (
    Difference,
    Estimate,
    Groups,
    leaving_out,
    paired_test,
    unseen_share,
)

#: A smaller sample corrects nothing.
MIN_REVIEWS = 20
#: The name of each corrected score, and of the score that it corrects.
CORRECTED = {"macro_f1_corrected": "macro_f1", "accuracy_corrected": "accuracy"}

#: A stratum is divided only if each part keeps so many reviews.
_MIN_CELL = 5
#: A test has 80% power where its interval reaches this share of the difference: 1.96 / 2.80.
_POWERED_REACH = 0.7


@dataclass(frozen=True, eq=False)
class Reviewed(Items):
    """Items under the gold as it was made, of which a random sample was judged blind."""

    stratum: Array
    """A small number. The items that share it were equally likely to be drawn."""
    drawn: Array
    verdict: Array
    """The gold that review gave a drawn item; 0 where it rejected the item."""

    @property
    def reviews(self) -> int:
        """The size of the sample."""
        return int(self.drawn.sum())

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The corrected scores."""
        drawn = np.flatnonzero(self.drawn)
        both = _regolded(self, np.r_[: len(self), drawn], np.r_[self.gold, self.verdict[drawn]])
        found = _headline(both, _CorrectingGroups(self))
        down, up = (
            _shift(self, _others_right(self)),
            _shift(self, _answers_right(self, ~self.right)),
        )
        return {
            name: replace(
                estimate,
                scores=estimate.scores.clip(0, 1),
                is_rate=False,
                unseen=(max(estimate.unseen[0], -down[name]), max(estimate.unseen[1], up[name])),
            )
            for name, estimate in found.items()
        }


def corrected_tests(first: Reviewed, second: Reviewed) -> dict[str, Difference]:
    """The paired test of each corrected score. Both must hold the same items."""
    if not np.array_equal(first.key, second.key):
        first, second = (side.take(side.key.argsort()) for side in (first, second))

    def gain(side: Reviewed, rival: Reviewed) -> dict[str, float]:
        """What ``side`` gains if it is the gold that errs where the rival alone agrees with it."""
        doubts = list(_answers_right(side, rival.right & ~side.right))
        own, other = _shift(side, doubts), _shift(rival, doubts)
        return {name: max(own[name] - other[name], 0) for name in CORRECTED}

    down, up = gain(second, first), gain(first, second)
    return {
        name: paired_test(first.estimates[name], second.estimates[name], (down[name], up[name]))
        for name in CORRECTED
    }


def further_reviews(better: Reviewed, worse: Reviewed, test: Difference) -> int | None:
    """About how many more reviews would set the two apart, if ``test`` has their difference right.

    None if the benchmark is too small for that even when all of it is reviewed.
    """
    high, low = (measures.agreement(of, Groups(of.group))["macro_f1"] for of in (better, worse))
    benchmark = paired_test(high, low)
    if not (test.value and test.interval and benchmark.interval):
        return None
    # Squared reaches add like variances, and only that of the sample shrinks with more reviews.
    lasting = ((benchmark.interval[1] - benchmark.interval[0]) / 2) ** 2
    now = (test.value - test.interval[0]) ** 2 - lasting
    allowed = (_POWERED_REACH * test.value) ** 2 - lasting
    if not 0 < allowed < now:
        return None
    whole, reviews = len(better), better.reviews
    return math.ceil(1 / (1 / whole + (1 / reviews - 1 / whole) * allowed / now)) - reviews


class _CorrectingGroups(Groups):
    """Takes a count for each item, followed by one for each drawn item under its verdict."""

    def __init__(self, items: Reviewed) -> None:
        super().__init__(items.group)
        cell = _cells(items)
        self._drawn = np.flatnonzero(items.drawn)
        self._shape = int(cell.max()) + 1, self.count
        place = cell * self.count + self._index
        self._places = place[self._drawn]
        sizes, reviews = self._by_cell(place), self._by_cell(self._places)
        self._scale = sizes / np.maximum(reviews, 1)

    def sums(self, counts: Array) -> Array:
        return super().sums(counts[: len(self._index)])

    def totals(self, counts: Array) -> Array:
        changes = counts[len(self._index) :].astype(float) - counts[self._drawn]
        scaled: Array = (self._scale * self._by_cell(self._places, changes)).sum(axis=0)
        return np.add(super().totals(counts), scaled)

    def _by_cell(self, places: Array, counts: Array | None = None) -> Array:
        """A row for each cell: its total, and then its total without each group."""
        sums = np.bincount(places, counts, math.prod(self._shape)).reshape(self._shape)
        return np.array([leaving_out(of_cell) for of_cell in sums])


class _WeightedGroups(Groups):
    """Totals of weighted items, without the jackknife."""

    def __init__(self, weights: Array) -> None:
        self._weights = weights

    def sums(self, counts: Array) -> Array:
        return np.array([self._weights[counts].sum()])

    totals = sums


def _cells(items: Reviewed) -> Array:
    """Each stratum, divided by whether the classifier agrees with the gold.

    Errors of the gold gather where it does not, so scaling each part up on its own saves reviews.
    """
    stratum = items.stratum.astype(np.int64)
    cell = 2 * stratum + items.right
    reviews = np.bincount(cell[items.drawn], minlength=2 * stratum.max() + 2).reshape(-1, 2)
    return np.where(reviews.min(axis=1)[stratum] >= _MIN_CELL, cell, 2 * stratum)


def _headline(items: Items, groups: Groups) -> dict[str, Estimate]:
    scores = measures.agreement(items, groups)
    scores["accuracy"] = measures.rate(items.right, items.labelled, groups)
    return {name: scores[plain] for name, plain in CORRECTED.items()}


#: Some rows, for each the share of its weight that has other gold, and that gold.
_Doubt = tuple[Array, Array, Array]


def _missed(items: Reviewed, doubted: Array) -> tuple[Array, Array]:
    """The doubted items that were not drawn, and the share of errors that may hide among them."""
    reviews = np.bincount(items.stratum, doubted & items.drawn)
    rows = np.flatnonzero(doubted & ~items.drawn)
    return rows, unseen_share(reviews)[items.stratum[rows]]


def _answers_right(items: Reviewed, doubted: Array) -> Iterator[_Doubt]:
    """The doubt that these answers are right after all."""
    rows, shares = _missed(items, doubted & items.answered)
    yield rows, shares, 1 << items.predicted[rows].astype(np.uint32)


def _others_right(items: Reviewed) -> Iterator[_Doubt]:
    """The doubt that the answers which agree with the gold share an error with it."""
    rows, shares = _missed(items, items.right)
    places = np.unique(items.in_classes[0][items.classed])
    golds = np.array([mask(labels_in(items.classes[n]), items.labels) for n in places], np.uint32)
    own = np.searchsorted(places, items.in_classes[1][rows])
    for step in range(1, len(golds)):
        yield rows, shares / (len(golds) - 1), golds[(own + step) % len(golds)]


def _shift(items: Reviewed, doubts: Iterable[_Doubt]) -> dict[str, float]:
    """How far each score moves if these doubts are true."""
    rows, weights, gold = [np.arange(len(items))], [np.ones(len(items))], [items.gold]
    for doubted, shares, other in doubts:
        weights[0][doubted] -= shares
        rows.append(doubted)
        weights.append(shares)
        gold.append(other)
    doubting = _regolded(items, np.concatenate(rows), np.concatenate(gold))
    before = _headline(items, _WeightedGroups(np.ones(len(items))))
    after = _headline(doubting, _WeightedGroups(np.concatenate(weights)))
    return {name: (after[name].value or 0) - (before[name].value or 0) for name in CORRECTED}


def _regolded(items: Items, rows: Array, gold: Array) -> Items:
    """The answers in these rows, under other gold."""
    return Items(items.labels, items.classes, rows, rows, gold, items.predicted[rows])
