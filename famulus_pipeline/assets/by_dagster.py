"""Runs that Dagster starts: from its UI or command line, by a backfill or by a sensor.

Their resources see to it that stale inputs are built first, by the same plan as ``refresh``.
"""

import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging import Logger
from typing import Any

import dagster as dg
from filelock import FileLock

from famulus_pipeline.assets.factory import asset_name
from famulus_pipeline.assets.instance import alive, history_for
from famulus_pipeline.assets.launch import Launch, tell_failed_checks
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.graph import STAGES, read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.outcome import Outcome
from famulus_pipeline.pipeline.prepare import prepare
from famulus_pipeline.pipeline.rebuild import rebuild_notice
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.stages.results import LEADERBOARD
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import SETTINGS_FILE, Project, read_variables
from famulus_pipeline.project.progress import occasionally

BENCH = dg.define_asset_job("bench", ["runs"], description="For `dagster job backfill`.")
_STATUS = dg.DagsterRunStatus
_UNATTENDED = ("dagster/sensor_name", "dagster/schedule_name", "dagster/auto_materialize")


def current_project() -> Project:
    """The project with its ``.env`` as it is now. Dagster has copied in the one of its start."""
    home = Project.open().home
    if not (home / SETTINGS_FILE).exists():
        raise InputError(
            f"{home} has no {SETTINGS_FILE}. Run `famulus-logic init`, or set FAMULUS_HOME."
        )
    return Project.open(home, os.environ | read_variables(home / ".env"))


@dg.resource(description="The project folder, its settings and its keys, read anew for each run.")
def project(context: dg.InitResourceContext) -> Iterator[Project]:
    assert context.run and context.instance and context.log
    _stop_with_ui()
    with _as_failure():
        opened = current_project()
    with alive(opened, context.run.run_id):
        if own := _selected(context.run):
            with _as_failure():
                _build_inputs(context.instance, opened, own, context.run, context.log)
        yield opened


@dg.resource(
    description="The way to language models. A launch by hand pays for its partition's own model.",
    required_resource_keys={"project"},
)
def work(context: dg.InitResourceContext) -> Iterator[Work]:
    assert context.run and context.log
    state, listener = read_state(context.resources.project.reopened()), _listener(context.log)
    by_hand = not any(tag in context.run.tags for tag in _UNATTENDED)
    paid = [model for each in _selected(context.run) for model in state.models(each) if by_hand]
    with Session(state.project, paid=paid, progress=listener.progress) as session:
        yield Work(session, listener, paid)


def _follow_up(context: dg.HookContext) -> None:
    """Launch what joins the partitions: the files under data/, the leaderboard and the report."""
    run, listener = context.instance.get_run_by_id(context.run_id), context.resources.work.listener
    own = _selected(run)
    state = read_state(context.resources.project.reopened())
    for problem in context.resources.work.session.problems():
        listener.tell(problem)
    for partition in (each for each in own if asset_name(each.stage) == context.op.name):
        tell_failed_checks(state, partition, listener)
        then = [p for p in Scope([partition]).partitions(state) if not p.key and p not in own]
        if run and not _backfill_goes_on(context.instance, run):
            _launch(context.instance, state, Scope([], then=then), run, listener)


FOLLOW_UP = {
    dg.success_hook(name="follow_success", required_resource_keys={"project", "work"})(_follow_up),
    dg.failure_hook(name="follow_failure", required_resource_keys={"project", "work"})(_follow_up),
}


@dg.asset(group_name="upkeep")
def refresh(
    context: dg.AssetExecutionContext, project: dg.ResourceParam[Project]
) -> dg.MaterializeResult[Any]:
    """Launches a run for all that is stale. It asks remote models only within the daily budget."""
    listener = _listener(context.log)
    with _as_failure():
        state = prepare(project, listener.tell)
        outcome = _launch(context.instance, state, Scope(), context.run, listener)
        if notice := rebuild_notice(read_state(state.project.reopened())):
            listener.tell(notice)
        built = [str(partition) for partition in outcome.built]
        context.log.info(f"Built {', '.join(built) or 'nothing'}.")
        outcome.raise_if_incomplete()
    return dg.MaterializeResult(metadata={"partitions built": len(built), "built": built})


def _build_inputs(
    instance: dg.DagsterInstance,
    opened: Project,
    own: list[Partition],
    run: dg.DagsterRun,
    log: Logger,
) -> None:
    """Dagster notes the versions of a step's inputs before the step starts, so this comes first."""
    listener = _listener(log)
    state = prepare(opened, listener.tell)
    for partition in own:
        if partition not in state.partitions(partition.stage):
            raise InputError(f"{SETTINGS_FILE} no longer declares {partition}.")
    scope = Scope(own)
    _launch(instance, state, scope, run, listener, leave=own).raise_if_incomplete()
    if LEADERBOARD in scope.partitions(state) and not own[0].key and not state.partitions("runs"):
        raise InputError("There is no run to rank. Declare a collection and a classifier.")


def _launch(
    instance: dg.DagsterInstance,
    state: State,
    scope: Scope,
    parent: dg.DagsterRun,
    listener: Listener,
    leave: Sequence[Partition] = (),
) -> Outcome:
    with history_for(state.project, instance) as history:
        launch = Launch(history, state, scope, listener, {"launched by": parent.run_id})
        return launch.run(leave=leave)


def _selected(run: dg.DagsterRun | None) -> list[Partition]:
    """The partitions that this run is to materialise."""
    if run is None:
        return []
    names = {key.path[-1] for key in run.asset_selection or ()}
    names |= {"runs"} if run.job_name == BENCH.name else set()
    # A backfill of assets gives each run its key as a range of one.
    first = run.tags.get("dagster/asset_partition_range_start", "")
    key = run.tags.get("dagster/partition", first)
    return [
        Partition(name, key if stage.partitioning else "")
        for name, stage in STAGES.items()
        if asset_name(name) in names
    ]


def _backfill_goes_on(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Whether a later run of the same backfill will see to the leaderboard."""
    tags = {name: value for name, value in run.tags.items() if name == "dagster/backfill"}
    # A run that waits in Redis for a worker counts as starting.
    later = dg.RunsFilter(statuses=[_STATUS.QUEUED, _STATUS.STARTING], tags=tags)
    return bool(tags and instance.get_runs_count(later))


def _listener(log: Logger) -> Listener:
    return Listener(occasionally(log.info), log.warning)


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except FamulusError as error:
        raise dg.Failure(str(error), allow_retries=False) from error.__cause__


def _stop_with_ui() -> None:
    """Dagster lets a run outlive its UI, and the run would go on asking models."""

    def watch(lock: str) -> None:
        with FileLock(lock):
            os.kill(os.getpid(), signal.SIGTERM)

    # `famulus-logic ui` holds this lock until it is told to stop, or dies.
    if lock := os.environ.get("FAMULUS_UI_LOCK"):
        threading.Thread(target=watch, args=[lock], daemon=True).start()
