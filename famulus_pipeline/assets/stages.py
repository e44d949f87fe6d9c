"""An asset for each stage, and ``refresh`` for all that is stale."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import dagster as dg

from famulus_pipeline.assets.catalogue import ASSETS
from famulus_pipeline.assets.metadata import metadata_of
from famulus_pipeline.assets.recorder import Recorder, check_results
from famulus_pipeline.pipeline.checks import CHECKS
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import RESULTS, Scope
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.runs import split_key, why_not_run
from famulus_pipeline.pipeline.update import Outcome
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project

_UNATTENDED = ("dagster/sensor_name", "dagster/schedule_name", "dagster/auto_materialize")

REFRESH = dg.AssetSpec(
    "refresh",
    group_name="upkeep",
    description="Brings all that is stale up to date, stage by stage. It asks remote models only "
    "within the daily budget, and fails if work is left.",
)


@dg.multi_asset(specs=[REFRESH])
def refresh(context: dg.AssetExecutionContext) -> dg.MaterializeResult[Any]:
    """The asset for cron and the sensor."""
    return refreshed(Recorder(context).update(Project.open(), Scope()))


def refreshed(outcome: Outcome) -> dg.MaterializeResult[Any]:
    """The result of ``refresh``, or its failure."""
    _fail_if_incomplete(outcome)
    built = [str(partition) for partition in outcome.built]
    return dg.MaterializeResult(metadata={"partitions built": len(built), "built": built})


def stage_asset(name: str) -> dg.AssetsDefinition:
    """The asset that brings one partition of this stage, and its inputs, up to date."""
    spec = ASSETS[name]
    checks = [
        dg.AssetCheckSpec(
            check.name,
            asset=name,
            description=check.description,
            partitions_def=spec.partitions_def,
        )
        for check in CHECKS
        if check.stage == name
    ]

    @dg.multi_asset(name=name, specs=[spec], check_specs=checks)
    def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[Any]]:
        project = Project.open()
        own = Partition(name, str(context.partition_key) if spec.partitions_def else "")
        state, recorder = read_state(project), Recorder(context, own)
        if own not in state.partitions(name):
            reason = why_not_run(state, *split_key(state, own.key))
            passes = [dg.AssetCheckResult(check_name=c.name, passed=True) for c in checks]
            yield dg.MaterializeResult(metadata={"no run": reason}, check_results=passes)
            return
        outcome = recorder.update(project, _scope(context, state, own))
        if not outcome.failures:
            state = replace(state)
            yield dg.MaterializeResult(
                metadata=metadata_of(state, own),
                data_version=dg.DataVersion(state.version(own)),
                tags=recorder.history.tags(state, own),
                check_results=check_results(state, own, context.log.warning),
            )
        if name == "runs" and not _backfill_goes_on(context):
            outcome.failures |= recorder.update(project, Scope(RESULTS)).failures
        _fail_if_incomplete(outcome)

    return asset


def _scope(context: dg.AssetExecutionContext, state: State, own: Partition) -> Scope:
    by_hand = not any(tag in context.run.tags for tag in _UNATTENDED)
    paid = state.stages[own.stage].models(state, own.key) if by_hand else []
    return Scope([own], paid, observe_all=own in RESULTS)


def _backfill_goes_on(context: dg.AssetExecutionContext) -> bool:
    """Whether a later run of the same backfill will see to the leaderboard."""
    if backfill := context.run.tags.get("dagster/backfill"):
        queued = dg.RunsFilter(
            statuses=[dg.DagsterRunStatus.QUEUED], tags={"dagster/backfill": backfill}
        )
        return bool(context.instance.get_runs_count(queued))
    return False


def _fail_if_incomplete(outcome: Outcome) -> None:
    try:
        outcome.raise_if_incomplete()
    except FamulusError as error:
        raise dg.Failure(str(error), allow_retries=False) from error.__cause__
