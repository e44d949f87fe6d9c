"""``runs/bench.duckdb``: every stored run, for SQL. It needs no other file."""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import duckdb
import polars as pl

from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.tables import PREDICTIONS
from famulus_pipeline.report.database_rows import JSON_COLUMNS, runs_frame, standings_frame
from famulus_pipeline.report.leaderboard import current_runs
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.runs.record import RunRecord, run_ids
from famulus_pipeline.runs.store import load_run, load_shareable

DATABASE_FILE = "bench.duckdb"

_BATCH_ROWS = 250_000
_OFFLINE = {"autoinstall_known_extensions": False}
_LEADERBOARD = """
    CREATE OR REPLACE VIEW leaderboard AS
    SELECT * EXCLUDE (ranking, own_pairs) FROM standings WHERE own_pairs
    ORDER BY board = 'asked', board = 'constructed', board = 'generated', board,
        rank NULLS LAST, coalesce(macro_f1_corrected, macro_f1) DESC, classifier
"""


def write_database(runs_dir: Path, leaderboard: Leaderboard, private: Collection[str] = ()) -> Path:
    """Build the database aside and rename it, so that an open session never blocks it.

    It gets no text of the ``private`` collections, whatever their older runs recorded.
    """
    path = runs_dir / DATABASE_FILE
    records = _marked([load_run(runs_dir, run_id) for run_id in run_ids(runs_dir)], private)
    # In the past, so that any later write gives the file another time.
    built_at = int(time.time()) - 2
    with replacing(path) as aside:
        kept = _carry_over(path, aside, {(run.run_id, run.private) for run in records})
        with duckdb.connect(aside, config=dict(_OFFLINE)) as database:
            database.execute("SET enable_progress_bar = false")
            if not kept:
                empty = pl.DataFrame(schema={"run_id": pl.String, **PREDICTIONS})
                _load(database, "CREATE TABLE predictions AS", empty)
            for batch in _batches(runs_dir, [r for r in records if r.run_id not in kept]):
                _load(database, "INSERT INTO predictions", batch)
            runs = runs_frame(records, set(current_runs(leaderboard)))
            _load(database, "CREATE OR REPLACE TABLE runs AS", runs)
            standings = standings_frame(leaderboard)
            _load(database, "CREATE OR REPLACE TABLE standings AS", standings)
            database.execute(_LEADERBOARD)
            database.execute(f"COMMENT ON TABLE predictions IS '{_stamp(built_at)}'")
            # Closing would write the file too, but keep quiet about a full disk.
            database.execute("CHECKPOINT")
        os.utime(aside, (built_at, built_at))
        # The log of a session on the old file must not be replayed onto the new one.
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
    return path


def _marked(records: Sequence[RunRecord], private: Collection[str]) -> list[RunRecord]:
    """The runs, private where their pairs are, though under a collection's former name."""
    files = {run.predictions for run in records if run.private or run.collection in private}
    marked = []
    for run in records:
        if run.predictions in files:
            # A rule that a model named can quote the sentence.
            metrics = run.metrics | {"slices": run.metrics["slices"] | {"rule": {}}}
            run = run.model_copy(update={"private": True, "metrics": metrics})
        marked.append(run)
    return marked


def _carry_over(path: Path, aside: Path, stored: set[tuple[str, bool]]) -> set[str]:
    """Start from a copy of the last database, and return the runs whose predictions it has.

    Runs never change, so only new ones need loading. That holds unless someone wrote to the
    file, other code made it, or a run was deleted or made private; then the build starts from
    nothing, since DuckDB leaves deleted text in the file.
    """
    try:
        stamp = _stamp(path.stat().st_mtime)
        shutil.copyfile(path, aside)
        with duckdb.connect(aside, read_only=True, config=dict(_OFFLINE)) as database:
            stamps = database.execute("SELECT comment FROM duckdb_tables()").fetchall()
            kept = set(database.execute("SELECT run_id, private FROM runs").fetchall())
        if (stamp,) in stamps and kept and kept <= stored:
            return {run_id for run_id, _ in kept}
    except (OSError, duckdb.Error):
        pass
    aside.unlink(missing_ok=True)
    return set()


def _stamp(modified: float) -> str:
    code = code_version(__name__)
    return f"built at {modified:.3f} by {code}"


def _batches(runs_dir: Path, records: Sequence[RunRecord]) -> Iterator[pl.DataFrame]:
    """The predictions of these runs: small runs together, and never all in memory at once."""
    frames: list[pl.DataFrame] = []
    for record in records:
        frame = load_shareable(runs_dir, record)
        frames.append(frame.select(pl.lit(record.run_id).alias("run_id"), pl.all()))
        if sum(map(len, frames)) >= _BATCH_ROWS or record is records[-1]:
            yield pl.concat(frames)
            frames = []


def _load(database: duckdb.DuckDBPyConnection, statement: str, frame: pl.DataFrame) -> None:
    database.register("handed_over", _Stream(frame))
    json = [f'"{name}"::JSON AS "{name}"' for name in frame.columns if name in JSON_COLUMNS]
    replaced = f"REPLACE ({', '.join(json)})" if json else ""
    database.execute(f"{statement} SELECT * {replaced} FROM handed_over")
    database.unregister("handed_over")


class _Stream:
    """A frame as a bare Arrow stream. Given the frame itself, DuckDB would ask for pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__
