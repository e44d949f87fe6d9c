"""How soon ``race`` stops, and how often it errs: ``python -m benchmarks.race_cost``.

Simulated classifiers of known accuracy answer 5,000 pairs with seven equally common labels. They
err independently of one another, which makes them hardest to tell apart.
"""

import sys
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.race.sequential import SequentialRanking, plan_stages
from famulus_pipeline.scoring.items import Items

PAIRS = 5000


@dataclass(frozen=True)
class Field:
    """The classifiers of one scenario, the best first."""

    accuracies: tuple[float, ...]
    size: int = 1
    """Of a group. Each group has its own difficulty, which all classifiers feel."""

    def draw(self, random):
        """Each classifier's answers, by name."""
        rows = np.arange(PAIRS)
        group, gold = rows // self.size, random.integers(len(LABELS), size=PAIRS)
        ease = random.uniform(-0.15, 0.15, PAIRS)[group] * (self.size > 1)
        wrong = (gold + random.integers(1, len(LABELS), (len(self.accuracies), PAIRS))) % len(
            LABELS
        )
        right = random.random(wrong.shape) < np.add.outer(self.accuracies, ease)
        answers = np.where(right, gold, wrong).astype(np.uint8)
        masks = (1 << gold).astype(np.uint8)
        return {
            str(n): Items(LABELS, LABELS, rows, group, masks, of) for n, of in enumerate(answers)
        }


def simulate(field, draws, seed=0):
    """The mean share of the pairs asked, and the shares of races by their outcome."""
    random, found = np.random.default_rng(seed), []
    stages = plan_stages(np.full(PAIRS // field.size, field.size))
    for _ in range(draws):
        answers = field.draw(random)
        names = list(answers)
        entered = [str(name) for name in random.permutation(names)]
        ranking, asked = SequentialRanking(entered, stages), {}
        for stage in stages:
            rows = np.arange(stage * field.size)
            asked |= dict.fromkeys(ranking.running, len(rows) / PAIRS)
            ranking.look({name: answers[name].take(rows) for name in ranking.running})
            if not ranking.running:
                break
        decided = set(combinations(entered, 2)) - set(ranking.undecided)
        parted = any(field.accuracies[int(a)] == field.accuracies[int(b)] for a, b in decided)
        right = not ranking.running and ranking.order() == names
        found.append((np.mean(list(asked.values())), right, parted))
    return dict(zip(("asked", "right", "parted"), np.mean(found, axis=0), strict=True))


SCENARIOS = {
    "80% and 70%": Field((0.8, 0.7)),
    "80% and 75%": Field((0.8, 0.75)),
    "80% and 75%, groups of 10": Field((0.8, 0.75), size=10),
    "85%, 75%, 65% and 55%": Field((0.85, 0.75, 0.65, 0.55)),
    "85%, 80%, 75% and 70%": Field((0.85, 0.8, 0.75, 0.7)),
    "two of 75%": Field((0.75, 0.75)),
    "two of 75%, groups of 10": Field((0.75, 0.75), size=10),
    "four of 75%": Field((0.75,) * 4),
    "two of 80% and two of 70%": Field((0.8, 0.8, 0.7, 0.7)),
}


def main(draws=1000):
    """Print a row for each scenario."""
    print_header("accuracies", "pairs asked", "settled and right", "equals told apart")
    for name, field in SCENARIOS.items():
        asked, right, parted = (f"{share:.1%}" for share in simulate(field, draws).values())
        equal = len(set(field.accuracies)) < len(field.accuracies)
        print_row(name, asked, *(("–", parted) if equal else (right, "–")))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
