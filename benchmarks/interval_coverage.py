"""How often the 95% intervals hold the true score: ``python -m benchmarks.interval_coverage``.

Benchmarks are drawn from populations whose scores are known. Each group has a difficulty of its
own, so errors come in clusters, as they do where pairs share a sentence.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.scoring.items import Items
from famulus_pipeline.scoring.measures import agreement, rate
from famulus_pipeline.scoring.metrics import per_class
from famulus_pipeline.scoring.uncertainty import Groups, paired_test, wilson

EVEN = (1, 1, 1, 1, 1, 1, 1)
WITH_DISTRACTORS = (1, 1, 1, 1, 1, 1, 29)
RARE_LABELS = (15, 25, 10, 10, 3, 2, 35)
VERY_RARE = (30, 30, 30, 30, 30, 2, 208)
SCORES = ("macro_f1", "accuracy", "kappa")


@dataclass(frozen=True)
class Population:
    """How the benchmarks of one scenario are drawn."""

    groups: int
    size: int = 30
    labels: tuple[int, ...] = WITH_DISTRACTORS
    skill: float = 0.75
    spread: float = 0.0
    """Of the logarithm of the groups' sizes."""
    giant: float = 0.0
    """The share of the pairs that one further group holds."""

    def draw(self, random):
        """Two equally good classifiers on one benchmark."""
        sizes = np.ceil(self.size * random.lognormal(0, self.spread, self.groups)).astype(int)
        sizes = np.append(sizes, round(sizes.sum() * self.giant / (1 - self.giant)))
        group = np.arange(len(sizes)).repeat(sizes)
        gold = random.choice(len(LABELS), len(group), p=np.divide(self.labels, sum(self.labels)))
        return [self._answers(random, group, gold) for _ in range(2)]

    def _answers(self, random, group, gold):
        skill = random.beta(4 * self.skill, 4 * (1 - self.skill), group[-1] + 1)[group]
        guess = random.integers(len(LABELS), size=len(group))
        predicted = np.where(random.random(len(group)) < skill, gold, guess).astype(np.uint8)
        return Items(
            labels=LABELS,
            key=group,
            classes=LABELS,
            group=group,
            gold=(1 << gold).astype(np.uint8),
            predicted=predicted,
        )


SCENARIOS = {
    "300 groups of 30 pairs": Population(300),
    "30 groups of 30": Population(30),
    "10 groups of 30": Population(10),
    "5 groups of 30": Population(5),
    "100 groups, sizes skewed": Population(100, 15, spread=1.2),
    "2,000 single pairs, and a group with 20% of all": Population(2000, 1, EVEN, giant=0.2),
    "2,000 single pairs, and a group with 70% of all": Population(2000, 1, EVEN, giant=0.7),
    "420 single pairs": Population(420, 1, EVEN),
    "100 single pairs, two labels rare": Population(100, 1, RARE_LABELS),
    "30 single pairs": Population(30, 1, EVEN),
    "50 groups of 30, 98% right": Population(50, skill=0.98),
    "100 single pairs, two labels rare, 95% right": Population(100, 1, RARE_LABELS, 0.95),
    "50 groups of 30, guessing": Population(50, skill=0.05),
    "12 groups of 30, 99% right, a label very rare": Population(12, 30, VERY_RARE, 0.99),
    "300 single pairs, 95% right, a label very rare": Population(300, 1, VERY_RARE, 0.95),
}


def estimates_of(outcomes):
    """The scores whose intervals are checked."""
    groups = Groups(outcomes.group)
    accuracy = rate(outcomes.right, np.ones_like(outcomes.right), groups)
    return agreement(outcomes, groups) | {"accuracy": accuracy}


def simulate(population, draws, seed=0):
    """The shares of draws with an interval, of intervals that cover, and of false alarms."""
    random = np.random.default_rng(seed)
    # A group's size says nothing of its difficulty, so single pairs have the same true scores.
    endless = replace(population, groups=400_000, size=1, spread=0, giant=0)
    whole = endless.draw(random)[0]
    true = {name: of.value for name, of in estimates_of(whole).items()}
    f1 = np.array([of["f1"] for of in per_class(whole).values()])
    found = {name: [] for name in ("given", *SCORES, "naive", "false_alarms")}
    for _ in range(draws):
        outcomes, rival = population.draw(random)
        estimates = estimates_of(outcomes)
        # Macro F1 is a mean over the classes that occur, and says nothing of the others.
        true["macro_f1"] = f1[np.unique(outcomes.in_classes[0])].mean()
        low, high = wilson(estimates["accuracy"].value, len(outcomes.gold))
        found["naive"].append(low <= true["accuracy"] <= high)
        found["given"].append(estimates["macro_f1"].has_interval)
        for name in SCORES:
            if interval := estimates[name].interval():
                found[name].append(interval[0] <= true[name] <= interval[1])
        test = paired_test(estimates["macro_f1"], estimates_of(rival)["macro_f1"])
        if test.p_value is not None:
            found["false_alarms"].append(test.significant)
    return {name: float(np.mean(cases)) if cases else None for name, cases in found.items()}


def main(draws=2000):
    """Print a row for each scenario."""
    scores = "macro F1", "accuracy", "kappa", "accuracy, groups ignored"
    print_header("benchmark", "interval given", *scores, "false alarms")
    for name, population in SCENARIOS.items():
        shares = simulate(population, draws).values()
        cells = ["–" if share is None else f"{share:.1%}" for share in shares]
        print_row(name, *cells)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
