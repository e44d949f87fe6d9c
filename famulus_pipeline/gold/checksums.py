"""Seals: how a file that is typed into shows by itself what was typed, and over what.

A seal holds an entry's gold as it was written, a hash of its texts, and the number of verdicts
that the pair had then. No clock and no copy of the file is needed, so an editor may save an old
buffer over a newer file without undoing or repeating anything.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import combinations

from famulus_pipeline.gold.verdicts import (
    REVIEWED,
    WITHDRAWN,
    Gold,
    Texts,
    Verdict,
    check_gold,
    read_verdicts,
    standing,
)
from famulus_pipeline.logic.relations import LABELS, gold_of
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.rows import keyword

_UNREVIEWED = ("constructed", "generated", "inconsistent_cells", "assumed", "assumed:same_doc")


def seal(gold: Gold, texts: Texts, revision: int) -> str:
    """The mark of an entry whose pair has had ``revision`` verdicts."""
    return f"{_gold_mark(gold)}-{short_id(*texts)[:6]}-{revision}"


def sealed_gold(mark: str, texts: Texts) -> Gold:
    """The gold that an entry was written with. ValueError if these are not its texts."""
    gold, _, rest = mark.partition("-")
    if gold not in _golds():
        raise ValueError("its seal was changed. Undo that")
    if not rest.startswith(short_id(*texts)[:6]):
        raise ValueError(
            "its sentence or probe was changed. Undo that and reject the pair; "
            "`famulus-logic import` adds pairs of your own"
        )
    return _golds()[gold]


def typed_gold(typed: Gold, written: Gold, unreviewed: Gold) -> Gold | None:
    """The verdict meant by typing over the ``written`` gold; None if only the spelling differs."""
    label, status = check_gold(typed[0]), keyword(typed[1])
    if (label, status) == written:
        return None
    if status == WITHDRAWN or (status == unreviewed[1] and label == unreviewed[0]):
        return unreviewed[0], WITHDRAWN
    if status in REVIEWED:
        return label, "human" if status == "verified" and label != unreviewed[0] else status
    if status == unreviewed[1]:
        return (unreviewed[0], WITHDRAWN) if label == written[0] else (label, "human")
    raise ValueError(f"gold_status {typed[1]!r} is not one of {', '.join(REVIEWED)}")


@contextmanager
def faults_at(place: str) -> Iterator[None]:
    """Turn a ValueError about an entry into a message that says where it stands."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error


def not_yet_recorded(project: Project, typed: Iterable[tuple[str, Verdict]]) -> list[Verdict]:
    """Of the verdicts in a file, each with its place, those that were never taken in."""
    distinct: dict[Texts, Verdict] = {}
    for place, verdict in typed:
        if _says(distinct.setdefault(verdict.pair, verdict))[:2] != _says(verdict)[:2]:
            raise InputError(f"{place}: the same pair has another verdict above. Keep one.")
    recorded = read_verdicts(project) if distinct else []
    taken = {(verdict.origin, verdict.pair, verdict.seal): _says(verdict) for verdict in recorded}
    holding, new = standing(recorded), []
    for pair, verdict in distinct.items():
        if taken.get((verdict.origin, pair, verdict.seal)) == _says(verdict):
            continue
        if last := holding.get(pair):
            verdict.former_label, verdict.former_status = last.label, last.gold_status
        new.append(verdict)
    return new


def _says(verdict: Verdict) -> tuple[str, str, str | None]:
    return verdict.label, verdict.gold_status, verdict.note


@cache
def _gold_mark(gold: Gold) -> str:
    return short_id(*gold)[:8]


@cache
def _golds() -> dict[str, Gold]:
    labels = [gold_of(some) for size in range(1, 8) for some in combinations(LABELS, size)]
    golds = [(label, status) for label in labels for status in (*_UNREVIEWED, *REVIEWED)]
    return {_gold_mark(gold): gold for gold in golds}
