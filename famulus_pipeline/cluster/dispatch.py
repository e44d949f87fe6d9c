"""Sending partitions to the workers, and waiting for them. Celery decides which worker gets one."""

import os
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import dagster as dg
from dagster_postgres.utils import DagsterPostgresException
from sqlalchemy.exc import DBAPIError

from famulus_pipeline.cluster.broker import running_workers, waiting_runs
from famulus_pipeline.cluster.launching import launch_runs
from famulus_pipeline.cluster.messages import WORKER_VARIABLE, Order, Report, installation_of
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.pipeline import plan
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError, UnfinishedError

_POLL_SECONDS = 0.5
#: Seconds after which a run that is neither at work nor waiting for a worker counts as lost.
_PATIENCE = 30
_MOST_TRIES = 3


def is_worth_sending(state: State, partition: Partition, work: Work) -> bool:
    """Whether its build may take longer than the seconds that a launch costs."""
    if state.models(partition):
        try:
            return plan.estimate(state, [partition], work.session).requests > 0
        except FamulusError:  # Its build reports that.
            return False
    stage = state.stages[partition.stage]
    computes = stage.name in ("runs", "triad_runs", "arguments")
    quick = partition.key.partition("|")[0] == "lexical"
    return computes and not quick and not stage.why_excluded(state, partition.key)


@dataclass
class _Sent:
    """A run that has not ended."""

    partition: Partition
    report: Report | None = None
    seen_at: float = field(default_factory=time.monotonic)
    """When it was last known to be at work, or to be waiting for a worker."""


@dataclass
class Dispatch:
    """The runs that one call sends for one stage. They end when the call does."""

    instance: dg.DagsterInstance
    state: State
    work: Work
    """Takes in what the workers do, as if its own session had done it."""
    tags: Mapping[str, str]
    close_dead_runs: Callable[[], set[str]]
    """Gives the ids of the runs that live."""
    _call: str = field(default_factory=lambda: f"call {uuid.uuid4()}", init=False)
    _open: dict[str, _Sent] = field(default_factory=dict, init=False)
    _tries: Counter[Partition] = field(default_factory=Counter, init=False)
    _queue_seen_at: float = field(default_factory=time.monotonic, init=False)

    def build(self, partitions: Sequence[Partition]) -> dict[Partition, FamulusError | None]:
        """Each partition that a worker has seen to, with its error. The rest is left undone."""
        ended: dict[Partition, FamulusError | None] = {}
        if not partitions:
            return ended
        with self._calling() as may_wait:
            unsent = list(partitions) if may_wait else []
            while unsent or self._open:
                self._send(unsent)
                time.sleep(_POLL_SECONDS)
                unsent = []
                for sent in self._newly_ended():
                    if not self._take_in(sent, ended):
                        unsent.append(sent.partition)
        return ended

    @contextmanager
    def _calling(self) -> Iterator[bool]:
        locks, cache = project_locks(self.state.project), self.work.session.cache
        # If every worker waited for runs that it has sent, none would be left to carry them out.
        turn = "a worker waits" if WORKER_VARIABLE in os.environ else f"{self._call} waits"
        if not locks.try_lock(turn):
            yield False
            return
        try:
            with locks.holding(self._call):
                yield True
        finally:
            locks.unlock(turn)
        self.work.session.include(cache.spent(self._call), [])
        cache.close_account(self._call)
        cache.clear(self._call)

    def _send(self, partitions: Sequence[Partition]) -> None:
        if not partitions:
            return
        tell = self.work.listener.tell
        if not (workers := self._workers()):
            if WORKER_VARIABLE not in os.environ:
                tell("No worker is running, so this machine does the work.")
            return
        tell(f"Sending {_count(partitions, 'run')} to {_count(workers, 'worker')}.")
        orders = [
            Order(
                call=self._call,
                partition=partition,
                paid=list(self.work.named),
                workers=self.work.session.workers,
                max_requests=self.work.session.max_requests,
                installation=installation_of(self.state, partition),
            )
            for partition in partitions
        ]
        ids = launch_runs(self.state.project, orders, self.tags)
        self._open |= {id: _Sent(each) for id, each in zip(ids, partitions, strict=True)}
        self._tries.update(partitions)

    def _workers(self) -> list[str]:
        this = os.environ.get(WORKER_VARIABLE)
        return [name for name in running_workers(self.state.project) if name != this]

    def _newly_ended(self) -> list[_Sent]:
        if not self._open:
            return []
        self._read_reports()  # While Postgres is away, this waits for it.
        try:
            self._close_lost_runs()
            runs = self.instance.get_runs(dg.RunsFilter(run_ids=list(self._open)))
            # A run sends its last report after Dagster has marked it as finished.
            going = {run.run_id for run in runs if not run.is_finished} | self.close_dead_runs()
        except (DBAPIError, DagsterPostgresException):
            return []
        self._read_reports()
        return [self._open.pop(id) for id in list(self._open) if id not in going]

    def _read_reports(self) -> None:
        listener = self.work.listener
        for id, text in self.work.session.cache.get_results(self._call, self._open).items():
            sent, report = self._open[id], Report.model_validate_json(text)
            place = f"{sent.partition} on {report.machine}"
            for message in report.told[len(sent.report.told) :] if sent.report else report.told:
                listener.tell(message)
            if report.progress:
                listener.progress(place, *report.progress)
            if not report.ended:
                sent.seen_at = time.monotonic()
            sent.report = report

    def _close_lost_runs(self) -> None:
        """Those that a worker or Redis has dropped, and those whose end Dagster has missed."""
        if time.monotonic() - self._queue_seen_at < _PATIENCE / 3:
            return
        moving = False
        with suppress(FamulusError):
            moving = bool(waiting_runs(self.state.project) and self._workers())
        self._queue_seen_at = now = time.monotonic()
        for id, sent in self._open.items():
            if moving and not sent.report:
                sent.seen_at = now
            elif now - sent.seen_at > _PATIENCE:
                run = self.instance.get_run_by_id(id)
                if run and not run.is_finished:
                    self.instance.report_run_failed(run, "No worker is at work on it.")

    def _take_in(self, sent: _Sent, ended: dict[Partition, FamulusError | None]) -> bool:
        """False if the run was cut short, and is to be sent again."""
        partition, report = sent.partition, sent.report
        if report and (report.failure or report.built is not None):
            self.work.session.include(0, report.unanswered)
            if report.built is not None:
                self.work.done[partition] = report.built
            ended[partition] = report.failure.error() if report.failure else None
        elif self._tries[partition] >= _MOST_TRIES:
            ended[partition] = UnfinishedError(
                f"its run was cut short {_MOST_TRIES} times. `famulus-logic ui` shows why."
            )
        else:
            where = f" on {report.machine}" if report else ""
            self.work.listener.tell(f"{partition} was cut short{where}. Its answers are kept.")
        return partition in ended


def _count(things: Sequence[object], name: str) -> str:
    return f"{len(things)} {name}{'' if len(things) == 1 else 's'}"
