"""Computing a frozen result's tables again, from nothing but its archive."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from famulus_pipeline.frozen.archive import unpack
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Settings
from famulus_pipeline.report.leaderboard import (
    build_leaderboard,
    read_leaderboard,
    write_leaderboard,
)
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline.runs.store import load_run

#: Raise it when intervals or ranks come to be computed in another way. Release 0.1.0 had none.
SCORER = 2
#: What a later scorer may give otherwise for the same predictions.
_OF_THE_SCORER = ("intervals", "effective_groups")


@contextmanager
def load_frozen(archive: Path, tell: Callable[[str], None] = lambda _: None) -> Iterator[Project]:
    """A temporary project with the archive's runs, and a leaderboard computed from them anew.

    A failed checksum is an error at once. Tables that differ from the frozen ones are an error
    at the end, so that they can be looked at. An archive of an earlier scorer keeps its own
    leaderboard, the one that was cited, if its scores come out again; ``tell`` is told so.
    """
    with TemporaryDirectory() as folder:
        project = Project(Path(folder), Settings(), {})
        files = unpack(archive, project.home)
        facts, frozen = read_json(project.home / "frozen.json"), read_leaderboard(project.runs)
        records = [load_run(project.runs, run_id) for run_id in run_ids(project.runs)]
        for record in records:
            if f"runs/{record.predictions}" not in files:
                raise FamulusError(f"{archive} lacks the predictions of run {record.run_id}.")
        earlier = {name for board in frozen["boards"] for name in board.get("earlier", [])}
        rebuilt = build_leaderboard(project.runs, records, frozen["waiting"], earlier)
        write_leaderboard(project.runs, rebuilt)
        now = read_leaderboard(project.runs)
        if facts.get("scorer") == SCORER:
            same = _agree(frozen, now)
        elif same := _agree(_scores(frozen), _scores(now)):
            write_leaderboard(project.runs, frozen)
            tell(
                "The scores were computed again. The intervals and ranks are those of "
                f"famulus-logic {facts['famulus_logic']}, whose method differs from today's."
            )
        yield project
    if not same:
        raise FamulusError(
            f"These tables differ from those in {archive}. "
            f"Open it with famulus-logic {facts['famulus_logic']}, which froze it."
        )


def _scores(leaderboard: Leaderboard) -> dict[tuple[object, ...], Any]:
    """Every score and count, by what it is of, without intervals and in no order."""
    scores: dict[tuple[object, ...], Any] = {}
    for board in leaderboard["boards"]:
        for entry in board["entries"]:
            scores[board["board"], entry["classifier"]] = entry["metrics"], entry["before_review"]
        for ranking in board["rankings"]:
            for row in ranking["rows"]:
                pairs = ranking["collections"], ranking["split"], ranking["pairs"]
                scores[board["board"], row["classifier"], str(pairs)] = row["metrics"]
    return {key: _without_intervals(value) for key, value in scores.items()}


def _without_intervals(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_intervals(part) for k, part in value.items() if k not in _OF_THE_SCORER}
    return [*map(_without_intervals, value)] if isinstance(value, tuple) else value


def _agree(frozen: Any, now: Any) -> bool:
    """Whether every frozen figure has come out again, up to rounding on another processor."""
    if isinstance(frozen, dict) and isinstance(now, dict):
        return all(_agree(part, now.get(key)) for key, part in frozen.items() if key != "note")
    if isinstance(frozen, list) and isinstance(now, list):
        return len(frozen) == len(now) and all(map(_agree, frozen, now))
    if isinstance(frozen, float) and isinstance(now, float):
        return math.isclose(frozen, now, abs_tol=1e-6)
    return bool(frozen == now)
