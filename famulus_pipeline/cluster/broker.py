"""Redis, where runs wait, and the workers that listen to it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from celery import Celery
from kombu.connection import Connection
from kombu.exceptions import ChannelError, OperationalError
from redis import CredentialProvider, RedisError

from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project

PASSWORD_VARIABLE = "FAMULUS_REDIS_PASSWORD"
#: The queue of Dagster's launcher.
QUEUE = "dagster"


class ProjectCredentials(CredentialProvider):
    """Gives Dagster's launcher the password, which ``dagster.yaml`` must not hold."""

    def get_credentials(self) -> tuple[str, str]:
        project = Project.open()
        user = unquote(urlsplit(_url(project)).username or "default")
        # A Redis without a password takes any for its default user.
        return user, project.env.get(PASSWORD_VARIABLE, "")


def celery_app(project: Project) -> Celery:
    """Celery on the project's Redis."""
    app = Celery("dagster", broker=_url(project), set_as_current=False)
    app.conf.broker_password = project.env.get(PASSWORD_VARIABLE) or None
    return app


def running_workers(project: Project) -> list[str]:
    """The names of those that answer within a second, or failing that within a few."""
    with _connected(project) as (app, connection):
        ping = partial(app.control.ping, connection=connection)
        replies = ping(timeout=1) or ping(timeout=3)
    return sorted(name for reply in replies for name in reply)


def waiting_runs(project: Project) -> int:
    """How many runs no worker has taken yet."""
    # Redis knows no empty queue.
    with _connected(project) as (_, connection), suppress(ChannelError):
        channel: Any = connection.default_channel
        return int(channel.queue_declare(QUEUE, passive=True).message_count)
    return 0


@contextmanager
def _connected(project: Project) -> Iterator[tuple[Celery, Connection]]:
    try:
        with celery_app(project) as app, app.connection_for_write(connect_timeout=5) as connection:
            connection.ensure_connection(max_retries=0)
            yield app, connection
    except (OperationalError, RedisError) as error:
        raise FamulusError(
            f"Cannot use Redis at {_url(project)}: {str(error).rstrip('.')}. Check that it runs, "
            f"the address under [cluster] in famulus.toml, and {PASSWORD_VARIABLE}."
        ) from None


def _url(project: Project) -> str:
    assert project.settings.cluster
    return project.settings.cluster.redis
