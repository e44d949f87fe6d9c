"""The one Dagster instance that the command line, cron and the UI share."""

import time
from contextlib import chdir
from pathlib import Path

import dagster as dg
import yaml
from dagster._core.instance import InstanceRef
from dagster._utils.env import environ

from famulus_pipeline.assets.storage import RunStorage
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import sweep_partial_files
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.scaffold import add_basics

_STATUS = dg.DagsterRunStatus
_OPEN = [_STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]
#: Seconds that a worker which the daemon has launched may take to start and take its lock.
_LAUNCH_SECONDS = 300


def open_instance(project: Project) -> dg.DagsterInstance:
    """The instance that ``dagster`` itself would use in the project folder."""
    add_basics(project.home)
    try:
        reference = InstanceRef.from_dir(str(project.home))
    except (dg.DagsterInvalidConfigError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"dagster.yaml: {cause}\nMend it, or delete it for a new one.") from error
    with chdir(project.home), environ({"FAMULUS_HOME": str(project.home)}):
        return dg.DagsterInstance.from_ref(reference)


def is_throwaway(instance: dg.DagsterInstance) -> bool:
    """Whether Dagster found no ``dagster.yaml``, and so will delete this history on exit."""
    temporary = Path(instance.root_directory).name.startswith(".tmp_dagster_home")
    return temporary and not isinstance(instance.run_storage, RunStorage)


def close_dead_runs(instance: dg.DagsterInstance, project: Project) -> None:
    """Mark as failed each open run whose process is gone, and clear away what it was writing."""
    if not isinstance(storage := instance.run_storage, RunStorage):
        return  # Another storage holds no locks, and may hold the runs of other programs.
    for record in instance.get_run_records(dg.RunsFilter(statuses=_OPEN)):
        run_id = record.dagster_run.run_id
        if _is_launching(record) or not storage.locks.take_over(run_id):
            continue
        # Its process may have ended it, or passed it on, since it was listed.
        run = instance.get_run_by_id(run_id)
        if run and run.status == record.dagster_run.status:
            sweep_partial_files(project.state, project.data, project.runs, project.home / "docs")
            instance.report_run_failed(run, "Its process was killed. The next run does the rest.")
        storage.locks.release(run_id)


def _is_launching(record: dg.RunRecord) -> bool:
    unstarted = record.dagster_run.status != _STATUS.NOT_STARTED and record.start_time is None
    return unstarted and time.time() - record.update_timestamp.timestamp() < _LAUNCH_SECONDS
