"""The versions that Dagster has on record, from which its UI tells what is stale."""

from collections.abc import Mapping
from typing import NamedTuple

import dagster as dg
from dagster._core.definitions import data_version as versions

from famulus_pipeline.assets.catalogue import ASSETS, IMPORTED_GOLD, PAGES, REVIEWS, SOURCES
from famulus_pipeline.assets.storage import INPUTS_TAG
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.benchmark import reviews_version
from famulus_pipeline.project.hashing import short_id


class _Recorded(NamedTuple):
    """The tags of an asset's latest event for each partition, and the id of the last of them."""

    event: str
    tags: Mapping[str, Mapping[str, str]]


class History:
    """An instance's event log. Each asset is read once, until ``forget``."""

    def __init__(self, instance: dg.DagsterInstance) -> None:
        self._instance = instance
        self._read: dict[str, _Recorded] = {}

    def forget(self, asset: str) -> None:
        """The asset has a new event."""
        self._read.pop(asset, None)

    def knows(self, partition: Partition) -> bool:
        """Whether the partition was ever recorded."""
        return partition.key in self._recorded(partition.stage).tags

    def shows(self, partition: Partition, version: str) -> bool:
        """Whether the UI shows this version of the partition, and shows it as fresh."""
        tags = self._recorded(partition.stage).tags.get(partition.key, {})
        # Sources have no inputs, and a storage of the user's own does not index the tag.
        fresh = INPUTS_TAG not in tags or tags[INPUTS_TAG] == self._inputs(partition)
        return fresh and tags.get(versions.DATA_VERSION_TAG) == version

    def tags(self, partition: Partition, version: str) -> dict[str, str]:
        """The versions of a partition and its inputs, as Dagster tags a materialisation.

        Dagster would read the inputs before a step starts, but here the step itself brings
        them up to date.
        """
        spec = ASSETS[partition.stage]
        tags = {
            versions.DATA_VERSION_TAG: version,
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
            versions.CODE_VERSION_TAG: spec.code_version or "",
            INPUTS_TAG: self._inputs(partition),
        }
        for key in (dep.asset_key for dep in spec.deps):
            asset = key.path[0]
            tags[versions.get_input_data_version_tag(key)] = self._input(partition, asset)
            tags[versions.get_input_event_pointer_tag(key)] = self._recorded(asset).event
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
        if self.shows(source, version):
            return []
        tags = {
            versions.DATA_VERSION_TAG: version,
            versions.DATA_VERSION_IS_USER_PROVIDED_TAG: "true",
        }
        return [dg.AssetObservation(source.stage, partition=source.key or None, tags=tags)]

    def _inputs(self, partition: Partition) -> str:
        spec = ASSETS[partition.stage]
        inputs = [self._input(partition, dep.asset_key.path[0]) for dep in spec.deps]
        return short_id(spec.code_version, inputs)

    def _input(self, partition: Partition, asset: str) -> str:
        """The recorded version of what the partition takes from an asset."""
        recorded = self._recorded(asset).tags
        if not partition.key and "" not in recorded:
            return short_id({key: of[versions.DATA_VERSION_TAG] for key, of in recorded.items()})
        collection = partition.key.rpartition("|")[2]
        tags = recorded.get("") or recorded.get(collection, {})
        return tags.get(versions.DATA_VERSION_TAG, versions.DEFAULT_DATA_VERSION.value)

    def _recorded(self, asset: str) -> _Recorded:
        if asset not in self._read:
            self._read[asset] = self._fetch(dg.AssetKey(asset), observed=asset in SOURCES)
        return self._read[asset]

    def _fetch(self, key: dg.AssetKey, *, observed: bool) -> _Recorded:
        last = self._instance.get_latest_data_version_record(key, observed)
        event = last and (last.asset_observation or last.asset_materialization)
        if not last or not event:
            return _Recorded(versions.NULL_EVENT_POINTER, {})
        if not event.partition:
            return _Recorded(str(last.storage_id), {"": event.tags or {}})
        log = self._instance.event_log_storage
        by_partition = log.get_latest_tags_by_partition(
            key,
            last.event_type,
            list(log.get_asset_tags_to_index({versions.DATA_VERSION_TAG, INPUTS_TAG})),
            before_cursor=last.storage_id + 1,
        )
        return _Recorded(str(last.storage_id), by_partition)
