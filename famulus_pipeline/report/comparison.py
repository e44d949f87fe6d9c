"""Two classifiers, or two runs, on the pairs that they share."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.report.board_tables import headline
from famulus_pipeline.report.leaderboard import runs_named
from famulus_pipeline.report.pools import pools_by_board
from famulus_pipeline.report.standings import Gold
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.triad_rankings import triad_sets
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.scoring.contest import Contestant
from famulus_pipeline.scoring.correction import CORRECTED, corrected_tests
from famulus_pipeline.scoring.measures import estimates
from famulus_pipeline.scoring.uncertainty import ALPHA, Difference, paired_test


class Side(TypedDict):
    """One of the two."""

    name: str
    own_gold: bool
    left_out: int
    """Its pairs that the other lacks, or has under other gold."""
    alone_right: int
    scores: dict[str, float | None]


class Comparison(Gold):
    """The two on one board."""

    pairs: int
    corrected: bool
    """Whether ``macro_f1_corrected`` decides, as it then does on the leaderboard."""
    a: Side
    b: Side
    differences: dict[str, dict[str, Any]]
    """For each score, A less B: ``value``, ``interval`` and ``p_value``."""


def compare(runs_dir: Path, a: str, b: str) -> list[Comparison]:
    """A paired test of each score, on every board and set of triads where both have runs.

    Parameters
    ----------
    runs_dir
        A project's ``runs`` folder.
    a, b
        Each the name of a classifier or of a judge of triads, or the id of a run.

    Returns
    -------
    list of Comparison
        One for each board, and then one for each set of triads.

    Examples
    --------
    >>> compare(Path("runs"), "fast", "lexical")[0]["differences"]["macro_f1"]  # doctest: +SKIP
    """
    on_triads = [
        _compare(Gold(board=f"triads:{of.name}", classes=[], credit={}), of.judges[a], of.judges[b])
        for of in triad_sets(runs_dir)
        if a in of.judges and b in of.judges
    ]
    try:
        first, second = (pools_by_board(runs_dir, _finished(runs_dir, name)) for name in (a, b))
    except InputError:
        if on_triads:
            return on_triads
        raise
    found = [
        _compare(one.gold, replace(one.contestant, name=a), replace(other.contestant, name=b))
        for board, (one,) in first.items()
        for other in second.get(board, [])
    ]
    if shared := [comparison for comparison in found + on_triads if comparison["pairs"]]:
        return shared
    raise InputError(f"{a} and {b} share no pairs. Run both on the same collection.")


def comparison_table(comparison: Comparison, words: Wording) -> Table:
    """The headline scores side by side, with the verdict on macro F1 as the first note."""
    sides = (comparison["a"], comparison["b"])
    names = [words("own_gold", name=s["name"]) if s["own_gold"] else s["name"] for s in sides]
    rows: list[list[Cell]] = [
        [
            words(metric),
            *(Figure(side["scores"][metric]) for side in sides),
            Figure(difference["value"], difference["interval"]),
            _p_value(difference["p_value"], words),
        ]
        for metric in headline([side["scores"] for side in sides])
        if (difference := comparison["differences"][metric])["value"] is not None
    ]
    deciding = "macro_f1_corrected" if comparison["corrected"] else "macro_f1"
    notes = [
        _verdict(comparison["differences"][deciding], names, words),
        words("alone_right", a=sides[0]["alone_right"], b=sides[1]["alone_right"]),
    ]
    notes += [
        words("left_out", name=side["name"], count=side["left_out"])
        for side in sides
        if side["left_out"]
    ]
    if any(side["own_gold"] for side in sides):
        notes.append(words("note_own_gold"))
    header = [words("metric"), *names, words("difference"), words("p_value")]
    title = words("shared_pairs", pairs=comparison["pairs"])
    return Table("comparison", title, header, rows, words, notes)


def _finished(runs_dir: Path, name: str) -> list[RunRecord]:
    if finished := [record for record in runs_named(runs_dir, name) if record.finished]:
        return finished
    raise InputError(f"{name} is unfinished. Run its `famulus-logic bench` call again first.")


def _compare(gold: Gold, first: Contestant, second: Contestant) -> Comparison:
    a = first.on_items_of(second)
    b = second.on_items_of(a)
    right = [one.items.right[one.items.key.argsort()] for one in (a, b)]
    sides = [
        Side(
            name=whole.name,
            own_gold=whole.own_gold,
            left_out=len(whole.items) - len(own),
            alone_right=int((own & ~other).sum()),
            scores=dict.fromkeys(CORRECTED),
        )
        for whole, own, other in zip((first, second), right, right[::-1], strict=True)
    ]
    tests = dict.fromkeys(CORRECTED, Difference(None))
    if a.reviewed and b.reviewed:
        tests = corrected_tests(a.reviewed, b.reviewed)
        for side, reviewed in zip(sides, (a.reviewed, b.reviewed), strict=True):
            side["scores"] = {name: of.value for name, of in reviewed.estimates.items()}
    for (metric, of_a), (_, of_b) in zip(estimates(a.items), estimates(b.items), strict=True):
        sides[0]["scores"][metric], sides[1]["scores"][metric] = of_a.value, of_b.value
        tests[metric] = paired_test(of_a, of_b)
    return Comparison(
        **gold,
        pairs=len(a.items),
        corrected=a.reviewed is not None,
        a=sides[0],
        b=sides[1],
        differences={metric: asdict(test) for metric, test in tests.items()},
    )


def _p_value(p: float | None, words: Wording) -> Cell:
    return f"< {words.number(0.001, 3)}" if p is not None and p < 0.001 else Figure(p)


def _verdict(difference: dict[str, Any], names: Sequence[str], words: Wording) -> str:
    if difference["p_value"] is None:
        return words("note_untested")
    if difference["p_value"] >= ALPHA:
        return words("no_difference")
    return words("better", name=names[0] if difference["value"] > 0 else names[1])
