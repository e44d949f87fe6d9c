"""Computing a frozen result's tables again, from nothing but its archive."""

import math
from collections.abc import Iterator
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
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline.runs.store import load_run


@contextmanager
def load_frozen(archive: Path) -> Iterator[Project]:
    """A temporary project with the archive's runs, and a leaderboard computed from them anew.

    A failed checksum is an error at once. Tables that differ from the frozen ones are an error
    at the end, so that they can be looked at.
    """
    with TemporaryDirectory() as folder:
        project = Project(Path(folder), Settings(), {})
        files = unpack(archive, project.home)
        facts, frozen = read_json(project.home / "frozen.json"), read_leaderboard(project.runs)
        records = [load_run(project.runs, run_id) for run_id in run_ids(project.runs)]
        for record in records:
            if f"runs/{record.predictions}" not in files:
                raise FamulusError(f"{archive} lacks the predictions of run {record.run_id}.")
        write_leaderboard(project.runs, build_leaderboard(project.runs, records, frozen["waiting"]))
        same = _agree(frozen["boards"], read_leaderboard(project.runs)["boards"])
        yield project
    if not same:
        raise FamulusError(
            f"These tables differ from those in {archive}. "
            f"Open it with famulus-logic {facts['famulus_logic']}, which froze it."
        )


def _agree(frozen: Any, now: Any) -> bool:
    """Whether every frozen figure has come out again, up to rounding on another processor."""
    if isinstance(frozen, dict) and isinstance(now, dict):
        return all(_agree(part, now.get(key)) for key, part in frozen.items() if key != "note")
    if isinstance(frozen, list) and isinstance(now, list):
        return len(frozen) == len(now) and all(map(_agree, frozen, now))
    if isinstance(frozen, float) and isinstance(now, float):
        return math.isclose(frozen, now, abs_tol=1e-6)
    return bool(frozen == now)
