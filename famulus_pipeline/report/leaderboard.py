"""The leaderboards: built from the current runs, and kept as ``runs/leaderboard.json``."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import cast

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_json, write_json
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.runs.record import RunRecord, run_ids

LEADERBOARD_FILE = "leaderboard.json"


def build_leaderboard(
    runs_dir: Path,
    current: Sequence[RunRecord],
    waiting: Mapping[str, list[str]],
    earlier: Collection[str] = (),
) -> Leaderboard:
    """One board for each kind of gold in the ``current`` runs. It needs no project.

    The reviewed samples and the triad runs are read from ``runs_dir``.
    ``waiting`` says, by classifier, why a partition of it has no current run. ``earlier`` names
    the collections whose benchmark was made by an earlier release and kept, since a model was
    asked on it.
    """
    # Imported here, so that reading a leaderboard loads neither polars nor numpy.
    from famulus_pipeline.report.pools import pools_by_board
    from famulus_pipeline.report.ranking import build_board
    from famulus_pipeline.report.triad_rankings import triad_rankings

    pools = pools_by_board(runs_dir, current)
    return Leaderboard(
        # A board's pairs are let go before those of the next are loaded.
        boards=[build_board(pools.pop(name), earlier) for name in list(pools)],
        triads=list(triad_rankings(runs_dir)),
        waiting={name: list(reasons) for name, reasons in sorted(waiting.items()) if reasons},
    )


def write_leaderboard(runs_dir: Path, leaderboard: Leaderboard) -> Path:
    """Store a leaderboard."""
    write_json(runs_dir / LEADERBOARD_FILE, leaderboard)
    return runs_dir / LEADERBOARD_FILE


def read_leaderboard(runs_dir: Path) -> Leaderboard:
    """The stored leaderboard."""
    if not (runs_dir / LEADERBOARD_FILE).exists():
        raise InputError(
            f"There is no leaderboard in {runs_dir} yet. "
            "Run `famulus-logic bench --classifier lexical`, or `famulus-logic refresh`."
        )
    return cast(Leaderboard, read_json(runs_dir / LEADERBOARD_FILE))


def with_latest_triads(runs_dir: Path) -> Leaderboard:
    """The stored leaderboard, with the triad runs of today: ``triad`` does not rebuild it."""
    # The oracle is never ranked, and ranking others takes libraries that are slow to load.
    if all(read_json(path)["judge"] == "oracle" for path in runs_dir.glob("triads/*.json")):
        return read_leaderboard(runs_dir)
    from famulus_pipeline.report.triad_rankings import triad_rankings

    stored = (runs_dir / LEADERBOARD_FILE).exists()
    leaderboard = read_leaderboard(runs_dir) if stored else Leaderboard(boards=[], waiting={})
    leaderboard["triads"] = list(triad_rankings(runs_dir))
    return leaderboard


def current_runs(leaderboard: Leaderboard, classifier: str | None = None) -> list[str]:
    """The ids of the runs behind a leaderboard, or of one classifier's."""
    return [
        run_id
        for board in leaderboard["boards"]
        for entry in board["entries"]
        if classifier in (None, entry["classifier"])
        for run_id in entry["runs"].values()
    ]


def runs_named(runs_dir: Path, name: str) -> list[RunRecord]:
    """The run with this id, or the current runs of the classifier with this name."""
    from famulus_pipeline.runs.store import load_run

    if name in run_ids(runs_dir):
        return [load_run(runs_dir, name)]
    leaderboard = read_leaderboard(runs_dir)
    if found := current_runs(leaderboard, unicodedata.normalize("NFC", name)):
        return [load_run(runs_dir, run_id) for run_id in found]
    known = {entry["classifier"] for board in leaderboard["boards"] for entry in board["entries"]}
    raise InputError(
        f"{name} is neither the id of a run nor a classifier with a current run. "
        f"Those are: {', '.join(sorted(known)) or 'none'}."
    )
