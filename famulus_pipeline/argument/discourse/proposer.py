"""One best graph from markers, position, wording and, if there are models, their scores.

Every possible link from a unit to another gets points, and the graph is the branching with the
most: each unit serves one other at most. The points are set by hand, from what the markers mean.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

import networkx as nx

from famulus_pipeline.argument.discourse.derivations import Derivation, Wording, best_tree
from famulus_pipeline.argument.discourse.markers import markers_of, opposing
from famulus_pipeline.argument.local_models import Similarities
from famulus_pipeline.argument.passage import Passage, Unit
from famulus_pipeline.argument.reconstruction import Proposals
from famulus_pipeline.argument.sections.roles import label
from famulus_pipeline.argument.terms import terms
from famulus_pipeline.corpus.language import languages
from famulus_pipeline.judges.nli import ENTAILMENT, Score, as_premise
from famulus_pipeline.logic.steps import Step

#: From a unit, to a unit, with so many points.
Link = tuple[int, int, float]

#: What the NLI model's entailment adds to the log odds of a derivation, from none to full.
_ENTAILMENT_WEIGHT = 1.3
#: What a "therefore" adds to them.
_MARKER_WEIGHT = 2.5
#: Beside the best tree of derivations, another counts only with this score.
_FURTHER_TREE = 3.0
#: How far before a "therefore" its premises are looked for.
_REACH = 4
#: An unmarked unit is an aside if it shares no word with the others, and its nearest embedding
#: is at most this share as close as is usual in the text.
_ASIDE = 0.65
#: With this probability of entailment, one unit is derived from another whatever their words.
_SURE = 0.9


def read_argument(
    passage: Passage,
    theses: Sequence[str],
    max_premises: int,
    score: Score | None = None,
    similarities: Similarities | None = None,
) -> Proposals:
    """The steps that a passage offers. ``theses`` are those that are declared."""
    units = passage.statements()
    language = passage.language or languages([" ".join(unit.text for unit in units)])[0]
    steps: list[Step] = []
    found = []
    for part in _parts(passage):
        declared = [place for place, unit in enumerate(part) if unit.id in theses]
        proof = any(unit.id in theses for unit in passage.with_role("thesis") if unit in part)
        reader = _Reader(part, language, max_premises, score, similarities)
        thesis = declared[0] if declared else reader.thesis()
        steps += reader.steps(thesis, proof=proof)
        found += [part[thesis].id] * (len(part) > 1)
    return Proposals(steps, theses=theses or found)


def _parts(passage: Passage) -> list[list[Unit]]:
    """The statements, divided at each heading but that of a proof, and before each theorem."""
    parts: list[list[Unit]] = [[]]
    for sentence in passage.sentences:
        kind = label(sentence.text)[0]
        if sentence.role == "thesis" or (kind and kind != "proof"):
            parts.append([])
        if not sentence.dropped:
            parts[-1] += sentence.as_units()
    return [part for part in parts if part]


class _Reader:
    """Units that argue for one thesis, by their places."""

    def __init__(
        self,
        units: Sequence[Unit],
        language: str,
        max_premises: int,
        score: Score | None,
        similarities: Similarities | None,
    ) -> None:
        self._units, self._places, self._largest = units, range(len(units)), max_premises
        self._texts = [unit.reading for unit in units]
        self._markers = [markers_of(unit, language) for unit in units]
        self._wording = Wording([terms(text, language) for text in self._texts])
        self._score = score
        self._cosines = similarities(self._texts) if similarities and len(units) > 1 else None
        self._trees = self._derivations()

    def _entailment(self, steps: Sequence[tuple[Sequence[int], int]]) -> list[float]:
        """How likely each conclusion follows; 0 without a model, or where it has no answer."""
        if not self._score or not steps:
            return [0.0] * len(steps)
        text = self._texts.__getitem__
        rows = self._score([(as_premise(map(text, p)), as_premise([text(c)])) for p, c in steps])
        return [row[ENTAILMENT] if row[ENTAILMENT] >= 0 else 0.0 for row in rows]

    def _derivations(self) -> list[list[Derivation]]:
        marked = [self._is_marked_conclusion(place) for place in self._places]
        # An author who marks some conclusions is likely to mark the others.
        unmarked = -_MARKER_WEIGHT * min(sum(marked) / 2, 1)
        found = [
            each
            for place, is_marked in enumerate(marked)
            for each in self._wording.candidates(
                place, self._largest, _MARKER_WEIGHT if is_marked else unmarked
            )
        ]
        if self._score:
            entailed = self._entailment([each[:2] for each in found])
            found = [
                each._replace(score=each.score + _ENTAILMENT_WEIGHT * (likely - 0.75))
                for each, likely in zip(found, entailed, strict=True)
            ]
            found += self._paraphrases()
        trees: list[list[Derivation]] = []
        while (tree := best_tree(found)) and (not trees or _total(tree) > _FURTHER_TREE):
            trees.append(tree)
            taken = {place for step in tree for place in (*step.premises, step.conclusion)}
            found = [each for each in found if taken.isdisjoint((*each.premises, each.conclusion))]
        return trees

    def _paraphrases(self) -> Iterator[Derivation]:
        """The units that the model finds to follow from the earlier one that is most like them."""
        steps = [
            ((max(range(place), key=lambda earlier: self._likeness(earlier, place)),), place)
            for place in self._places[1:]
        ]
        for step, likely in zip(steps, self._entailment(steps), strict=True):
            if likely > _SURE:
                yield Derivation(*step, 0.01)

    def _likeness(self, one: int, other: int) -> float:
        words = self._wording.likeness(one, other)
        return (words + self._cosines[one][other]) / 2 if self._cosines else words

    def _is_fronted(self, place: int) -> bool:
        """Whether it opens a sentence that the next unit goes on with."""
        if place + 1 not in self._places:
            return False
        unit, following = self._units[place : place + 2]
        if unit.context:
            return unit.id.endswith("a") and unit.sentence == following.sentence
        return unit.text.endswith(",") and not unit.text[0].islower()

    def _is_marked_conclusion(self, place: int) -> bool:
        after_reason = place and self._markers[place - 1].because and self._is_fronted(place - 1)
        return bool(self._markers[place].therefore or after_reason)

    def thesis(self) -> int:
        """The unit that looks most like the point of the text."""
        points = [self._thesis_points(place) for place in self._places]
        for tree in self._trees[:1]:
            # A later "therefore" draws on what the tree has reached.
            later = [p for p in self._places[tree[0].conclusion :] if self._markers[p].therefore]
            points[max(later, default=tree[0].conclusion)] += 1.5 + len(tree) + _total(tree) / 2
        return max(self._places, key=points.__getitem__)

    def _thesis_points(self, place: int) -> float:
        own, later = self._markers[place], self._markers[place + 1 :]
        first, last = place == 0, not later
        points = 1.5 * first + 0.5 * last + 1.5 * own.urges + 2 * own.asserts
        points += (
            own.therefore * (1 if any(each.therefore for each in later) else 2.5) * (not first)
        )
        points -= 3 * (own.concedes or own.objects) * (not (first and own.urges))
        points -= 3 * own.because + 2 * own.moreover + 1.5 * own.joins + own.but
        points -= 3 * self._units[place].text.endswith("?")
        if later and not own.but:
            points += 0.7 * (later[0].because and not self._is_fronted(place + 1))
            points += 0.7 * (later[0].concedes or later[0].objects) - 1.2 * later[0].but
        others = [self._likeness(place, other) for other in self._places if other != place]
        return points + 4 * sum(others) / max(len(others), 1)

    def steps(self, thesis: int, *, proof: bool) -> list[Step]:
        """The best graph that leads to this thesis."""
        derived = {p: step for tree in self._trees for step in tree for p in step.premises}
        # Where a proof says "but", it brings its next premise. Only an objection is an opponent.
        calm = proof or self._is_derived(thesis)
        leaning = [
            -99 if place == thesis else -3.0 * (calm and not own.objects) - 2 * (place in derived)
            for place, own in enumerate(self._markers)
        ]
        opposed = opposing(self._markers, leaning)
        links = nx.DiGraph()
        for source, target, points in self._links(thesis, opposed, derived, proof=proof):
            if source not in (thesis, target):
                known = links.get_edge_data(target, source, {"weight": 0})["weight"]
                links.add_edge(target, source, weight=max(known, points) + min(known, points) / 4)
        serves = {source: target for target, source in nx.maximum_branching(links).edges}
        return list(self._grouped(serves, opposed, derived))

    def _links(
        self, thesis: int, opposed: list[bool], derived: dict[int, Derivation], *, proof: bool
    ) -> Iterator[Link]:
        yield from (
            (p, step.conclusion, 2.2 + max(step.score, 0) / 4) for p, step in derived.items()
        )
        is_derived = self._is_derived(thesis)
        entailed = self._entailment(
            [([place], thesis) for place in self._places] * (not is_derived)
        )
        for place, own in enumerate(self._markers):
            yield from self._links_by_marker(place, thesis, opposed)
            marked = any(own[:-2])
            if marked or not (is_derived or self._is_aside(place)):
                follows = entailed[place] if entailed else 0
                yield place, thesis, 1 + self._likeness(place, thesis) / 2 + follows
                # Far from the thesis, a unit more often serves a neighbour that is like it.
                distant = min(abs(place - thesis) / 10, 1)
                for earlier in range(max(place - _REACH, 0), place):
                    if opposed[earlier] == opposed[place] and not own.therefore:
                        yield place, earlier, 0.7 * distant + 1.5 * self._likeness(place, earlier)
        if proof and (last := self._places[-1]) != thesis:
            yield last, thesis, 4
            # What no "therefore" has taken up serves the end of the proof.
            yield from ((place, last, 1.6) for place in self._places)

    def _is_derived(self, thesis: int) -> bool:
        """Whether the text derives its thesis, and does not debate it.

        Only in a debate is a sentence without any marker taken for one more reason.
        """
        debated = fmean(m.concedes or m.objects or m.but or m.moreover for m in self._markers)
        return debated < 0.15 and any(tree[0].conclusion == thesis for tree in self._trees)

    def _is_aside(self, place: int) -> bool:
        others = [other for other in self._places if other != place]
        if not self._cosines or any(self._wording.likeness(place, other) for other in others):
            return False
        nearest = [max([*row[:n], *row[n + 1 :]]) for n, row in enumerate(self._cosines)]
        return nearest[place] < _ASIDE * median(nearest)

    def _links_by_marker(self, place: int, thesis: int, opposed: list[bool]) -> Iterator[Link]:
        own, before = self._markers[place], place - 1
        if self._is_fronted(place) and (own.because or own.concedes):
            yield place, place + 1, 3 if own.because else 0.9
        elif own.because and place:
            yield place, before, 2.5
        if place and opposed[before] and not own.moreover:
            if not opposed[place]:
                yield place, before, 2  # a reply
            elif not (own.concedes or own.objects or own.joins):
                yield place, before, 1.5  # the objection goes on
        if own.therefore:
            # Where the wording shows the premises, only the unit just before may be one more.
            shown = any(step.conclusion == place for tree in self._trees for step in tree)
            for earlier in range(before, max(before - (1 if shown else _REACH), -1), -1):
                if earlier == thesis or opposed[earlier] != opposed[place]:
                    break
                yield earlier, place, 2.0 if earlier == before else 1.8
                if self._markers[earlier].therefore or self._markers[earlier].moreover:
                    break
                if self._units[earlier].sentence == self._units[place].sentence:
                    break

    def _grouped(
        self, serves: dict[int, int], opposed: list[bool], derived: dict[int, Derivation]
    ) -> Iterator[Step]:
        """The links as steps. Premises are linked by their wording or by a marker."""
        sets: dict[int, object] = {}
        for place in sorted(serves):
            own, before = self._markers[place], place - 1
            same_voice = before in serves and opposed[before] == opposed[place]
            if place in derived and derived[place].conclusion == serves[place]:
                sets[place] = derived[place]
            elif same_voice and own.joins and not (own.moreover or own.therefore or own.because):
                if not self._depends_on(serves[before], place, serves):
                    serves[place], sets[place] = serves[before], sets[before]
            elif self._markers[serves[place]].therefore and place < serves[place]:
                sets[place] = place if own.moreover else "therefore"
            sets.setdefault(place, place)
        together: dict[tuple[int, bool, object], list[str]] = {}
        for place, key in sets.items():
            attacks = opposed[place] != opposed[serves[place]]
            together.setdefault((serves[place], attacks, key), []).append(self._units[place].id)
        for (target, attacks, _), ids in together.items():
            for start in range(0, len(ids), self._largest):
                premises = tuple(ids[start : start + self._largest])
                yield Step(
                    premises, self._units[target].id, kind="attack" if attacks else "support"
                )

    @staticmethod
    def _depends_on(unit: int, other: int, serves: dict[int, int]) -> bool:
        while unit != other and unit in serves:
            unit = serves[unit]
        return unit == other


def _total(tree: Sequence[Derivation]) -> float:
    return sum(step.score for step in tree)
