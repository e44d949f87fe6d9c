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
    NOTED,
    REVIEWED,
    WITHDRAWN,
    Gold,
    Texts,
    Verdict,
    check_gold,
    current_verdicts,
    read_verdicts,
)
from famulus_pipeline.logic.relations import LABELS, gold_of
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.rows import keyword

_UNREVIEWED = ("constructed", "generated", "inconsistent_cells", "assumed", "assumed:same_doc")
#: How the seal of an entry begins whose gold is hidden.
HIDDEN = "blind"


def seal(gold: Gold, texts: Texts, revision: int, *, hidden: bool = False) -> str:
    """The mark of an entry whose pair has had ``revision`` verdicts."""
    mark = _hidden_mark(gold, texts) if hidden else _gold_mark(gold)
    return f"{mark}-{short_id(*texts)[:6]}-{revision}"


def sealed_gold(mark: str, texts: Texts) -> Gold:
    """The gold that an entry was written with. ValueError if these are not its texts."""
    head = mark.partition("-")[0]
    hidden = head.startswith(HIDDEN)
    if (hidden or head in _golds()) and not has_texts(mark, texts):
        raise ValueError(
            "its sentence or probe was changed. Undo that and reject the pair; "
            "`famulus-logic import` adds pairs of your own"
        )
    fitting = (gold for gold in _golds().values() if _hidden_mark(gold, texts) == head)
    if gold := next(fitting, None) if hidden else _golds().get(head):
        return gold
    raise ValueError("its seal was changed. Undo that")


def has_texts(mark: str, texts: Texts) -> bool:
    """Whether an entry was written with exactly these texts."""
    return mark.partition("-")[2].startswith(short_id(*texts)[:6])


def has_gold(mark: str, gold: Gold) -> bool:
    """Whether an entry was written with exactly this gold."""
    return mark.startswith(_gold_mark(gold))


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
    """Of the verdicts and notes in a file, each with its place, those never taken in."""
    typed = [(place, verdict.model_copy()) for place, verdict in typed]
    _refuse_two_verdicts(typed, with_seal=True)
    recorded = read_verdicts(project) if typed else []
    taken = {entry: v.gold for v in recorded if v.gold_status != NOTED for entry in _entries(v)}
    notes, holding = {(v.pair, v.note) for v in recorded}, current_verdicts(recorded)
    new = []
    for place, verdict in typed:
        if (verdict.pair, verdict.note) in notes:
            verdict.note = None
        notes.add((verdict.pair, verdict.note))
        if verdict.gold in map(taken.get, _entries(verdict)[: 1 if verdict.reviewer else 2]):
            verdict.gold_status = NOTED
        if verdict.gold_status != NOTED:
            taken[_entries(verdict)[0]] = verdict.gold
        elif verdict.note:
            verdict.board = None
        else:
            continue
        if last := holding.get(verdict.pair):
            verdict.former_label, verdict.former_status = last.gold
        new.append((place, verdict))
    _refuse_two_verdicts(new, with_seal=False)
    return [verdict for _, verdict in new]


def _entries(verdict: Verdict) -> list[tuple[object, ...]]:
    """What it was typed into: by its reviewer, and, for a call that names none, by its file."""
    entry = verdict.pair, verdict.seal, verdict.origin == "edit"
    return [(*entry, "by", verdict.author), (*entry, "in", verdict.file)]


def _refuse_two_verdicts(typed: Iterable[tuple[str, Verdict]], *, with_seal: bool) -> None:
    first: dict[object, tuple[str, Gold]] = {}
    for place, verdict in typed:
        if verdict.gold_status != NOTED:
            key = verdict.pair, verdict.author, with_seal and verdict.seal
            other, gold = first.setdefault(key, (place, verdict.gold))
            if gold != verdict.gold:
                raise InputError(
                    f"{place}: the same pair has another verdict at {other}. Keep one."
                )


def _hidden_mark(gold: Gold, texts: Texts) -> str:
    """It differs from pair to pair, so that a reader cannot see which pairs have the same gold."""
    return HIDDEN + short_id(*gold, *texts)[:8]


@cache
def _gold_mark(gold: Gold) -> str:
    return short_id(*gold)[:8]


@cache
def _golds() -> dict[str, Gold]:
    labels = [gold_of(some) for size in range(1, 8) for some in combinations(LABELS, size)]
    golds = [(label, status) for label in labels for status in (*_UNREVIEWED, *REVIEWED)]
    return {_gold_mark(gold): gold for gold in golds}
