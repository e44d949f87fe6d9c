"""The command line's way through the assets: one recorded run of ``refresh`` with a scope."""

from collections.abc import Callable

import dagster as dg

from famulus_pipeline.assets.instance import open_instance
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.update import Listener, Outcome, update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress


def materialize(
    project: Project, scope: Scope, progress: Progress, tell: Callable[[str], None]
) -> Outcome:
    """Bring the scope up to date, and leave each materialisation in Dagster's history."""
    results: list[Outcome | BaseException] = []

    @dg.asset
    def refresh(context: dg.AssetExecutionContext) -> None:
        class Recorder(Listener):
            def built(self, state: State, partition: Partition) -> None:
                if "." not in partition.stage:
                    context.log_event(dg.AssetMaterialization(partition.stage, partition=partition.key or None))

        recorder = Recorder()
        recorder.progress, recorder.tell = progress, tell  # type: ignore
        try:
            results.append(update(project, scope, recorder))
        except BaseException as error:
            results.append(error)

    with open_instance(project) as instance:
        quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
        dg.materialize([refresh], instance=instance, run_config=quiet)
    if isinstance(results[0], BaseException):
        raise results[0]
    return results[0]
