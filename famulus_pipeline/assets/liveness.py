"""Closing the runs of killed processes, which Dagster would show as started for ever.

A process holds an OS lock for each of its runs. The lock dies with it.
"""

import time
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from famulus_pipeline.project.files import sweep_partial_files
from famulus_pipeline.project.folder import Project

_OPEN = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
#: Seconds that a run launched by Dagster may take to reach its first step and take its lock.
_GRACE = 120
#: Locks last as long as the process, since a run goes on for a moment after its last step.
_held: dict[str, FileLock] = {}


def hold_run(project: Project, run_id: str) -> None:
    """Show from now on that this run's process lives."""
    if run_id not in _held:
        _held[run_id] = FileLock(_folder(project) / run_id, thread_local=False)
        _held[run_id].acquire()


def release_run(project: Project, run_id: str) -> None:
    """For a process that outlives its run."""
    _held.pop(run_id).release()
    (_folder(project) / run_id).unlink(missing_ok=True)


def close_dead_runs(instance: dg.DagsterInstance, project: Project) -> None:
    """Mark as failed each open run whose process is gone, and clear away what it was writing."""
    folder = _folder(project)
    # Looked at before the runs are, so that a run which ends meanwhile is not taken for killed.
    locks = {path.name: _is_held(path) for path in folder.glob("*")}
    dead = [
        record.dagster_run
        for record in instance.get_run_records(dg.RunsFilter(statuses=_OPEN))
        if not locks.get(record.dagster_run.run_id, _is_young(record))
    ]
    for run in dead:
        instance.report_run_failed(run, "Its process was killed. The next run does the rest.")
    if dead:
        sweep_partial_files(project.state, project.data, project.runs, project.home / "docs")
    for name in (name for name, held in locks.items() if not held):
        (folder / name).unlink(missing_ok=True)


def _is_young(record: dg.RunRecord) -> bool:
    return time.time() - record.update_timestamp.timestamp() < _GRACE


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def _folder(project: Project) -> Path:
    return project.state / "locks" / "runs"
