"""Giving a project its ``[cluster]`` table, or taking it away, with the answers following."""

from collections.abc import Callable, Sequence

from famulus_pipeline.cluster.dagster_settings import check_installed, follow_settings
from famulus_pipeline.cluster.privacy import check_database
from famulus_pipeline.llm.storage.backend import move_cache, project_locks
from famulus_pipeline.project.declaration import Declaration, change_settings
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import SETTINGS_FILE, Project
from famulus_pipeline.project.machines import machine_name, release_project
from famulus_pipeline.project.scaffold import add_basics


def open_cluster_project() -> Project:
    """The current project, which must have the table."""
    if not (project := Project.open()).settings.cluster:
        raise InputError(
            f"The project in {project.home} has no [cluster]. Run `famulus-logic cluster setup`."
        )
    check_installed()
    return project


def set_up(
    project: Project, postgres: str | None, redis: str | None, own_machines: Sequence[str]
) -> Project:
    """Write the table, once both servers have answered. What is not given stays as it is."""
    check_installed()
    from famulus_pipeline.cluster.broker import waiting_runs

    before = project.settings.cluster
    if not (before or (postgres and redis)):
        raise InputError(
            "Give --postgres postgresql://USER@HOST/DATABASE and --redis redis://HOST."
        )
    own = [*(before.own_machines if before else ()), machine_name(project), *own_machines]
    given = {"postgres": postgres, "redis": redis, "own_machines": list(dict.fromkeys(own))}

    def declare(settings: Declaration) -> None:
        settings.set_cluster(**{key: value for key, value in given.items() if value})
        check_database(planned := settings.project)
        waiting_runs(planned)
        with project_locks(planned).holding("setup"):
            pass

    return _change(project, declare)


def leave(project: Project) -> Project:
    """Remove the table, and bring the answers back to this machine."""
    return _change(project, Declaration.remove_cluster)


def _change(project: Project, change: Callable[[Declaration], None]) -> Project:
    if not (project.home / SETTINGS_FILE).exists():
        raise InputError(f"{project.home} has no {SETTINGS_FILE} yet. Start with init or harvest.")
    project = change_settings(project, change)
    release_project(project)
    add_basics(project.home)
    follow_settings(project)
    move_cache(project)
    return project
