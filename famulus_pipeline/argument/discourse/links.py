"""From cues to one best graph.

Each possible link from a unit to another gets points, and the graph is the branching with most
points: each unit serves one other at most. The points are set by hand, from what the markers
mean. A link to the thesis, for want of a better one, has about 1.
"""

from collections.abc import Hashable, Iterator

import networkx as nx

from famulus_pipeline.argument.discourse.cues import Cues
from famulus_pipeline.argument.discourse.markers import opposing
from famulus_pipeline.logic.steps import Kind, Step

#: From a unit, to a unit, with so many points.
Link = tuple[int, int, float]

#: How many units back a link by position may reach.
_REACH = 4


class Links:
    """The links of a text with a given thesis. A ``proof`` follows a theorem."""

    def __init__(self, cues: Cues, thesis: int, *, proof: bool) -> None:
        self._cues, self._thesis, self._proof = cues, thesis, proof
        self._derived = {p: step for tree in cues.trees for step in tree for p in step.premises}
        # Where a proof says "but", it brings its next premise. Only an objection is an opponent.
        calm = proof or cues.is_derived(thesis)
        leaning = [
            -3.0 * (calm and not own.objects)
            - 2 * (place in self._derived)
            - 99 * (place == thesis)
            for place, own in enumerate(cues.markers)
        ]
        self._opposed = opposing(cues.markers, leaning)

    def steps(self, max_premises: int) -> Iterator[Step]:
        """The best graph. A link between the author's voice and the opponent's is an attack."""
        serves = self._best_branching()
        together: dict[tuple[int, Kind, Hashable], list[str]] = {}
        for place, key in self._premise_sets(serves).items():
            kind: Kind = "support" if self._same_voice(place, serves[place]) else "attack"
            together.setdefault((serves[place], kind, key), []).append(self._cues.units[place].id)
        for (target, kind, _), ids in together.items():
            for start in range(0, len(ids), max_premises):
                premises = tuple(ids[start : start + max_premises])
                yield Step(premises, self._cues.units[target].id, kind=kind)

    def _best_branching(self) -> dict[int, int]:
        """The unit that each one serves."""
        links = nx.DiGraph()
        for source, target, points in (
            *self._by_wording(),
            *self._by_marker(),
            *self._by_default(),
        ):
            if source not in (self._thesis, target):
                # A second cue for the same link counts a little.
                known = links.get_edge_data(target, source, {"weight": 0})["weight"]
                links.add_edge(target, source, weight=max(known, points) + min(known, points) / 4)
        return {source: target for target, source in nx.maximum_branching(links).edges}

    def _by_wording(self) -> Iterator[Link]:
        for place, step in self._derived.items():
            yield place, step.conclusion, 2.2 + max(step.score, 0) / 4

    def _by_marker(self) -> Iterator[Link]:
        for place, own in enumerate(self._cues.markers):
            if self._cues.is_fronted(place) and (own.because or own.concedes):
                yield place, place + 1, 3.5 if own.because else 0.9
            elif own.because and place:
                yield place, place - 1, 3.5 if self._cues.units[place].lead else 2.5
            if place and self._opposed[place - 1] and not own.moreover:
                if not self._opposed[place]:
                    yield place, place - 1, 2  # a reply
                elif not (own.concedes or own.objects or own.joins):
                    yield place, place - 1, 1.5  # the objection goes on
            if self._concludes(place):
                yield from self._premises_before(place)
        if self._proof:
            yield self._cues.places[-1], self._thesis, 4

    def _concludes(self, place: int) -> bool:
        cues = self._cues
        if self._proof:
            return cues.is_marked_conclusion(place) or place == cues.places[-1]
        return cues.markers[place].therefore

    def _premises_before(self, place: int) -> Iterator[Link]:
        """The units before a "therefore", back to the last one."""
        cues = self._cues
        # Where the wording shows the premises, only the unit just before may be one more.
        shown = not self._proof and any(s.conclusion == place for s in self._derived.values())
        for earlier in range(place - 1, max(place - 1 - (1 if shown else _REACH), -1), -1):
            if earlier == self._thesis or not self._same_voice(earlier, place):
                return
            yield earlier, place, 1.8 + 0.2 * (earlier == place - 1) + self._proof
            same_sentence = cues.units[earlier].sentence == cues.units[place].sentence
            if self._concludes(earlier) or cues.markers[earlier].moreover:
                return
            if same_sentence and not cues.markers[earlier].because:
                return

    def _by_default(self) -> Iterator[Link]:
        """Only in a debate is a unit without any marker taken for one more reason."""
        cues, thesis = self._cues, self._thesis
        idle = cues.places if cues.is_derived(thesis) and not self._proof else cues.asides()
        taking_part = [p for p in cues.places if cues.markers[p].relates or p not in idle]
        entailed = cues.entailment([([place], thesis) for place in taking_part])
        for place, follows in zip(taking_part, entailed, strict=True):
            yield place, thesis, 1 + cues.likeness(place, thesis) / 2 + follows
            if self._proof:
                yield place, cues.places[-1], 1.6
            # Far from the thesis, a unit more often serves a neighbour that is like it.
            distance = min(abs(place - thesis) / 10, 1)
            for earlier in range(max(place - _REACH, 0), place):
                if self._same_voice(earlier, place) and not cues.markers[place].therefore:
                    yield place, earlier, 0.7 * distance + 1.5 * cues.likeness(place, earlier)

    def _premise_sets(self, serves: dict[int, int]) -> dict[int, Hashable]:
        """For each unit, a key that it shares with those that work together with it.

        A unit that goes on with "and" is moved to the step of the one before it.
        """
        sets: dict[int, Hashable] = {}
        for place in sorted(serves):
            own, before, target = self._cues.markers[place], place - 1, serves[place]
            goes_on = own.joins and not (own.moreover or own.therefore or own.because)
            derives = place in self._derived and self._derived[place].conclusion == target
            joins = goes_on and before in serves and self._same_voice(before, place)
            if joins and not derives and not _leads_to(serves[before], place, serves):
                serves[place], sets[place] = serves[before], sets[before]
            elif derives or (self._concludes(target) and place < target and not own.moreover):
                sets[place] = "linked"
            else:
                sets[place] = place
        return sets

    def _same_voice(self, one: int, other: int) -> bool:
        return self._opposed[one] == self._opposed[other]


def _leads_to(unit: int, goal: int, serves: dict[int, int]) -> bool:
    while unit != goal and unit in serves:
        unit = serves[unit]
    return unit == goal
