"""Making ``dagster.yaml`` follow ``[cluster]``, and the environment that such a file needs."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml

from famulus_pipeline.llm.storage.database import PASSWORD_VARIABLE
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Cluster

_ONE_MACHINE = "dagster.one-machine.yaml"
_HEADER = f"""\
# storage, run_coordinator and run_launcher follow [cluster] in famulus.toml: change them there.
# Without that table, {_ONE_MACHINE} takes the place of this file again.
"""


def check_installed() -> None:
    """Refuse to go on without the extra."""
    if not all(map(find_spec, ["dagster_celery", "dagster_postgres", "psycopg", "redis"])):
        raise InputError("[cluster] needs the extra: install famulus-logic[cluster].")


def follow_settings(project: Project) -> None:
    """Choose Dagster's storage and launcher for several machines, or again those for one."""
    path, kept = project.home / "dagster.yaml", project.home / _ONE_MACHINE
    if not (cluster := project.settings.cluster):
        if kept.exists():
            kept.replace(path)
        return
    check_installed()
    before = yaml.safe_load(text := read_text(path)) or {}
    if (after := before | _entries(cluster)) != before:
        if "postgres" not in before.get("storage", {}) and not kept.exists():
            write_text(kept, text)
        write_text(path, _HEADER + yaml.safe_dump(after, sort_keys=False))


def postgres_storage(cluster: Cluster, password: str | dict[str, str]) -> dict[str, Any]:
    """Dagster's entry for the project's Postgres."""
    url = urlsplit(cluster.postgres)
    host = url.hostname or ""
    database = {
        # SQLAlchemy would choose psycopg 3, with which Dagster's web server closes its connections.
        "scheme": "postgresql+psycopg2",
        "username": unquote(url.username or ""),
        "password": password,
        "hostname": f"[{host}]" if ":" in host else host,
        "port": url.port or 5432,
        "db_name": unquote(url.path[1:]),
        "params": dict(parse_qsl(url.query)),
    }
    return {"storage": {"postgres": {"postgres_db": database}}}


def dagster_environment(project: Project) -> dict[str, str]:
    """What a Dagster process needs, besides keys and passwords, to work on this project."""
    homes = dict.fromkeys(["FAMULUS_HOME", "DAGSTER_HOME"], str(project.home))
    # Dagster insists on the variable, even where Postgres asks for no password.
    return homes | {PASSWORD_VARIABLE: project.env.get(PASSWORD_VARIABLE, "")}


def _entries(cluster: Cluster) -> dict[str, Any]:
    # Dagster sends these entries along with each run, so they only say where a password is.
    provider = "credential_provider=famulus_pipeline.cluster.broker.ProjectCredentials"
    broker = f"{cluster.redis}{'&' if '?' in cluster.redis else '?'}{provider}"
    return postgres_storage(cluster, {"env": PASSWORD_VARIABLE}) | {
        # Runs wait in Redis until a worker is free, so no daemon has to run.
        "run_coordinator": {
            "module": "dagster.core.run_coordinator",
            "class": "DefaultRunCoordinator",
        },
        "run_launcher": {
            "module": "dagster_celery.launcher",
            "class": "CeleryRunLauncher",
            "config": {"broker": broker, "backend": None},
        },
    }
