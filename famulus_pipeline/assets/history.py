"""The versions that Dagster has on record, from which its UI tells what is stale."""

from functools import cache

import dagster as dg
from dagster._core.definitions import data_version as versions

from famulus_pipeline.assets.catalogue import ASSETS, IMPORTED_GOLD, PAGES, REVIEWS, SOURCES
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.benchmark import reviews_version


class History:
    """One reading of an instance's event log."""

    def __init__(self, instance: dg.DagsterInstance) -> None:
        self._instance = instance
        self._materialized = cache(self._versions_by_partition)

    def has(self, partition: Partition, version: str) -> bool:
        """Whether this is the partition's last recorded version."""
        if partition.key and partition.stage not in SOURCES:
            return self._materialized(partition.stage).get(partition.key) == version
        return self._latest(partition)[1] == version

    def tags(self, state: State, partition: Partition) -> dict[str, str]:
        """The versions of a partition and its inputs, as Dagster tags a materialisation.

        Dagster would read the inputs before a step starts, but here the step itself brings
        them up to date.
        """
        spec = ASSETS[partition.stage]
        tags = {
            versions.DATA_VERSION_TAG: state.version(partition),
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
            versions.CODE_VERSION_TAG: spec.code_version or "",
        }
        for key in (dep.asset_key for dep in spec.deps):
            event, version = self._latest(Partition(key.path[0]))
            tags[versions.get_input_data_version_tag(key)] = version
            tags[versions.get_input_event_pointer_tag(key)] = event
        if isinstance(spec.partitions_def, dg.MultiPartitionsDefinition):
            parts = zip(
                spec.partitions_def.partition_dimension_names, partition.key.split("|"), strict=True
            )
            tags |= {f"dagster/partition/{dimension}": part for dimension, part in parts}
        return tags

    def news_of_source(self, state: State, name: str, version: str) -> list[dg.AssetObservation]:
        """The observation of a collection's source, unless it is on record."""
        source = IMPORTED_GOLD if state.collections[name].gold else PAGES
        return self._news(Partition(source, name), version)

    def news_of_reviews(self, state: State) -> list[dg.AssetObservation]:
        """The observation of the verdicts, unless it is on record."""
        return self._news(Partition(REVIEWS), reviews_version(state.project))

    def _news(self, source: Partition, version: str) -> list[dg.AssetObservation]:
        if self.has(source, version):
            return []
        tags = {
            versions.DATA_VERSION_TAG: version,
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
        }
        return [dg.AssetObservation(source.stage, partition=source.key or None, tags=tags)]

    def _latest(self, partition: Partition) -> tuple[str, str]:
        """The id and version of the last event; without a key, that of any partition."""
        record = self._instance.get_latest_data_version_record(
            dg.AssetKey(partition.stage), partition.stage in SOURCES, partition.key or None
        )
        if record is None:
            return versions.NULL_EVENT_POINTER, versions.DEFAULT_DATA_VERSION.value
        version = versions.extract_data_version_from_entry(record.event_log_entry)
        return str(record.storage_id), (version or versions.DEFAULT_DATA_VERSION).value

    def _versions_by_partition(self, asset: str) -> dict[str, str]:
        found = self._instance.event_log_storage.get_latest_tags_by_partition(
            dg.AssetKey(asset),
            dg.DagsterEventType.ASSET_MATERIALIZATION,
            [versions.DATA_VERSION_TAG],
        )
        return {key: tags[versions.DATA_VERSION_TAG] for key, tags in found.items()}
