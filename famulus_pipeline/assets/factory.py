"""An asset for each stage, made from its declaration. Its body builds one partition."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from inspect import getdoc
from typing import Any

import dagster as dg

from famulus_pipeline.assets.metadata import metadata_of
from famulus_pipeline.assets.partitions import partitions_of
from famulus_pipeline.assets.sources import sources_of
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.pipeline.graph import STAGES, read_state
from famulus_pipeline.pipeline.manifest import Manifest, Partition, save_manifest
from famulus_pipeline.pipeline.outcome import cause_of
from famulus_pipeline.pipeline.privacy import record_privacy
from famulus_pipeline.pipeline.stage import Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.folder import SETTINGS_FILE, Project


class BuildFailure(dg.Failure):
    """A step's failure, which keeps the error for the call that launched the run."""

    def __init__(self, partition: Partition, error: Exception) -> None:
        super().__init__(f"{partition}: {cause_of(error)}", allow_retries=False)
        self.partition, self.error = partition, error


def asset_name(stage: str) -> str:
    """Dagster allows no full stop in a name."""
    return stage.replace(".", "_")


@contextmanager
def without_previews() -> Iterator[None]:
    """Dagster warns of observed sources and of checks by partition, which users cannot act on."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.BetaWarning)
        warnings.simplefilter("ignore", dg.PreviewWarning)
        yield


def stage_asset(stage: Stage, hooks: set[dg.HookDefinition] | None = None) -> dg.AssetsDefinition:
    """The asset of this stage. It needs the resources ``project`` and ``work``."""
    name, partitions = asset_name(stage.name), partitions_of(stage.partitioning)
    spec = dg.AssetSpec(
        name,
        group_name=stage.group,
        description=getdoc(stage),
        deps=[*(each.name for each in sources_of(stage)), *(_dep(stage, n) for n in stage.needs)],
        partitions_def=partitions,
        code_version=code_version(stage.__module__),
    )
    checks = [
        dg.AssetCheckSpec(
            check.name, asset=name, description=check.description, partitions_def=partitions
        )
        for check in stage.checks
    ]

    @dg.multi_asset(name=name, specs=[spec], check_specs=checks, hooks=hooks)
    def asset(
        context: dg.AssetExecutionContext,
        project: dg.ResourceParam[Project],
        work: dg.ResourceParam[Work],
    ) -> Iterator[dg.MaterializeResult[Any]]:
        partition = Partition(stage.name, str(context.partition_key) if partitions else "")
        waiting = partial(work.listener.tell, f"Waiting for another call that builds {partition}.")
        with project_locks(project).holding(f"build {partition}", waiting):
            try:
                state, manifest = _build(project, partition, work)
                result = _result(state, partition, manifest)
            except Exception as error:  # A user's classifier or a full disk may raise anything.
                raise BuildFailure(partition, error) from error
            yield result
            recorded = replace(manifest, dagster_run=context.run.run_id)
            save_manifest(state.manifest_file(partition), recorded)

    return asset


def _dep(stage: Stage, need: str) -> dg.AssetDep:
    # Where the settings say which partition is read, as for a section's pages, Dagster gets the
    # edge alone. By default it would take a change of any collection for a change of the input.
    by_key = not stage.partitioning or set(STAGES[need].partitioning) <= set(stage.partitioning)
    mapping = None if by_key else dg.SpecificPartitionsPartitionMapping([])
    return dg.AssetDep(asset_name(need), partition_mapping=mapping)


def _build(project: Project, partition: Partition, work: Work) -> tuple[State, Manifest]:
    # Read anew: another call may have built it while this one waited, or have changed the settings.
    state, stage = read_state(project.reopened()), STAGES[partition.stage]
    if partition not in state.partitions(stage.name):
        raise InputError(f"{SETTINGS_FILE} no longer declares it.")
    manifest = state.manifest(partition)
    if manifest and (state.stands_in(partition) or not state.why_due(partition)):
        work.done[partition] = False
        return state, manifest
    manifest = stage.make(state, partition.key, work)
    work.done[partition] = not stage.why_excluded(state, partition.key)
    if stage.name == "sentences":
        # Before a later step of this run can show or send them.
        state = read_state(record_privacy(state.project, work.listener.tell))
    if manifest.unfinished:
        raise UnfinishedError(manifest.unfinished)
    return state.having(partition, manifest), manifest


def _result(state: State, partition: Partition, manifest: Manifest) -> dg.MaterializeResult[Any]:
    checks = [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=check.name not in manifest.failed_checks,
            description=manifest.failed_checks.get(check.name),
            severity=dg.AssetCheckSeverity.ERROR if check.grave else dg.AssetCheckSeverity.WARN,
        )
        for check in STAGES[partition.stage].checks
    ]
    return dg.MaterializeResult(
        metadata=metadata_of(state, partition),
        data_version=dg.DataVersion(manifest.version),
        check_results=checks,
    )
