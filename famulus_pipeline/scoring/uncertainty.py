"""Intervals and paired tests from the jackknife over groups.

Pairs that share a text are not independent, so a score is computed again with each group left
out in turn. Every score is a function of counts, which makes that one pass over the pairs, and
unlike a bootstrap it needs no seed.

The jackknife sees only the variation that occurred. A small sample can miss a kind of case
altogether, so each interval is also at least as wide as such unseen cases would need.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from famulus_pipeline.scoring.items import Array

ALPHA = 0.05
#: With fewer effective groups than this, intervals and tests do not keep their level.
MIN_GROUPS = 10

Reach = tuple[float, float]

_Z = float(ndtri(1 - ALPHA / 2))
# The last digits depend on the order of the groups, which differs between machines.
_DIGITS = 8


class Groups:
    """The groups of some pairs, in an order that does not depend on that of the pairs."""

    def __init__(self, group: Array) -> None:
        names, self._index = np.unique(group, return_inverse=True)
        self.count = len(names)

    def sums(self, counts: Array) -> Array:
        """A count per pair, summed over each group."""
        return np.bincount(self._index, counts, minlength=self.count)

    def totals(self, counts: Array) -> Array:
        """A count per pair, summed over all groups and then over all but each one."""
        return leaving_out(self.sums(counts))


def leaving_out(sums: Array) -> Array:
    """The total of the groups' sums, followed by the total without each one."""
    return float(sums.sum()) - np.concatenate(([0.0], sums))


def effective_groups(sizes: Array) -> float:
    """Kish's number of equal groups that these are worth: one giant among many makes about 1."""
    return float(sizes.sum() ** 2 / (sizes**2).sum()) if sizes.any() else 0.0


def unseen_share(cases: Any) -> Any:
    """The share of a population that so many random cases may all have missed."""
    return _Z**2 / (cases + _Z**2)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, with all that its interval needs."""

    scores: Array
    """On all groups, then without each one; NaN where it is undefined."""
    cases: Array
    """How many of the cases behind the score each group has."""
    least: float = 0.0
    """The lowest value that the score can take. The highest is 1."""
    is_rate: bool = False
    """Whether all cases weigh alike. In macro F1, those of a rare label weigh more."""
    unseen: Reach = (0.0, 0.0)
    """How far down and up the score could be moved by cases that the sample missed."""

    @property
    def value(self) -> float | None:
        """The score, or None where it is undefined."""
        return None if math.isnan(self.scores[0]) else float(self.scores[0])

    @property
    def has_interval(self) -> bool:
        """Whether there are enough groups, none of which decides the score alone."""
        return effective_groups(self.cases) >= MIN_GROUPS and not np.isnan(self.scores).any()

    def interval(self) -> list[float] | None:
        """Wilson's 95% interval, for as many independent cases as would give this variance."""
        if not self.has_interval:
            return None
        span = 1 - self.least
        shares = (self.scores - self.least) / span
        share = float(shares[0])
        variance, freedom = _jackknife(shares[1:])
        # Groups can make a score less certain than single cases would, never more.
        groups, cases = effective_groups(self.cases), float(self.cases.sum()) * span**2
        if variance and 0 < share < 1:
            cases = min(share * (1 - share) / variance, cases)
        critical = _critical(freedom)
        if self.is_rate:
            # At worst each group is a single case, however few of them make up the variance.
            worst = _critical(groups - 1) * math.sqrt(max(cases / groups, 1))
            critical = min(critical, worst)
        low, high = wilson(share, cases, critical)
        # Groups unlike any that were drawn may be wholly wrong, or wholly right.
        missed, (down, up) = unseen_share(groups), self.unseen
        low = max(min(low, share * (1 - missed), share - down / span), 0)
        high = min(max(high, share + (1 - share) * missed, share + up / span), 1)
        return [round(self.least + span * bound, _DIGITS) for bound in (low, high)]


@dataclass(frozen=True)
class Difference:
    """One score less another on the same pairs. What cannot be known is None."""

    value: float | None
    interval: list[float] | None = None
    p_value: float | None = None

    @property
    def significant(self) -> bool:
        """Whether the two can be told apart."""
        return self.p_value is not None and self.p_value < ALPHA


def paired_test(first: Estimate, second: Estimate, unseen: Reach = (0.0, 0.0)) -> Difference:
    """The two-sided test that two classifiers score alike. Both must be of the same items.

    ``unseen`` is the least that the interval of the difference reaches down and up.
    """
    if first.value is None or second.value is None:
        return Difference(None)
    value = first.value - second.value
    if not (first.has_interval and second.has_interval):
        return Difference(value)
    variance, freedom = _jackknife((first.scores - second.scores)[1:])
    if not (variance or any(unseen)):
        # The groups all differ alike, so their signs are the only evidence there is.
        groups = effective_groups(first.cases)
        return Difference(value, None, 2 * 0.5**groups if round(value, _DIGITS) else 1.0)
    critical = _critical(freedom)
    down, up = (max(critical * math.sqrt(variance), least) for least in unseen)
    # The p-value is below ALPHA exactly where the interval excludes 0.
    t = critical * abs(value) / max(down if value > 0 else up, 1e-12)
    return Difference(
        value,
        [round(value - down, _DIGITS), round(value + up, _DIGITS)],
        float(f"{2 * stdtr(freedom, -t):.{_DIGITS}g}"),
    )


def wilson(share: float, cases: float, critical: float = _Z) -> tuple[float, float]:
    """The 95% interval for a share of independent cases."""
    pull = critical**2 / cases
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def _jackknife(left_out: Array) -> tuple[float, float]:
    """The variance, and Satterthwaite's degrees of freedom: few, if few groups make it up."""
    count = len(left_out)
    if np.ptp(left_out) < 1e-14:
        return 0.0, count - 1
    squares = (left_out - left_out.mean()) ** 2
    total, unsteadiness = float(squares.sum()), float(squares.var()) * count
    freedom = min(2 * total**2 / unsteadiness, count - 1) if unsteadiness else count - 1
    return total * (count - 1) / count, freedom


def _critical(freedom: float) -> float:
    return float(stdtrit(freedom, 1 - ALPHA / 2))
