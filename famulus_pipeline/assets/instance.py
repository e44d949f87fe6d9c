"""The one Dagster instance that the command line, cron and the UI share, and its dead runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock, Timeout

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text, sweep_partial_files
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.scaffold import add_basics


def open_instance(project: Project) -> dg.DagsterInstance:
    """The instance that ``dagster`` itself would use in the project folder."""
    add_basics(project.home)
    try:
        instance = dg.DagsterInstance.local_temp(str(project.home), _absolute_storage(project))
    except (dg.DagsterInvalidConfigError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"dagster.yaml: {cause}\nMend it, or delete it for a new one.") from error
    # Dagster creates its databases on first use, and does not expect another process to.
    with FileLock(project.state / "locks" / "instance"):
        instance.get_runs_count(dg.RunsFilter(run_ids=["none"]))
        instance.get_dynamic_partitions("collection")
    return instance


def _absolute_storage(project: Project) -> dict[str, Any]:
    """Dagster takes a relative folder from the current one, which need not be the project's."""
    settings = yaml.safe_load(read_text(project.home / "dagster.yaml"))
    match settings:
        case {"storage": {"sqlite": {"base_dir": str(folder)}}}:
            return {"storage": {"sqlite": {"base_dir": str(project.path(folder))}}}
    return {}


@contextmanager
def history_for(project: Project, instance: dg.DagsterInstance) -> Iterator[dg.DagsterInstance]:
    """Where a run in ``instance`` records the runs that it launches.

    That is the same instance, unless Dagster was started outside the project's folder without a
    home of its own, and so has missed the project's history.
    """
    root = Path(instance.root_directory).resolve()
    homeless = root == project.home or root.name.startswith(".tmp_dagster_home")
    if homeless and (Path.cwd() != project.home or not (project.home / "dagster.yaml").exists()):
        with open_instance(project) as own:
            yield own
    else:
        yield instance


@contextmanager
def alive(project: Project, run_id: str) -> Iterator[None]:
    """Show that this run's process lives, by a lock that would die with it."""
    path = _live_folder(project) / run_id
    with FileLock(path, is_singleton=True, thread_local=False):
        yield
        path.unlink(missing_ok=True)


def close_dead_runs(instance: dg.DagsterInstance, project: Project) -> None:
    """Mark as failed each open run whose process is gone, and clear away what it was writing."""
    for path in _live_folder(project).glob("*"):
        try:
            with FileLock(path, blocking=False):
                sweep_partial_files(
                    project.state, project.data, project.runs, project.home / "docs"
                )
                if (run := instance.get_run_by_id(path.name)) and not run.is_finished:
                    instance.report_run_failed(run, "Its process died. The next run does the rest.")
                path.unlink(missing_ok=True)
        except Timeout:
            continue


def _live_folder(project: Project) -> Path:
    return project.state / "locks" / "runs"
