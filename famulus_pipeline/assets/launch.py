"""The command line's way through the assets: ``refresh``, narrowed to the command's scope.

One run holds all the materialisations of a command. A run for each partition would spend longer
on starting than most partitions do on their work.
"""

import uuid
from typing import Any

import dagster as dg

from famulus_pipeline.assets.instance import open_instance
from famulus_pipeline.assets.liveness import hold_run, release_run
from famulus_pipeline.assets.recorder import Recorder
from famulus_pipeline.assets.stages import REFRESH, refreshed
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import Listener, Outcome
from famulus_pipeline.project.folder import Project

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(project: Project, scope: Scope, onlooker: Listener, command: str) -> Outcome:
    """Bring the scope up to date, as a run in the project's history that is tagged ``command``."""
    outcomes: list[Outcome] = []
    errors: list[BaseException] = []

    @dg.multi_asset(specs=[REFRESH])
    def refresh(context: dg.AssetExecutionContext) -> dg.MaterializeResult[Any]:
        try:
            outcomes.append(Recorder(context, onlooker=onlooker).update(project, scope))
        except BaseException as error:  # Dagster would keep only its description.
            errors.append(error)
            raise
        return refreshed(outcomes[0])

    job = dg.Definitions([refresh]).resolve_implicit_global_asset_job_def()
    run_id, tags = str(uuid.uuid4()), {"command": command}
    hold_run(project, run_id)
    try:
        with open_instance(project) as instance:
            job.execute_in_process(_QUIET, instance, raise_on_error=False, run_id=run_id, tags=tags)
    finally:
        release_run(project, run_id)
    if outcomes:
        return outcomes[0]
    if errors and not isinstance(errors[0], dg.DagsterExecutionInterruptedError):
        raise errors[0]
    raise KeyboardInterrupt
