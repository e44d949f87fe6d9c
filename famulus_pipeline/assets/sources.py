"""The sources as observable assets, and the sensors that watch them and the settings."""

import warnings
from collections.abc import Callable
from datetime import UTC, datetime

import dagster as dg

from famulus_pipeline.assets.catalogue import IMPORTED_GOLD, PAGES, REVIEWS, SOURCES
from famulus_pipeline.assets.history import History
from famulus_pipeline.assets.instance import close_dead_runs
from famulus_pipeline.assets.partitions import COLLECTIONS, register_partitions
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.benchmark import reviews_version
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id

_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


def _versions(state: State, names: list[str], warn: Callable[[str], None]) -> dict[str, str]:
    """The versions of the sources that can be read."""
    versions = {}
    for name in names:
        try:
            versions[name], _ = look_at(state.project, name, state.collections[name])
        except FamulusError as error:
            warn(str(error))
    return versions


def _collection_source(source: str, *, imported: bool) -> dg.SourceAsset:
    @dg.observable_source_asset(
        name=source, group_name="sources", description=SOURCES[source], partitions_def=COLLECTIONS
    )
    def observed(context: dg.OpExecutionContext) -> dg.DataVersionsByPartition:
        state = read_state(Project.open())
        register_partitions(context.instance, state)
        names = [name for name, of in state.collections.items() if bool(of.gold) == imported]
        versions = _versions(state, names, context.log.warning)
        with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
            return dg.DataVersionsByPartition(versions)

    return observed


@dg.observable_source_asset(name=REVIEWS, group_name="gold", description=SOURCES[REVIEWS])
def _reviews() -> dg.DataVersion:
    return dg.DataVersion(reviews_version(Project.open()))


SOURCE_ASSETS = [
    _collection_source(PAGES, imported=False),
    _collection_source(IMPORTED_GOLD, imported=True),
    _reviews,
]


@dg.sensor(minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def follow_settings(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Makes new classifiers, collections and folders partitions. It builds nothing."""
    project = Project.open()
    close_dead_runs(context.instance, project)
    register_partitions(context.instance, read_state(project))
    return dg.SkipReason("The partitions are those of famulus.toml.")


@dg.sensor(minimum_interval_seconds=60, asset_selection=["refresh"])
def keep_up_to_date(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Looks at the sources, and launches refresh when something is stale."""
    state, history = read_state(Project.open()), History(context.instance)
    register_partitions(context.instance, state)
    versions = _versions(state, list(state.collections), context.log.warning)
    news = history.news_of_reviews(state)
    for name, version in versions.items():
        news += history.news_of_source(state, name, version)

    due = {str(p): reason for p in Scope().partitions(state) if (reason := state.why_due(p))}
    # What has failed, or waits for tomorrow's budget, is tried again hourly or after a change.
    hour = f"{datetime.now(UTC):%Y-%m-%dT%H}"
    attempt = short_id(due, versions, state.project.settings.model_dump(mode="json"), hour)
    # A backfill or a command that is under way may be building just that.
    busy = context.instance.get_runs_count(dg.RunsFilter(statuses=_UNFINISHED))
    if not due:
        return dg.SensorResult(
            skip_reason="Everything is up to date.", asset_events=news, cursor="-"
        )
    if attempt == context.cursor or busy:
        return dg.SensorResult(skip_reason=f"Waiting: {', '.join(due)}", asset_events=news)
    return dg.SensorResult([dg.RunRequest()], asset_events=news, cursor=attempt)
