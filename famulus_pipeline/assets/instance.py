"""The one Dagster instance that the command line, cron and the UI share, and its dead runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import yaml

from famulus_pipeline.cluster.dagster_settings import follow_settings, postgres_storage
from famulus_pipeline.cluster.privacy import check_database
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.llm.storage.database import PASSWORD_VARIABLE
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text, sweep_partial_files
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.locks import lock
from famulus_pipeline.project.scaffold import add_basics


def open_instance(project: Project) -> dg.DagsterInstance:
    """The instance that ``dagster`` itself would use in the project folder."""
    add_basics(project.home)
    check_database(project)
    # Dagster creates its databases on first use, and does not expect another process to.
    with lock(project, "instance"):
        try:
            follow_settings(project)
            instance = dg.DagsterInstance.local_temp(str(project.home), _storage(project))
        except (dg.DagsterInvalidConfigError, yaml.YAMLError) as error:
            cause = " ".join(str(error).split())[:300]
            remedy = "Mend it, or delete it for a new one."
            raise InputError(f"dagster.yaml: {cause}\n{remedy}") from error
        instance.get_runs_count(dg.RunsFilter(run_ids=["none"]))
        instance.get_dynamic_partitions("collection")
    return instance


def _storage(project: Project) -> dict[str, Any]:
    """Dagster would go by the process's own folder and environment, and not by the project's."""
    if cluster := project.settings.cluster:
        return postgres_storage(cluster, project.env.get(PASSWORD_VARIABLE, ""))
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
    with project_locks(project).holding(f"run {run_id}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        yield
        path.unlink(missing_ok=True)


def close_dead_runs(instance: dg.DagsterInstance, project: Project) -> set[str]:
    """Mark as failed each open run whose process is gone, and clear away what it was writing.

    Returns the ids of the runs that live.
    """
    living = set()
    for path in _live_folder(project).glob("*"):
        if not (locks := project_locks(project)).try_lock(name := f"run {path.name}"):
            living.add(path.name)
            continue
        try:
            if path.exists():  # Else the run has just ended.
                sweep_partial_files(
                    project.state, project.data, project.runs, project.home / "docs"
                )
                if (run := instance.get_run_by_id(path.name)) and not run.is_finished:
                    instance.report_run_failed(run, "Its process died. The next run does the rest.")
                path.unlink(missing_ok=True)
        finally:
            locks.unlock(name)
    return living


def _live_folder(project: Project) -> Path:
    return project.state / "locks" / "runs"
