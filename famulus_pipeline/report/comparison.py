"""Two classifiers, or two runs, on the pairs that they share."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypedDict

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.report.board_tables import headline
from famulus_pipeline.report.leaderboard import runs_named
from famulus_pipeline.report.pools import Pool, pools_by_board
from famulus_pipeline.report.standings import Gold
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.scoring.measures import estimates
from famulus_pipeline.scoring.uncertainty import ALPHA, paired_test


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
    a: Side
    b: Side
    differences: dict[str, dict[str, Any]]
    """For each score, A less B: ``value``, ``interval`` and ``p_value``."""


def compare(runs_dir: Path, a: str, b: str) -> list[Comparison]:
    """A paired test of each score, on every board where both have finished runs."""
    first, second = (pools_by_board(runs_dir, _finished(runs_dir, name)) for name in (a, b))
    boards = [board for board in first if board in second]
    found = [_compare((a, b), first[board][0], second[board][0]) for board in boards]
    if shared := [comparison for comparison in found if comparison["pairs"]]:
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
    notes = [
        _verdict(comparison["differences"]["macro_f1"], names, words),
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


def _compare(names: tuple[str, str], *pools: Pool) -> Comparison:
    a = pools[0].outcomes.shared_with(pools[1].outcomes)
    b = pools[1].outcomes.shared_with(a)
    both_right = int((a.right[a.key.argsort()] & b.right[b.key.argsort()]).sum())
    sides = [
        Side(
            name=name,
            own_gold=pool.own_gold,
            left_out=len(pool.outcomes) - len(shared),
            alone_right=int(shared.right.sum()) - both_right,
            scores={},
        )
        for name, pool, shared in zip(names, pools, (a, b), strict=True)
    ]
    differences = {}
    for (metric, of_a), (_, of_b) in zip(estimates(a), estimates(b), strict=True):
        sides[0]["scores"][metric], sides[1]["scores"][metric] = of_a.value, of_b.value
        differences[metric] = asdict(paired_test(of_a, of_b))
    return Comparison(
        **pools[0].gold, pairs=len(a), a=sides[0], b=sides[1], differences=differences
    )


def _p_value(p: float | None, words: Wording) -> Cell:
    return f"< {words.number(0.001, 3)}" if p is not None and p < 0.001 else Figure(p)


def _verdict(difference: dict[str, Any], names: Sequence[str], words: Wording) -> str:
    if difference["p_value"] is None:
        return words("note_untested")
    if difference["p_value"] >= ALPHA:
        return words("no_difference")
    return words("better", name=names[0] if difference["value"] > 0 else names[1])
