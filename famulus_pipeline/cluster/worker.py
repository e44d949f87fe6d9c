"""A Celery worker that carries out Dagster's runs for one project."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from typing import Any

from celery import Task
from celery.signals import worker_ready
from dagster_celery.tasks import create_execute_job_task

from famulus_pipeline.cluster.broker import QUEUE, celery_app, waiting_runs
from famulus_pipeline.cluster.dagster_settings import dagster_environment
from famulus_pipeline.cluster.messages import WORKER_VARIABLE
from famulus_pipeline.cluster.privacy import check_worker, may_work_here
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.machines import machine_name


class _Run(Task):  # type: ignore[misc]
    """Every run passes through here, whoever has launched it."""

    def before_start(self, *_: Any) -> None:
        if _is_barred():
            # A collection has become private. The worker ends, and leaves the run to another.
            os.kill(os.getppid(), signal.SIGTERM)
            raise self.retry(countdown=0)
        # A harvest starts processes, which Python forbids a daemon.
        multiprocessing.current_process().daemon = False


def _is_barred() -> bool:
    try:
        project = Project.open()
    except InputError:  # The run cannot read the settings either, and will say why.
        return False
    return not may_work_here(project)


def work(project: Project, runs: int, tell: Callable[[str], object]) -> None:
    """Carry out so many runs at a time, until Ctrl-C."""
    name = f"{os.getpid()}@{machine_name(project)}"
    waiting_runs(project)  # Celery would wait for ever for a Redis at a mistyped address.
    ready = f"Ready for runs as {name}. Ctrl-C ends the worker."
    worker_ready.connect(lambda **_: tell(ready), weak=False)
    os.chdir(project.home)
    os.environ.update(dagster_environment(project) | {WORKER_VARIABLE: name})
    app = celery_app(project)
    app.conf.update(
        # Each run gets a new process, as on one machine. These imports are made once for all.
        imports=["famulus_pipeline.definitions", "famulus_pipeline.assets.on_worker"],
        worker_max_tasks_per_child=1,
        worker_proc_alive_timeout=60,
        # A run that a busy worker had reserved would wait while another worker is idle.
        worker_disable_prefetch=True,
        broker_connection_max_retries=None,
        worker_log_format="%(asctime)s %(message)s",
    )
    logging.getLogger(__package__).setLevel(logging.INFO)
    options: dict[str, Any] = {"base": _Run, "max_retries": None}
    create_execute_job_task(app, **options)
    app.Worker(
        hostname=name,
        queues=[QUEUE],
        concurrency=runs,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        redirect_stdouts=False,
    ).start()
    check_worker(project.reopened())
