"""``refresh`` as one Dagster run, narrowed to the scope of a command.

One run holds all the materialisations of a command. A run for each partition would spend longer
on starting than most partitions do on their work.
"""

import sqlite3
from typing import Any

import dagster as dg
from sqlalchemy.exc import DBAPIError

from famulus_pipeline.assets.instance import open_instance
from famulus_pipeline.assets.recorder import Recorder
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import Listener, Outcome
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project

REFRESH = dg.AssetSpec(
    "refresh",
    group_name="upkeep",
    description="Brings all that is stale up to date, stage by stage. It asks remote models only "
    "within the daily budget, and fails if work is left.",
)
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
    try:
        with open_instance(project) as instance:
            job.execute_in_process(
                _QUIET, instance, raise_on_error=False, tags={"command": command}
            )
        if errors:
            raise errors[0]
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except (DBAPIError, sqlite3.Error) as error:
        raise FamulusError(
            f"Cannot keep Dagster's history: {getattr(error, 'orig', error)}.\n"
            "Free some disk space. If .famulus/dagster is damaged, delete it; no result is lost."
        ) from error
    if not outcomes:  # Dagster has swallowed an interrupt that came before the step.
        raise KeyboardInterrupt
    return outcomes[0]


def refreshed(outcome: Outcome) -> dg.MaterializeResult[Any]:
    """The result of ``refresh``, or its failure."""
    fail_if_incomplete(outcome)
    built = [str(partition) for partition in outcome.built]
    return dg.MaterializeResult(metadata={"partitions built": len(built), "built": built})


def fail_if_incomplete(outcome: Outcome) -> None:
    """Fail the step with a line for each cause of work left undone."""
    try:
        outcome.raise_if_incomplete()
    except FamulusError as error:
        raise dg.Failure(str(error), allow_retries=False) from error.__cause__
