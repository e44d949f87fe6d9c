"""One Dagster run, in this process, for the partitions that share a key."""

import uuid
from collections.abc import Mapping, Sequence
from functools import cache

import dagster as dg

from famulus_pipeline.assets.factory import asset_name, stage_asset, without_previews
from famulus_pipeline.assets.instance import alive
from famulus_pipeline.assets.partitions import launching
from famulus_pipeline.assets.sources import source_specs
from famulus_pipeline.pipeline.graph import STAGES
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.state import State

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run(
    instance: dg.DagsterInstance,
    state: State,
    partitions: Sequence[Partition],
    work: Work,
    tags: Mapping[str, str],
) -> None:
    """Materialise these partitions. The first that fails ends the run with a ``BuildFailure``."""
    run_id, token = str(uuid.uuid4()), launching.set(state)
    try:
        with alive(state.project, run_id), without_previews():
            _job(tuple(each.stage for each in partitions)).execute_in_process(
                _QUIET,
                instance,
                partition_key=partitions[0].key or None,
                run_id=run_id,
                tags=tags,
                resources={"project": state.project, "work": work},
            )
    finally:
        launching.reset(token)


@cache
def _job(stages: tuple[str, ...]) -> dg.JobDefinition:
    names = [asset_name(stage) for stage in stages]
    job = dg.define_asset_job("_".join(names), names)
    given_later = dict.fromkeys(["project", "work"], dg.ResourceDefinition.none_resource())
    return dg.Definitions(_assets(), jobs=[job], resources=given_later).resolve_job_def(job.name)


@cache
def _assets() -> list[dg.AssetsDefinition | dg.AssetSpec]:
    return [*source_specs(), *map(stage_asset, STAGES.values())]
