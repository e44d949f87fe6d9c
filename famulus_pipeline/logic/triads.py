"""How premises A and B bear on a conclusion C: 17 labels, derived from eight cells.

A cell is named by its truth values in order: ``TTF`` is "A true, B true, C false". A *row* is
a combination of the premises, and a *condition* is a row in which ``-`` leaves a premise open.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

ROWS = ("TT", "TF", "FT", "FF")
TRIAD_CELLS = tuple(row + value for row in ROWS for value in "TF")
_CONDITIONS = ("--", "T-", "-T", "F-", "-F", *ROWS)

#: All 256 sets of impossible cells, the small ones first.
PATTERNS = tuple(frozenset(cells) for size in range(9) for cells in combinations(TRIAD_CELLS, size))


@dataclass(frozen=True)
class Implicants:
    """The minimal conditions on the premises that force C, and those that force not-C."""

    of_c: tuple[str, ...]
    of_not_c: tuple[str, ...]


def prime_implicants(impossible: Iterable[str]) -> Implicants:
    """The prime implicants of a pattern, with its impossible rows as don't-cares."""
    pattern = frozenset(impossible)
    return Implicants(_minimal(_forcing(pattern, "T")), _minimal(_forcing(pattern, "F")))


def triad_label(impossible: Iterable[str]) -> str:
    """The label of the pattern with exactly these impossible cells."""
    return _label(frozenset(impossible))


def triad_labels_fitting(known: Mapping[str, bool]) -> set[str]:
    """The labels that agree with the known cells, each given as ``cell: is impossible``."""
    return {
        _label(pattern)
        for pattern in PATTERNS
        if all((cell in pattern) == impossible for cell, impossible in known.items())
    }


@cache
def _label(pattern: frozenset[str]) -> str:
    if {"TTT", "TTF"} <= pattern:
        return "inconsistent_premises"
    pro, contra = _forcing(pattern, "T"), _forcing(pattern, "F")
    if "--" in pro | contra:
        return "trivial_conclusion"
    if "TT" in pro:
        a_restates, b_restates = "T-" in pro and "F-" in contra, "-T" in pro and "-F" in contra
        if a_restates != b_restates:
            return "restates_a" if a_restates else "restates_b"
        return _by_premise("T", pro, "convergent", "suffices") or "linked"
    if "TT" in contra:
        return _by_premise("T", contra, "convergent_against", "against") or "linked_against"
    necessary = _by_premise("F", contra, "both_necessary", "necessary")
    return necessary or ("indirect" if pro or contra else "irrelevant")


def _by_premise(value: str, forcing: set[str], both: str, one: str) -> str | None:
    """The label that says which premises force the result alone, when they have this value."""
    a, b = f"{value}-" in forcing, f"-{value}" in forcing
    if a and b:
        return both
    return f"{'a' if a else 'b'}_{one}" if a or b else None


def _forcing(pattern: frozenset[str], value: str) -> set[str]:
    """The conditions that some possible row meets, and under which C must have this value."""
    other = "F" if value == "T" else "T"
    possible = [row for row in ROWS if not {row + "T", row + "F"} <= pattern]
    return {
        condition
        for condition in _CONDITIONS
        if (rows := [row for row in possible if _meets(row, condition)])
        and all(row + other in pattern for row in rows)
    }


def _meets(narrow: str, wide: str) -> bool:
    return all(asked in ("-", value) for value, asked in zip(narrow, wide, strict=True))


def _minimal(conditions: set[str]) -> tuple[str, ...]:
    return tuple(
        condition
        for condition in _CONDITIONS
        if condition in conditions
        and not any(_meets(condition, wider) for wider in conditions - {condition})
    )
