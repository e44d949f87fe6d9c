"""The n + 2 cells that decide whether n premises are minimally sufficient for a conclusion.

A cell gives the truth values of the premises in order, then that of the conclusion.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

Outcome = Literal["minimal", "spare", "insufficient", "opposed", "inconsistent", "undecided"]


class Sufficiency(NamedTuple):
    """What the cells say of a premise set."""

    outcome: Outcome
    spare: tuple[int, ...] = ()
    """The places of the premises that can each be left out."""


@cache
def deciding_cells(premises: int) -> tuple[str, ...]:
    """The cells for: they suffice, they are consistent, and each premise in turn is needed."""
    true = "T" * premises
    without = (f"{true[:place]}F{true[place + 1 :]}F" for place in range(premises))
    return (true + "F", true + "T", *without)


def sufficiency(premises: int, known: Mapping[str, bool]) -> Sufficiency:
    """Read the known cells, each given as ``cell: is impossible``."""
    forced, clashing, *spare = map(known.get, deciding_cells(premises))
    if forced is False:
        return Sufficiency("opposed" if clashing else "insufficient")
    if forced is None or clashing is None:
        return Sufficiency("undecided")
    if clashing:
        return Sufficiency("inconsistent")
    if any(spare):
        return Sufficiency("spare", tuple(place for place, cell in enumerate(spare) if cell))
    return Sufficiency("undecided" if None in spare else "minimal")
