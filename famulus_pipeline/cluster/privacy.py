"""Keeping a project with private text off machines that the user has not declared their own.

The rule is about the project and not about a partition: any run reads the verdicts of all
collections, and any worker can read the whole folder and the whole database.
"""

from urllib.parse import urlsplit

from famulus_pipeline.llm.hosts import is_own_machine
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.machines import machine_name


def check_database(project: Project) -> None:
    """Refuse a Postgres elsewhere, since an error in Dagster's history could quote a sentence."""
    if cluster := project.settings.cluster:
        host = urlsplit(cluster.postgres).hostname or ""
        if not is_own_machine(project, host) and _has_private_text(project):
            raise _refusal(f"Postgres is on {host}")


def may_work_here(project: Project) -> bool:
    """Whether a worker may. It must be listed by name, since every machine is its own localhost."""
    listed = project.settings.cluster.own_machines if project.settings.cluster else ()
    return machine_name(project) in map(str.lower, listed) or not _has_private_text(project)


def check_worker(project: Project) -> None:
    """Refuse a worker that may not work here."""
    if not may_work_here(project):
        raise _refusal(f"this worker is on {machine_name(project)}")


def _has_private_text(project: Project) -> bool:
    # The data of a private collection outlasts its entry in the settings.
    kept = (path.is_file() for path in project.private_data.rglob("[!.]*"))
    return project.settings.has_private_sources or any(kept)


def _refusal(where: str) -> InputError:
    return InputError(
        f"The project has private text, and {where}. If that machine is your own, list it as "
        "own-machines under [cluster] in famulus.toml."
    )
