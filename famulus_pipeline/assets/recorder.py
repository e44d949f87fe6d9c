"""An update inside a Dagster step: what it observes and builds goes into the run's history."""

from collections.abc import Callable
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from famulus_pipeline.assets.catalogue import ASSETS
from famulus_pipeline.assets.history import History
from famulus_pipeline.assets.instance import close_dead_runs
from famulus_pipeline.assets.metadata import metadata_of
from famulus_pipeline.assets.partitions import register_partitions
from famulus_pipeline.pipeline.checks import CHECKS
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.runs import why_not_run
from famulus_pipeline.pipeline.update import Listener, Outcome, update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import occasionally

#: The version of a cell of the grid that the settings exclude.
NO_RUN = "no run"


class Recorder(Listener):
    """Logs events for every partition but ``own``, which the step reports as its result."""

    def __init__(
        self,
        context: dg.AssetExecutionContext,
        own: Partition | None = None,
        onlooker: Listener | None = None,
    ) -> None:
        self._context, self._own = context, own
        self._onlooker = onlooker or Listener()
        self._log_progress = occasionally(context.log.info)
        self.history = History(context.instance)

    def update(self, project: Project, scope: Scope) -> Outcome:
        """Bring the scope up to date."""
        instance, state = self._context.instance, read_state(project)
        self.history = History(instance)
        close_dead_runs(instance, project)
        register_partitions(instance, state)
        return update(project, scope, self)

    def progress(self, task: str, done: int, total: int, detail: str = "") -> None:
        self._log_progress(task, done, total, detail)
        self._onlooker.progress(task, done, total, detail)

    def tell(self, message: str) -> None:
        self._context.log.warning(message)
        self._onlooker.tell(message)

    def observed(self, state: State, collection: str, version: str) -> None:
        for observation in self.history.news_of_source(state, collection, version):
            self._log(observation)

    def built(self, state: State, partition: Partition) -> None:
        if partition.stage == "benchmark":
            for observation in self.history.news_of_reviews(state):
                self._log(observation)
        manifest = state.manifest(partition)
        unfinished = manifest and manifest.unfinished
        if partition.stage in ASSETS and partition != self._own and not unfinished:
            self._record(state, partition)
        self._follow_benchmark(state, partition)

    def found_current(self, state: State, partition: Partition) -> None:
        # A call that was killed, or one from Python, may have built it without a record.
        if partition.stage in ASSETS and not self.history.shows(
            partition, state.version(partition)
        ):
            self.built(state, partition)
        else:
            self._follow_benchmark(state, partition)

    def _follow_benchmark(self, state: State, benchmark: Partition) -> None:
        """A cell of the grid that the settings exclude must not stay stale, or show an old run."""
        if benchmark.stage != "benchmark":
            return
        for name, spec in state.project.settings.classifiers_by_name.items():
            cell = Partition("runs", f"{name}|{benchmark.key}")
            reason = why_not_run(state, spec, benchmark.key)
            if reason and self.history.knows(cell) and not self.history.shows(cell, NO_RUN):
                self._log_materialization(cell, NO_RUN, {NO_RUN: reason})

    def _log(self, event: dg.AssetMaterialization | dg.AssetObservation) -> None:
        self._context.log_event(event)
        self.history.forget(event.asset_key.path[0])

    def _log_materialization(
        self, partition: Partition, version: str, metadata: dict[str, Any]
    ) -> None:
        stage, key = partition.stage, partition.key or None
        tags = self.history.tags(partition, version)
        self._log(dg.AssetMaterialization(stage, partition=key, metadata=metadata, tags=tags))

    def _record(self, state: State, partition: Partition) -> None:
        context, key = self._context, partition.key or None
        self._log_materialization(
            partition, state.version(partition), metadata_of(state, partition)
        )
        if results := check_results(state, partition, self._onlooker.tell):
            found = context.instance.get_latest_data_version_record(
                ASSETS[partition.stage].key, False, key
            )
            target = found and Target(
                storage_id=found.storage_id, run_id=found.run_id, timestamp=found.timestamp
            )
            for result in results:
                context.log_event(
                    dg.AssetCheckEvaluation(
                        dg.AssetKey(partition.stage),
                        result.check_name or "",
                        result.passed,
                        result.metadata,
                        target,
                        result.severity,
                        result.description,
                        partition=key,
                    )
                )


def check_results(
    state: State, partition: Partition, tell: Callable[[str], None]
) -> list[dg.AssetCheckResult]:
    """The checks on a built partition. Each failure is also told."""
    results = []
    for check in (check for check in CHECKS if check.stage == partition.stage):
        value = check.measure(state, partition)
        finding = f"{value:.3g}, where the limit is {check.limit:g}. {check.description}"
        if value > check.limit:
            tell(f"Check {check.name} fails on {partition}: {finding}")
        results.append(
            dg.AssetCheckResult(
                check_name=check.name,
                passed=value <= check.limit,
                description=finding,
                metadata={"value": float(value)},
                severity=dg.AssetCheckSeverity.ERROR if check.grave else dg.AssetCheckSeverity.WARN,
            )
        )
    return results
