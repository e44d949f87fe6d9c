"""Steps that show in the wording: a conclusion made of the words of its premises.

In "every oak is a tree; this is an oak; so this is a tree", the premises cover the conclusion,
each adds something to it, and what they share beside it is the middle term.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from math import log, sqrt
from statistics import fmean
from typing import NamedTuple

#: Log odds that a set is a step. They are a logistic regression on one half of the development
#: trees of EntailmentBank, rounded; see docs/argument-reconstruction.md.
WEIGHTS = {
    "constant": -12.6,
    "covered": 6.0,
    "least_added": 2.8,
    "used": 4.5,
    "middle_term": 0.5,
    "connected": 1.8,
    "each_adds": 1.8,
    "length": 0.6,
    "longer_premises": -0.9,
    "lone": -3.0,
    "many": -2.5,
    "adjacent": 1.1,
    "backwards": -3.2,
}
#: How many units the premises of one conclusion are drawn from.
_POOL = 7
_LEAST_COVERED = 0.35
_SETS_PER_CONCLUSION = 4
#: A set with lower odds is not worth a look, though the steps under it might make up for them.
_LOWEST = -2.0
_BEAM = 12


class Derivation(NamedTuple):
    """A premise set, by the places of its units in the text."""

    premises: tuple[int, ...]
    conclusion: int
    score: float


class Wording:
    """The terms of each unit. A term weighs less the more units have it."""

    def __init__(self, terms: Sequence[frozenset[str]]) -> None:
        self._terms = terms
        counts = Counter(term for own in terms for term in own)
        self._weights = {term: log(1 + (len(terms) + 1) / count) for term, count in counts.items()}

    def likeness(self, one: int, other: int) -> float:
        """From 0 for no term in common to 1 for the same terms."""
        first, second = self._terms[one], self._terms[other]
        shared = self._mass(first & second)
        return shared and shared / sqrt(self._mass(first) * self._mass(second))

    def candidates(self, conclusion: int, max_premises: int, prior: float = 0) -> list[Derivation]:
        """The likeliest sets for a conclusion, the best first. ``prior`` adds to their odds."""
        scored = (
            Derivation(premises, conclusion, prior + sum(WEIGHTS[n] * each[n] for n in each))
            for premises, each in self.sets(conclusion, max_premises)
        )
        likely = (each for each in scored if each.score > _LOWEST)
        return sorted(likely, key=lambda each: -each.score)[:_SETS_PER_CONCLUSION]

    def sets(
        self, conclusion: int, max_premises: int
    ) -> Iterator[tuple[tuple[int, ...], dict[str, float]]]:
        """Each set that covers a fair part of the conclusion, with the features of ``WEIGHTS``."""
        goal = self._terms[conclusion]
        alike = {
            place: self.likeness(place, conclusion) * (1 if place < conclusion else 0.6)
            for place, own in enumerate(self._terms)
            if place != conclusion and own & goal
        }
        pool = sorted(sorted(alike, key=lambda place: -alike[place])[:_POOL])
        for size in range(1, max_premises + 1):
            for premises in combinations(pool, size):
                given = frozenset().union(*(self._terms[place] for place in premises))
                if (covered := self._mass(given & goal) / self._mass(goal)) >= _LEAST_COVERED:
                    yield premises, {"covered": covered, **self._features(premises, conclusion)}

    def _features(self, premises: tuple[int, ...], conclusion: int) -> dict[str, float]:
        goal, mass = self._terms[conclusion], self._mass
        parts = [
            (self._terms[one], frozenset().union(*(self._terms[p] for p in premises if p != one)))
            for one in premises
        ]
        added = min(mass(own & goal - others) for own, others in parts) / mass(goal)
        return {
            "constant": 1,
            "least_added": added * (len(premises) > 1),
            "used": fmean(mass(own & (goal | others)) / mass(own) for own, others in parts),
            "middle_term": fmean(bool(own & others - goal) for own, others in parts),
            "connected": all(own & others for own, others in parts),
            "each_adds": added > 0,
            "length": log(min(len(goal), 12)),
            "longer_premises": fmean(len(own) > len(goal) for own, _ in parts),
            "lone": len(premises) == 1,
            "many": max(len(premises) - 2, 0),
            "adjacent": any(abs(place - conclusion) == 1 for place in premises),
            "backwards": premises[-1] > conclusion,
        }

    def _mass(self, terms: Collection[str]) -> float:
        # Sorted, since the order of a set, and so the rounding of its sum, changes between calls.
        return sum(sorted(map(self._weights.__getitem__, terms)))


class _Partial(NamedTuple):
    score: float
    unexplained: tuple[int, ...]
    used: frozenset[int]
    steps: tuple[Derivation, ...] = ()


def best_tree(candidates: Sequence[Derivation]) -> list[Derivation]:
    """The steps with the highest total score that lead to one unit. The first is its own."""
    into: dict[int, list[Derivation]] = {}
    for each in candidates:
        into.setdefault(each.conclusion, []).append(each)
    best = _Partial(0, (), frozenset())
    for root in into:
        beam = [_Partial(0, (root,), frozenset([root]))]
        while beam:
            best = max(best, *beam, key=lambda tree: tree.score)
            grown = [tree for each in beam if each.unexplained for tree in _grown(each, into)]
            beam = sorted(grown, key=lambda tree: -tree.score)[:_BEAM]
    return list(best.steps)


def total(tree: Sequence[Derivation]) -> float:
    """The score of a tree."""
    return sum(step.score for step in tree)


def _grown(tree: _Partial, into: dict[int, list[Derivation]]) -> Iterator[_Partial]:
    """The tree with its next unit taken as asserted, and with each step that leads to it."""
    unit, rest = tree.unexplained[0], tree.unexplained[1:]
    yield tree._replace(unexplained=rest)
    for step in into[unit]:
        if tree.used.isdisjoint(step.premises):
            waiting = (*rest, *(place for place in step.premises if place in into))
            used = tree.used.union(step.premises)
            yield _Partial(tree.score + step.score, waiting, used, (*tree.steps, step))
