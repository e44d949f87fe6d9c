"""The words that show how a unit stands to its neighbours, and whose voice speaks in it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from famulus_pipeline.argument.passage import Unit
from famulus_pipeline.words.lists import word_lists

#: A marker further into a unit than so many words belongs to one of its inner clauses.
_OPENING_WORDS = 14


class Markers(NamedTuple):
    """Each field is a pattern in ``words/inference``, and says whether the unit has it."""

    therefore: bool = False
    because: bool = False
    moreover: bool = False
    joins: bool = False
    """It goes on with "and", or brings a minor premise with "now"."""
    concedes: bool = False
    objects: bool = False
    but: bool = False
    urges: bool = False
    """It says what should be done, or what is right."""
    asserts: bool = False
    """The author says that this is their view."""

    @property
    def relates(self) -> bool:
        """Whether any marker ties the unit to another."""
        return any(self._replace(urges=False, asserts=False))


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    lists = word_lists("inference").get(language, {})
    return {
        name: re.compile(rf"\b(?:{lists[name]})(?!\w)", re.IGNORECASE)
        for name in Markers._fields
        if name in lists
    }


def markers_of(unit: Unit, language: str) -> Markers:
    """The markers of a unit; none in a language that has no lists."""
    whole = re.sub(r"^\W+", "", unit.with_lead)
    opening = " ".join(whole.split()[:_OPENING_WORDS])
    found = {
        name: bool(pattern.search(whole if name == "urges" else opening))
        for name, pattern in _patterns(language).items()
    }
    return Markers(**found | ({"therefore": True} if unit.text.startswith("∴") else {}))


def opposing(markers: Sequence[Markers], leaning: Sequence[float]) -> list[bool]:
    """For each unit, whether the author's opponent speaks in it.

    "But" changes the voice and "and" keeps it, so the voices are chosen together, by Viterbi's
    algorithm. ``leaning`` is what else speaks for the opponent's voice in each unit.
    """
    paths: dict[bool, tuple[float, list[bool]]] = {False: (0, [])}
    for own, lean in zip(markers, leaning, strict=True):
        alone = lean - 1 + 3.5 * (own.concedes or own.objects) - 0.6 * own.but - 0.7 * own.urges
        if own.but and not (own.moreover or own.concedes):
            change = 2.0
        elif own.concedes or own.objects:
            change = 0.0
        else:
            change = -2.5 if own.because or own.joins else -1.0 if own.therefore else -0.3
        paths = {
            voice: max(
                (score + alone * voice + change * (bool(path) and voice != last), [*path, voice])
                for last, (score, path) in paths.items()
            )
            for voice in (False, True)
        }
    return max(paths.values())[1]
