"""An asset for each stage, and ``refresh`` for all that is stale."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dagster as dg

from famulus_pipeline.assets.catalogue import ASSETS
from famulus_pipeline.assets.instance import is_throwaway
from famulus_pipeline.assets.launch import REFRESH, fail_if_incomplete, materialize, refreshed
from famulus_pipeline.assets.metadata import metadata_of
from famulus_pipeline.assets.recorder import NO_RUN, Recorder, check_results
from famulus_pipeline.pipeline.checks import CHECKS
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import RESULTS, Scope
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.runs import split_key, why_not_run
from famulus_pipeline.pipeline.update import Listener, Outcome
from famulus_pipeline.project.folder import SETTINGS_FILE, Project

_UNATTENDED = ("dagster/sensor_name", "dagster/schedule_name", "dagster/auto_materialize")


@dg.multi_asset(specs=[REFRESH])
def refresh(context: dg.AssetExecutionContext) -> dg.MaterializeResult[Any]:
    """The asset for cron and the sensor."""
    project = Project.open()
    if not (project.home / SETTINGS_FILE).exists():
        raise dg.Failure(
            f"{project.home} has no {SETTINGS_FILE}. Run `famulus-logic init`, or set FAMULUS_HOME."
        )
    if is_throwaway(context.instance):
        outcome = materialize(project, Scope(), Listener(), "dagster")
    else:
        outcome = Recorder(context).update(project, Scope())
    context.log.info(f"Built {', '.join(map(str, outcome.built)) or 'nothing'}.")
    return refreshed(outcome)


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
        if own in state.partitions(name):
            outcome = recorder.update(project, _scope(context, state, own))
            if not outcome.failures:
                state = replace(state)
                results = check_results(state, own, context.log.warning)
                yield _result(recorder, own, state.version(own), metadata_of(state, own), results)
        else:
            # A backfill of the whole grid must not fail over the cells that the settings exclude.
            outcome, reason = Outcome(), _why_excluded(state, own)
            context.log.warning(f"No run: {reason}.")
            results = [
                dg.AssetCheckResult(check_name=check.name, passed=True, description=NO_RUN)
                for check in checks
            ]
            yield _result(recorder, own, NO_RUN, {NO_RUN: reason}, results)
        if name == "runs" and not _backfill_goes_on(context):
            outcome.failures |= recorder.update(project, Scope(RESULTS)).failures
        fail_if_incomplete(outcome)

    return asset


def _result(
    recorder: Recorder,
    own: Partition,
    version: str,
    metadata: dict[str, Any],
    checks: list[dg.AssetCheckResult],
) -> dg.MaterializeResult[Any]:
    return dg.MaterializeResult(
        metadata=metadata,
        data_version=dg.DataVersion(version),
        tags=recorder.history.tags(own, version),
        check_results=checks,
    )


def _why_excluded(state: State, own: Partition) -> str:
    with suppress(KeyError):
        if own.stage == "runs" and (reason := why_not_run(state, *split_key(state, own.key))):
            return reason
    raise dg.Failure(f"{SETTINGS_FILE} no longer declares {own}.")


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
