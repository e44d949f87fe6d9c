"""One run, or one classifier's runs, in full."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import orjson
from rich.console import Console

from famulus_pipeline.report.board_tables import (
    SLICES,
    effort_table,
    filled,
    review_table,
    scores_table,
    shown_name,
    slice_table,
    why_apart,
)
from famulus_pipeline.report.matrix_table import class_table, matrix_tables, numbered
from famulus_pipeline.report.pools import Pool
from famulus_pipeline.report.standings import Entry, Gold, Leaderboard
from famulus_pipeline.report.table import Cell, Table
from famulus_pipeline.report.terminal import fits, print_heading, print_tables
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.runs.record import RunRecord

_OF_GOLD = ("board", "classes", "credit", "earlier")
_SETUP = ("created_at", "parent", "version", "model", "mode", "decision", "benchmark_sha256")
_SETUP_TABLES = ("properties", "task", "environment", "usage")


def run_entry(runs_dir: Path, record: RunRecord) -> tuple[Gold, Entry]:
    """A single run, current or not, as if it were all that its classifier has."""
    pool = Pool(runs_dir, [record])
    return pool.gold, pool.entry(pool.collections, ranked=False)


def classifier_entries(leaderboard: Leaderboard, classifier: str) -> list[tuple[Gold, Entry]]:
    """A classifier's pooled runs on each board."""
    return [
        (cast(Gold, {key: of for key, of in board.items() if key in _OF_GOLD}), entry)
        for board in leaderboard["boards"]
        for entry in board["entries"]
        if entry["classifier"] == classifier
    ]


def print_details(
    entries: Sequence[tuple[Gold, Entry]], record: RunRecord | None, console: Console
) -> None:
    """Print each board's entry, and for a single run how it was made."""
    words = Wording()
    for gold, entry in entries:
        title = f"{shown_name(entry, words)}. {words.board_title(gold['board'])}"
        if entry["standing"] == "unfinished":
            title += f" ({why_apart(entry, words)})"
        print_heading(title, words.board_note(gold), console)
        metrics = entry["metrics"]
        tables = [
            *(
                of if fits(of, console.width) else numbered(of)
                for of in matrix_tables(metrics, words)
            ),
            class_table(metrics, words),
            scores_table([entry], words),
            review_table([entry], words),
            *(slice_table([entry], facet, words) for facet in SLICES),
            effort_table([entry], words),
            _runs_table(entry, words),
        ]
        print_tables(filled(tables), console)
    if record:
        print_tables([_setup_table(record, words)], console)


def _runs_table(entry: Entry, words: Wording) -> Table:
    rows: list[list[Cell]] = [list(run) for run in entry["runs"].items()]
    return Table("runs", words("runs"), [words("collection"), words("run_id")], rows, words)


def _setup_table(record: RunRecord, words: Wording) -> Table:
    facts: dict[str, Any] = {name: getattr(record, name) for name in _SETUP}
    for name in _SETUP_TABLES:
        facts |= {f"{name}.{key}": value for key, value in getattr(record, name).items()}
    rows: list[list[Cell]] = [
        [name, value if isinstance(value, str) else orjson.dumps(value).decode()]
        for name, value in facts.items()
        if value is not None
    ]
    return Table("setup", words("setup"), [words("field"), words("value")], rows, words)
