"""When a race may stop: paired tests that keep their error rate over many looks and many rivals.

The looks are planned before any answer is seen, and each p-value is raised to the chance of so
small a one at any of them. Shaffer's form of Holm's method then shares the 5% among the rivals.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cmp_to_key
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.special import ndtri, owens_t

from famulus_pipeline.scoring.contest import Contestant
from famulus_pipeline.scoring.items import Array, Items
from famulus_pipeline.scoring.uncertainty import ALPHA, MIN_GROUPS, effective_groups

_FIRST_GROUPS, _FIRST_PAIRS = 20, 100
#: Smaller steps overshoot less, and more looks each need stronger evidence.
_GROWTH = 1.3


def plan_stages(sizes: Array) -> list[int]:
    """How many groups each stage has reached, of groups with these sizes in this order."""
    count, stages = max(_FIRST_GROUPS, int(np.searchsorted(sizes.cumsum(), _FIRST_PAIRS)) + 1), []
    while count * math.sqrt(_GROWTH) < len(sizes):
        stages.append(count)
        count = math.ceil(count * _GROWTH)
    # Where one group outweighs the others there is no test, and asking it would settle nothing.
    stages = [n for n in (*stages, len(sizes)) if effective_groups(sizes[:n]) >= MIN_GROUPS]
    return stages or [len(sizes)]


def at_any_look(p_value: float, stages: Sequence[int]) -> float:
    """At most how often equal rivals get so small a p-value at one of these stages.

    It is Hunter's bound: the chance at the first look, plus that of being the first to cross at
    each later one, which is Owen's T for two correlated normal variables.
    """
    sizes = np.array(stages)
    correlation = np.sqrt(sizes[:-1] / sizes[1:])
    crossing = owens_t(-ndtri(p_value / 2), np.sqrt((1 - correlation) / (1 + correlation)))
    return min(p_value + 4 * float(crossing.sum()), 1.0)


class SequentialRanking:
    """What the stages so far have shown of the order of some classifiers."""

    def __init__(self, names: Sequence[str], stages: Sequence[int]) -> None:
        self._names, self._stages = names, stages
        #: For each undecided two: the least adjusted p-value so far, and who led then.
        self._open = {two: (1.0, two[0]) for two in combinations(names, 2)}
        self._winners: dict[frozenset[str], str] = {}
        self.scores: dict[str, float | None] = {}
        """Each one's macro F1 at the last stage that it ran in."""

    @property
    def running(self) -> list[str]:
        """Those whose place is not settled."""
        return [name for name in self._names if any(name in two for two in self._open)]

    @property
    def undecided(self) -> list[tuple[str, str]]:
        """Each two that have not been told apart."""
        return list(self._open)

    def look(self, answers: Mapping[str, Items]) -> None:
        """Take all answers up to the next stage, of everyone who is running."""
        rivals = {name: Contestant(name, answers[name]) for name in self.running}
        self.scores |= {name: rival.lead.value for name, rival in rivals.items()}
        for (a, b), least in self._open.items():
            test = rivals[a].against(rivals[b])
            if test.value and test.p_value is not None:
                found = at_any_look(test.p_value, self._stages), a if test.value > 0 else b
                self._open[a, b] = min(least, found)
        for two, (p_value, leader) in sorted(self._open.items(), key=lambda entry: entry[1]):
            if p_value >= ALPHA / self._most_equal():
                break
            self._winners[frozenset(two)] = leader
            del self._open[two]

    def _most_equal(self) -> int:
        """How many of the undecided twos can be equal at once.

        If A differs from C, B cannot equal both. Equal rivals thus form cliques of undecided ones.
        """
        cliques = nx.node_clique_number(nx.Graph(list(self._open)))
        return min(int(sum(size - 1 for size in cliques.values())) // 2, len(self._open))

    def order(self) -> list[str]:
        """The best first. Two that are undecided ran to the end, and go by their scores."""

        def behind(a: str, b: str) -> int:
            if winner := self._winners.get(frozenset((a, b))):
                return 1 if winner == b else -1
            return int(np.sign((self.scores[b] or 0) - (self.scores[a] or 0)))

        return sorted(self._names, key=cmp_to_key(behind))
