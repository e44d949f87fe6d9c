"""What a reviewed sample does for wrong gold: ``python -m benchmarks.corrected_scores``.

Benchmarks are drawn from populations whose true labels are known. Some of the gold is then made
wrong, and a random sample gets its true labels back, as from a reviewer who makes no mistakes.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.scoring.correction import CORRECTED, Reviewed, corrected_tests
from famulus_pipeline.scoring.items import Items
from famulus_pipeline.scoring.measures import agreement, rate
from famulus_pipeline.scoring.uncertainty import Groups

UNRELATED = len(LABELS) - 1


@dataclass(frozen=True)
class Gold:
    """How the benchmarks of one scenario are drawn."""

    wrong: float
    """The share of the source pairs with wrong gold. Among distractors it is a tenth of that."""
    pairs: int = 5000
    size: int = 1
    """Of a group."""
    distractors: int = 0
    accuracy: float = 0.75
    """On source pairs. Distractors are missed a fifth as often."""
    copies: float = 0.0
    """How often the first classifier repeats an error of the gold."""
    gap: float = 0.0
    """By how much the second classifier is less accurate."""
    reviews: int = 200
    lean: float = 0.5
    """The strata are drawn in proportion to this power of their sizes; 1 is a plain sample."""

    def draw(self, random):
        """The true labels, and two classifiers that are ``gap`` apart by them."""
        group = np.arange(self.pairs) // self.size
        distractor = np.arange(self.pairs) % (self.distractors + 1) > 0
        intended = np.where(distractor, UNRELATED, random.integers(len(LABELS), size=self.pairs))
        # Errors of the gold and of the classifiers both come in groups.
        spoilt = self._happens(random, group, self.wrong, np.where(distractor, 0.1, 1))
        other = _another(random, intended)
        true = np.where(spoilt & distractor, other, intended)
        gold = np.where(spoilt & ~distractor, other, intended)
        drawn, sides = self._sample(random, distractor), []
        for copies, gap in (self.copies, 0), (0, self.gap):
            errs = self._happens(
                random, group, 1 - self.accuracy + gap, np.where(distractor, 0.2, 1)
            )
            copied = spoilt & (random.random(self.pairs) < copies)
            answer = np.where(copied, gold, np.where(errs, _another(random, true), true))
            if copies:  # It makes up for the copied errors elsewhere.
                share = (copied & ~errs).sum() / (errs & ~copied).sum()
                answer = np.where(
                    errs & ~copied & (random.random(self.pairs) < share), true, answer
                )
            arrays = np.arange(self.pairs), group, _masks(gold), answer.astype(np.uint8)
            sides.append(Reviewed(LABELS, LABELS, *arrays, 1 * distractor, drawn, _masks(true)))
        return sides

    def _happens(self, random, group, share, factor):
        if self.size > 1:
            share = random.beta(4 * share, 4 * (1 - share), group[-1] + 1)[group]
        return random.random(self.pairs) < share * factor

    def _sample(self, random, distractor):
        sizes = np.bincount(distractor)[1 * distractor]
        ranks = random.random(self.pairs) * sizes ** (1 - self.lean)
        return ranks <= np.partition(ranks, self.reviews - 1)[self.reviews - 1]


def _another(random, labels):
    return (labels + random.integers(1, len(LABELS), len(labels))) % len(LABELS)


def _masks(labels):
    return (1 << labels).astype(np.uint8)


def plain(items, gold=None):
    """The scores with no correction, by the names of the corrected ones."""
    gold = items.gold if gold is None else gold
    items = Items(LABELS, LABELS, items.key, items.group, gold, items.predicted)
    groups = Groups(items.group)
    found = agreement(items, groups) | {"accuracy": rate(items.right, items.labelled, groups)}
    return {name: found[score] for name, score in CORRECTED.items()}


def simulate(gold, draws, seed=0):
    """Coverage, the saving of reviews, and how often the equal classifiers were set apart.

    The saving is the squared ratio of the widths of two intervals: that from scoring a plain
    random sample of reviews alone, and the corrected one.
    """
    random = np.random.default_rng(seed)
    endless = replace(gold, pairs=400_000, size=1).draw(random)[0]
    true = {name: of.value for name, of in plain(endless, endless.verdict).items()}
    covered, widths, uncorrected, alarms = [], [], [], []
    for _ in range(draws):
        first, second = gold.draw(random)
        sample = first.take(random.choice(gold.pairs, gold.reviews, replace=False))
        alone = [of.interval() for of in plain(sample, sample.verdict).values()]
        corrected = [of.interval() for of in first.estimates.values()]
        covered.append(
            [low <= true[n] <= high for n, (low, high) in zip(true, corrected, strict=True)]
        )
        widths.append(np.diff([alone, corrected])[..., 0])
        low, high = plain(first)["accuracy_corrected"].interval()
        uncorrected.append(low <= true["accuracy_corrected"] <= high)
        alarms.append(corrected_tests(first, second)["macro_f1_corrected"].significant)
    alone, corrected = np.mean(widths, axis=0)
    return {
        "covered": dict(zip(CORRECTED.values(), np.mean(covered, axis=0), strict=True)),
        "saving": dict(zip(CORRECTED.values(), (alone / corrected) ** 2, strict=True)),
        "uncorrected": np.mean(uncorrected),
        "false_alarms": np.mean(alarms),
    }


SCENARIOS = {
    "5% wrong": Gold(0.05),
    "10% wrong": Gold(0.1),
    "20% wrong": Gold(0.2),
    "10%, classifier 90% right": Gold(0.1, accuracy=0.9),
    "10%, classifier 50% right": Gold(0.1, accuracy=0.5),
    "5%, classifier repeats the errors": Gold(0.05, copies=1),
    "10%, classifier repeats the errors": Gold(0.1, copies=1),
    "10%, groups of 10": Gold(0.1, size=10),
    "10%, groups of 10, 30 reviews": Gold(0.1, size=10, reviews=30),
    "10%, with 4 distractors": Gold(0.1, size=10, distractors=4),
    "10%, with 4 distractors, not stratified": Gold(0.1, size=10, distractors=4, lean=1),
}


def main(draws=1000):
    """Print a row for each scenario."""
    print_header(
        *("gold", "uncorrected accuracy covers", "macro F1 covers", "accuracy covers"),
        *("saving, macro F1", "saving, accuracy", "false alarms"),
    )
    for name, gold in SCENARIOS.items():
        found = simulate(gold, draws)
        print_row(
            name,
            *(f"{share:.1%}" for share in (found["uncorrected"], *found["covered"].values())),
            *(f"{saving:.1f}x" for saving in found["saving"].values()),
            f"{found['false_alarms']:.1%}",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
