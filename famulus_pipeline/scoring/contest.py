"""The one rule by which classifiers are set apart, on leaderboards and in ``compare``."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from famulus_pipeline.scoring import measures
from famulus_pipeline.scoring.correction import (
    MIN_REVIEWS,
    Reviewed,
    corrected_tests,
    further_reviews,
)
from famulus_pipeline.scoring.items import Items
from famulus_pipeline.scoring.uncertainty import Difference, Estimate, Groups, paired_test


@dataclass(frozen=True, eq=False)
class Contestant:
    """A classifier or a judge, with its answers."""

    name: str
    items: Items
    sample: Reviewed | None = None
    """The same answers under the gold before review, where some of it was drawn and reviewed."""
    own_gold: bool = False

    def on_items_of(self, other: "Contestant") -> "Contestant":
        """With only the items that ``other`` has too."""
        items = self.items.shared_with(other.items)
        sample = self.sample.shared_with(other.sample) if self.sample and other.sample else None
        if items is self.items and sample is self.sample:
            return self
        return Contestant(self.name, items, sample, self.own_gold)

    @property
    def reviewed(self) -> Reviewed | None:
        """The sample, if it is large enough to correct the scores."""
        return self.sample if self.sample and self.sample.reviews >= MIN_REVIEWS else None

    @cached_property
    def lead(self) -> Estimate:
        """The score that decides: macro F1, corrected where it can be."""
        if self.reviewed:
            return self.reviewed.estimates["macro_f1_corrected"]
        return measures.agreement(self.items, Groups(self.items.group))["macro_f1"]

    def against(self, rival: "Contestant") -> Difference:
        """The paired test of the deciding score. Both must have the same items."""
        if self.reviewed and rival.reviewed:
            return corrected_tests(self.reviewed, rival.reviewed)["macro_f1_corrected"]
        return paired_test(self.lead, rival.lead)


class Contest:
    """Contestants on the same items, the best first, with the test between every two."""

    def __init__(self, contestants: Sequence[Contestant]) -> None:
        self.order = sorted(contestants, key=lambda one: -(one.lead.value or 0))
        self.tests = {(a, b): a.against(b) for a, b in combinations(self.order, 2)}

    def beaten_by(self, better: Contestant) -> list[str]:
        """The names of those that the test finds worse."""
        return [b.name for (a, b), test in self.tests.items() if a is better and test.significant]

    def ranks(self) -> list[int]:
        """One more than the number of those above that beat each.

        A rank is raised where it has to be, so that ranks never fall down the list and the test
        never sets apart two of the same rank. Without a test, the scores alone decide.
        """
        ranks: dict[Contestant, int] = {}
        for one in self.order:
            above = [rank for other, rank in ranks.items() if _beats(self.tests[other, one])]
            ranks[one] = max(1 + max([len(above), *above]), *ranks.values(), 1)
        return list(ranks.values())

    def reviews_to_settle(self) -> int | None:
        """About how many more reviews would separate those neighbours that reviews can separate.

        0 if the order is settled; None without a sample, or if more reviews would not help.
        """
        needed = []
        for better, worse in pairwise(self.order):
            if not (better.reviewed and worse.reviewed):
                return None
            if not (test := self.tests[better, worse]).significant:
                needed.append(further_reviews(better.reviewed, worse.reviewed, test))
        if needed or len(self.order) < 2:
            return max(filter(None, needed), default=None)
        return 0


def _beats(test: Difference) -> bool:
    return bool(test.value) if test.p_value is None else test.significant
