"""What the scorer works on: items with a gold label, an answer and a group.

Pairs, triads and assertions are all scored as such items.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from famulus_pipeline.logic.relations import labels_in

Array = NDArray[Any]

#: The place of gold that fits no part of a division, and of an answer that is no label.
NOWHERE = -1


@dataclass(frozen=True, eq=False)
class Items:
    """Each array has an entry for each item."""

    labels: Sequence[str]
    classes: Sequence[str]
    """The division of the labels that the gold tells apart, each part joined by ``|``."""
    key: Array
    """Names the item and its gold, so that two runs are seen to share it."""
    group: Array
    gold: Array
    """The labels that are right, as a bit mask; 0 for an item without gold."""
    predicted: Array
    """The answer's place among the labels; a higher number where there is no answer."""

    def __len__(self) -> int:
        return len(self.gold)

    def take(self, rows: Array) -> Self:
        """The items in these rows."""
        names = (field.name for field in fields(self) if field.name not in ("labels", "classes"))
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def shared_with(self, other: "Items") -> Self:
        """The items that ``other`` has too, under the same gold."""
        if np.array_equal(self.key, other.key):
            return self
        return self.take(np.flatnonzero(np.isin(self.key, other.key)))

    def always(self, label: str) -> Self:
        """The same items, each answered with this label."""
        return replace(self, predicted=np.full_like(self.predicted, self.labels.index(label)))

    @cached_property
    def labelled(self) -> Array:
        """Whether there is gold."""
        return np.not_equal(self.gold, 0)

    @cached_property
    def answered(self) -> Array:
        """Whether the answer is a label."""
        return self.predicted < len(self.labels)

    @cached_property
    def right(self) -> Array:
        """Whether the gold accepts the answer."""
        return self.answer_in(self.gold)

    @cached_property
    def in_classes(self) -> tuple[Array, Array]:
        """The class of the gold and of the answer."""
        return self.places(map(labels_in, self.classes))

    @cached_property
    def classed(self) -> Array:
        """Whether the gold fits a class. An item that fits none counts in accuracy only."""
        return np.not_equal(self.in_classes[0], NOWHERE)

    def answer_in(self, labels: Array) -> Array:
        """Whether each item's answer is among its ``labels``."""
        return np.asarray(labels >> self.predicted & 1, bool)

    def places(self, division: Iterable[Iterable[str]]) -> tuple[Array, Array]:
        """For gold and answer, the part of a division of the labels that holds all of it."""
        of_gold = np.full(1 << len(self.labels), NOWHERE, np.int8)
        of_answer = np.full(256, NOWHERE, np.int8)
        for place, part in enumerate(map(tuple, division)):
            of_gold[np.arange(len(of_gold)) & ~mask(part, self.labels) == 0] = place
            of_answer[[self.labels.index(label) for label in part]] = place
        of_gold[0] = NOWHERE
        return of_gold[self.gold], of_answer[self.predicted]

    def decides(self, gold_places: Array) -> bool:
        """Whether the gold is fine enough for the division that gave these places."""
        return not (self.classed & (gold_places == NOWHERE)).any()


def items_of(
    labels: Sequence[Any],
    gold: Sequence[Any],
    answers: Sequence[Any],
    groups: Sequence[str] | None = None,
    keys: Sequence[str] | None = None,
) -> Items:
    """Items with one of at most 20 labels each; any other value is no gold, or no answer.

    Without names for groups and keys, each item stands alone.
    """
    places = {label: place for place, label in enumerate(labels)}
    names, numbers = [str(label) for label in labels], np.arange(len(gold))
    return Items(
        labels=names,
        classes=names,
        key=numbers if keys is None else np.array(keys),
        group=numbers if groups is None else np.array(groups),
        gold=np.array([1 << places[of] if of in places else 0 for of in gold], np.uint32),
        predicted=np.array([places.get(answer, len(labels)) for answer in answers], np.uint8),
    )


def mask(chosen: Iterable[str], labels: Sequence[str]) -> int:
    """Some of the labels as a bit mask."""
    return sum(1 << labels.index(label) for label in set(chosen))
