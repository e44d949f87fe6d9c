"""A run's side of a dispatch: it keeps its call informed, and ends when the call has."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from famulus_pipeline.cluster.messages import Order, Report, installation_of
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.machines import machine_name

_SECONDS = 0.5
_log = logging.getLogger(__name__)


@contextmanager
def reporting(project: Project, order: Order, run_id: str) -> Iterator[Report]:
    """A report that reaches the call as it changes. The run is interrupted if the call ends."""
    report, over = Report(machine=machine_name(project)), threading.Event()

    def send() -> None:
        cache.put_results(order.call, {run_id: report.model_dump_json()})

    def watch() -> None:
        misses = 0
        while not over.wait(_SECONDS):
            # After a restart of Postgres, a call may need a moment to take its lock again.
            misses = 0 if is_awaited(project, order) else misses + 1
            if not misses:
                send()
            elif misses % 3 == 0:
                os.kill(os.getpid(), signal.SIGINT)

    with closing(AnswerCache(project)) as cache:
        send()
        _log.info("%s: started", order.partition)
        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield report
        finally:
            over.set()
            watcher.join()
            report.ended = True
            end = "cut short" if report.built is None else "built"
            _log.info("%s: %s", order.partition, report.failure.cause if report.failure else end)
            if is_awaited(project, order):
                send()
            else:
                cache.clear(order.call)


def is_awaited(project: Project, order: Order) -> bool:
    """Whether the call that gave the order is still there."""
    locks = project_locks(project)
    # Each run looks in its turn, or it would take another's look for the call.
    with locks.holding(f"look for {order.call}"):
        if free := locks.try_lock(order.call):
            locks.unlock(order.call)
    return not free


def check_installation(project: Project, order: Order) -> None:
    """Refuse to pay for a result that the calling machine would find stale."""
    if installation_of(read_state(project), order.partition) != order.installation:
        raise InputError(
            f"The worker on {machine_name(project)} has another release of famulus-logic or of "
            "Python, or another address for the model. Install the same on all machines, and "
            "set addresses only in the project's .env."
        )


@contextmanager
def ordered_work(project: Project, order: Order, report: Report) -> Iterator[Work]:
    """The way to language models, on the terms of the call."""

    def progress(task: str, done: int, total: int, detail: str = "") -> None:
        report.progress = done, total, detail

    with Session(
        project,
        paid=order.paid,
        workers=order.workers,
        max_requests=order.max_requests,
        account=order.call,
        progress=progress,
    ) as session:
        work = Work(session, Listener(progress, report.told.append), order.paid)
        try:
            yield work
        finally:
            report.built, report.unanswered = work.done.get(order.partition), session.unanswered()
