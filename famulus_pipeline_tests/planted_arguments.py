"""Random arguments whose graph is known, and a judge that answers from their truth table.

Each sentence is a propositional variable. The rules of meaning are the planted steps and
restatements, and a cell is impossible when no row of the truth table that obeys them fits it.
Nothing here uses the code under test to work out what is expected.
"""

import random
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from famulus_pipeline.argument.passage import Passage
from famulus_pipeline.judges.protocol import Judgement


class TruthTable:
    """A set of rows is an integer with a bit for each."""

    def __init__(self, names):
        self.every_row = (1 << (1 << len(names))) - 1
        self.true = dict(zip(names, _columns(len(names)), strict=True))

    def obeying(self, steps):
        rows = self.every_row
        for premises, conclusion in steps:
            rows &= ~self.where([*premises, conclusion], "T" * len(premises) + "F")
        return rows

    def where(self, names, cell):
        rows = self.every_row
        for name, value in zip(names, cell, strict=True):
            rows &= self.true[name] if value == "T" else ~self.true[name]
        return rows

    def entails(self, steps, premises, conclusion):
        return not self.obeying(steps) & ~self.obeying([(premises, conclusion)])


@cache
def _columns(count):
    return [sum(1 << row for row in range(1 << count) if row >> n & 1) for n in range(count)]


@dataclass
class Planted:
    passage: Passage
    steps: set
    """(frozenset of premises, conclusion), with each restatement under its earlier sentence."""
    stands_for: dict
    table: TruthTable
    rows: int

    def judge(self, error_rate=0.0, seed=0):
        """Each cell of each answer is turned over with this probability."""
        chance = random.Random(seed)

        def answer(question):
            names = [unit.id for unit in question.statements]
            return {
                cell: (not self.rows & self.table.where(names, cell))
                != (chance.random() < error_rate)
                for cell in question.cells
            }

        return lambda questions: [Judgement(answer(question)) for question in questions]


def plant(seed):
    """5 to 8 sentences that argue, perhaps a restatement, and 1 to 3 distractors, shuffled."""
    chance = random.Random(seed)
    arguing = [f"s{n}" for n in range(chance.randint(5, 8))]
    twins = [("r", chance.choice(arguing))] if chance.random() < 0.5 else []
    idle = [f"d{n}" for n in range(chance.randint(1, 3))]
    order = [*arguing, *(twin for twin, _ in twins), *idle]
    chance.shuffle(order)
    table = TruthTable(order)
    rules = [
        (frozenset(chance.sample(arguing[:n], chance.randint(1, min(n, 3)))), arguing[n])
        for n in range(2, len(arguing))
        for _ in range(chance.choice([0, 1, 1, 2]) or n == len(arguing) - 1)
    ]
    stands_for = {max(pair, key=order.index): min(pair, key=order.index) for pair in twins}
    steps = {
        (frozenset(stands_for.get(p, p) for p in premises), stands_for.get(conclusion, conclusion))
        for premises, conclusion in _reduced(rules, table)
    }
    rules += [((one,), other) for pair in twins for one, other in (pair, pair[::-1])]
    passage = Passage.model_validate(
        {
            "sentences": [{"id": name, "text": f"Sentence {name} holds."} for name in order],
            "readings": {
                "planted": {
                    "steps": [{"premises": sorted(p), "conclusion": c} for p, c in steps],
                    "restatements": twins,
                }
            },
        }
    )
    return Planted(passage, steps, stands_for, table, table.obeying(rules))


def _reduced(rules, table):
    """The same theory, with no spare premise and no step that the others make good."""
    kept = list(
        dict.fromkeys(
            next(
                (frozenset(part), conclusion)
                for size in range(1, len(premises) + 1)
                for part in combinations(sorted(premises), size)
                if table.entails(rules, part, conclusion)
            )
            for premises, conclusion in rules
        )
    )
    for step in list(kept):
        if table.entails([other for other in kept if other != step], *step):
            kept.remove(step)
    return kept
