"""All that hints at the structure of a text: markers, wording, embeddings and entailment."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from famulus_pipeline.argument.discourse.derivations import Derivation, Wording, best_tree, total
from famulus_pipeline.argument.discourse.markers import markers_of
from famulus_pipeline.argument.local_models import LocalModels
from famulus_pipeline.argument.passage import Unit
from famulus_pipeline.argument.terms import terms
from famulus_pipeline.judges.nli import ENTAILMENT, as_premise

#: What a "therefore" adds to the log odds of a derivation.
_MARKER_WEIGHT = 2.5
#: What entailment adds to them, from none to full, and how much of it the usual candidate has.
_ENTAILMENT_WEIGHT, _USUAL_ENTAILMENT = 1.3, 0.75
#: With this probability of entailment, one unit is derived from another whatever their words.
_SURE = 0.9
#: Beside the best tree of derivations, another counts only with this score.
_FURTHER_TREE = 3.0
#: A text is a debate if this share of its units concede, object, reply or add a reason.
_DEBATE = 0.15
#: An aside shares no word with the others, and its nearest embedding is at most this share as
#: close as is usual in the text.
_ASIDE = 0.65


class Cues:
    """The cues of units that argue for one thesis. Units are named by their places."""

    def __init__(
        self, units: Sequence[Unit], language: str, max_premises: int, models: LocalModels
    ) -> None:
        self.units, self.places = units, range(len(units))
        self.markers = [markers_of(unit, language) for unit in units]
        self._texts, self._score = [unit.reading for unit in units], models.score
        self._wording = Wording([terms(text, language) for text in self._texts])
        self._cosines = models.similarities(self._texts) if models.similarities else None
        #: The derivations, the best tree first.
        self.trees = _trees(self._candidates(max_premises))

    def likeness(self, one: int, other: int) -> float:
        """From 0 to 1, by their words and, if there are any, their embeddings."""
        words = self._wording.likeness(one, other)
        return (words + self._cosines[one][other]) / 2 if self._cosines else words

    def entailment(self, steps: Sequence[tuple[Sequence[int], int]]) -> list[float]:
        """How likely each conclusion follows; 0 without a model, or where it has no answer."""
        if not self._score or not steps:
            return [0.0] * len(steps)
        text = self._texts.__getitem__
        rows = self._score([(as_premise(map(text, p)), as_premise([text(c)])) for p, c in steps])
        return [row[ENTAILMENT] if row[ENTAILMENT] >= 0 else 0.0 for row in rows]

    def is_fronted(self, place: int) -> bool:
        """Whether it opens a sentence that the next unit goes on with."""
        if place + 1 not in self.places:
            return False
        unit, following = self.units[place : place + 2]
        if unit.context:
            return unit.id == f"{following.sentence}a"
        return unit.text.endswith(",") and not unit.text[0].islower()

    def is_marked_conclusion(self, place: int) -> bool:
        """Whether it says "therefore", or follows a "since" in its sentence."""
        after_reason = place > 0 and self.markers[place - 1].because and self.is_fronted(place - 1)
        return self.markers[place].therefore or after_reason

    def is_derived(self, thesis: int) -> bool:
        """Whether the text derives this thesis by its wording, and does not debate it."""
        debating = fmean(m.concedes or m.objects or m.but or m.moreover for m in self.markers)
        return debating < _DEBATE and any(tree[0].conclusion == thesis for tree in self.trees)

    def asides(self) -> set[int]:
        """The units that are far from all others, in their words and in their meaning."""
        if not self._cosines or len(self.units) < 3:
            return set()
        nearest = [max([*row[:n], *row[n + 1 :]]) for n, row in enumerate(self._cosines)]
        return {
            place
            for place in self.places
            if nearest[place] < _ASIDE * median(nearest)
            and not any(self._wording.likeness(place, p) for p in self.places if p != place)
        }

    def _candidates(self, max_premises: int) -> list[Derivation]:
        marked = list(map(self.is_marked_conclusion, self.places))
        # An author who marks some conclusions is likely to mark the others.
        priors = {True: _MARKER_WEIGHT, False: -_MARKER_WEIGHT * min(sum(marked) / 2, 1)}
        found = [
            each
            for place in self.places
            for each in self._wording.candidates(place, max_premises, priors[marked[place]])
        ]
        if not self._score:
            return found
        graded = (
            each._replace(score=each.score + _ENTAILMENT_WEIGHT * (likely - _USUAL_ENTAILMENT))
            for each, likely in zip(found, self.entailment([e[:2] for e in found]), strict=True)
        )
        return [*graded, *self._paraphrases()]

    def _paraphrases(self) -> Iterator[Derivation]:
        """The units that the model finds to follow from the earlier one that is most like them."""
        steps = [
            ((max(range(place), key=lambda earlier: self.likeness(earlier, place)),), place)
            for place in self.places[1:]
        ]
        for step, likely in zip(steps, self.entailment(steps), strict=True):
            if likely > _SURE:
                yield Derivation(*step, 0.01)  # Any step that the wording shows goes first.


def _trees(candidates: list[Derivation]) -> list[list[Derivation]]:
    trees: list[list[Derivation]] = []
    while (tree := best_tree(candidates)) and (not trees or total(tree) > _FURTHER_TREE):
        trees.append(tree)
        taken = {place for step in tree for place in (*step.premises, step.conclusion)}
        candidates = [c for c in candidates if taken.isdisjoint((*c.premises, c.conclusion))]
    return trees
