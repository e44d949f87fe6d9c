"""What Dagster observes: the sources, and each stage's settings. Its stale marks rest on these."""

from collections.abc import Iterable, Iterator
from functools import partial

import dagster as dg

from famulus_pipeline.assets.partitions import partitions_of
from famulus_pipeline.pipeline.graph import STAGES
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Source, Stage
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.hashing import short_id

_VERSION_TAG = "dagster/data_version"


def _settings_version(stage: str, state: State, key: str) -> str:
    try:
        return short_id(state.settings(Partition(stage, key)))
    except FamulusError as error:
        return short_id(str(error))


def sources_of(stage: Stage) -> list[Source]:
    """The stage's sources, and its settings as one more."""
    if type(stage).settings is Stage.settings:
        return list(stage.sources)
    description = f"What famulus.toml says about each partition of `{stage.name}`."
    version = partial(_settings_version, stage.name)
    own = Source(f"{stage.name}_settings", "settings", description, stage.partitioning, version)
    return [*stage.sources, own]


SOURCES = {source.name: source for stage in STAGES.values() for source in sources_of(stage)}


def source_specs() -> list[dg.AssetSpec]:
    """The sources, for runs that only depend on them and observe none."""
    return [
        dg.AssetSpec(name, partitions_def=partitions_of(source.partitioning))
        for name, source in SOURCES.items()
    ]


class Observer:
    """Tells which observations an instance lacks. It reads each source's history once."""

    def __init__(self, instance: dg.DagsterInstance) -> None:
        self._instance = instance
        self._recorded: dict[str, dict[str, str]] = {}
        self._unread: dict[str, Iterator[tuple[str, str]]] = {}

    def news(self, state: State, partitions: Iterable[Partition]) -> list[dg.AssetObservation]:
        """An observation for each source of these partitions whose version is not on record."""
        found = []
        for partition in partitions:
            for source in sources_of(state.stages[partition.stage]):
                key = partition.key if source.partitioning else ""
                if (version := source.version(state, key)) and version != self.last(source, key):
                    self._recorded[source.name][key] = version
                    tags = {_VERSION_TAG: version}
                    found.append(dg.AssetObservation(source.name, partition=key or None, tags=tags))
        return found

    def last(self, source: Source, key: str) -> str | None:
        """The version on record."""
        recorded = self._recorded.setdefault(source.name, {})
        unread = self._unread.setdefault(source.name, self._history(source))
        while key not in recorded and (event := next(unread, None)):
            recorded.setdefault(*event)
        return recorded.get(key)

    def _history(self, source: Source) -> Iterator[tuple[str, str]]:
        """Keys and versions, newest first."""
        cursor, more = None, True
        while more:
            page = self._instance.fetch_observations(dg.AssetKey(source.name), 500, cursor)
            cursor, more = page.cursor, page.has_more
            for event in filter(None, (record.asset_observation for record in page.records)):
                yield event.partition or "", event.tags.get(_VERSION_TAG, "")
