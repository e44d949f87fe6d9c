"""The sources as observable assets, and the sensors that watch them and the settings."""

from collections.abc import Iterable
from datetime import UTC, datetime

import dagster as dg

from famulus_pipeline.assets.by_dagster import current_project
from famulus_pipeline.assets.factory import without_previews
from famulus_pipeline.assets.instance import close_dead_runs
from famulus_pipeline.assets.partitions import partitions_of, register_partitions
from famulus_pipeline.assets.sources import Observer
from famulus_pipeline.corpus.observation import last_observation
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline import plan
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.prepare import declaration_faults, prepare
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import IMPORTED_GOLD, PAGES, look_at
from famulus_pipeline.pipeline.stage import Source
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.hashing import short_id

_STATUS = dg.DagsterRunStatus
_UNFINISHED = [_STATUS.QUEUED, _STATUS.STARTING, _STATUS.STARTED]


def _look(state: State, names: Iterable[str]) -> list[str]:
    """Look at these collections' sources, and return why some cannot be read."""
    problems = []
    for name in names:
        try:
            look_at(state.project, name, state.collections[name])
        except FamulusError as error:
            problems.append(str(error))
    return problems


def source_asset(source: Source) -> dg.SourceAsset:
    """The asset whose observation records the source's versions, and says which have changed."""

    @dg.observable_source_asset(
        name=source.name,
        group_name="settings" if source.label == "settings" else "sources",
        description=source.description,
        partitions_def=partitions_of(source.partitioning),
    )
    def observed(context: dg.OpExecutionContext) -> dg.DataVersion | dg.DataVersionsByPartition:
        state = prepare(current_project(), context.log.warning)
        register_partitions(context.instance, state)
        keys = state.keys(source.partitioning)
        if source in (PAGES, IMPORTED_GOLD):
            keys = [k for k in keys if bool(state.collections[k].gold) == (source == IMPORTED_GOLD)]
            for problem in _look(state, keys):
                context.log.warning(problem)
        versions = {key: version for key in keys if (version := source.version(state, key))}
        if not source.partitioning:
            return dg.DataVersion(versions[""])
        observer = Observer(context.instance)
        changed = [key for key, now in versions.items() if now != observer.last(source, key)]
        context.log.info(f"Changed: {', '.join(changed) or 'none'}.")
        with without_previews():
            return dg.DataVersionsByPartition(versions)

    return observed


@dg.sensor(minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def follow_settings(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Gives new classifiers and folders partitions, and marks what a setting makes stale."""
    state = prepare(current_project(), context.log.warning)
    close_dead_runs(context.instance, state.project)
    register_partitions(context.instance, state)
    built = filter(state.manifest, Scope().partitions(state))
    news = Observer(context.instance).news(state, built)
    return dg.SensorResult(skip_reason="It builds nothing.", asset_events=news)


@dg.sensor(minimum_interval_seconds=60, asset_selection=["refresh"])
def keep_up_to_date(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Looks at the sources, and launches refresh when something is stale."""
    state = prepare(current_project(), context.log.warning)
    register_partitions(context.instance, state)
    problems = _look(state, state.keys(("collection",)))
    problems += map(str, declaration_faults(state).values())
    state = read_state(state.project)
    partitions = Scope().partitions(state)
    news = Observer(context.instance).news(state, filter(state.manifest, partitions))
    due = {str(partition): why for partition, why in plan.due(state, partitions).items()}
    # What has failed, or waits for tomorrow's budget, is tried again hourly or after a change.
    hour = f"{datetime.now(UTC):%Y-%m-%dT%H}"
    seen = [last_observation(state.project, name) for name in state.collections]
    settings = state.project.settings.model_dump(mode="json"), dict(state.project.env)
    attempt = short_id(due, [each and each.version for each in seen], settings, hour)
    # A backfill or a command that is under way may be building just that.
    busy = context.instance.get_runs_count(dg.RunsFilter(statuses=_UNFINISHED))
    with Session(state.project) as session:
        collected = session.collect()
    if due and (collected or (attempt != context.cursor and not busy)):
        return dg.SensorResult([dg.RunRequest()], asset_events=news, cursor=attempt)
    waiting = [f"Waiting: {', '.join(due)}."] if due else []
    reason = " ".join(dict.fromkeys([*problems, *waiting])) or "Everything is up to date."
    return dg.SensorResult(skip_reason=reason, asset_events=news, cursor=None if due else "-")
