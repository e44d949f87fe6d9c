"""What a call and its runs on workers tell each other.

An order travels as the run's configuration. A report goes through the answer cache, whose
connections outlast a restart of Postgres, as those of Dagster's history do not.
"""

from typing import Self

from pydantic import BaseModel

from famulus_pipeline.llm.session import Unanswered
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.outcome import cause_of
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import FamulusError, InputError, UnfinishedError
from famulus_pipeline.project.hashing import short_id

#: In a worker's processes, its name.
WORKER_VARIABLE = "FAMULUS_WORKER"
_KINDS = {kind.__name__: kind for kind in (InputError, UnfinishedError, FamulusError)}


class Order(BaseModel):
    """What a run is to build, and on the terms of which call."""

    call: str
    """Names the lock that shows the call to be alive, its count of requests, and its reports."""
    partition: Partition
    paid: list[str]
    workers: int
    max_requests: int | None
    """For all runs of the call together."""
    installation: str
    """As ``installation_of`` gives it on the calling machine."""


class Failure(BaseModel):
    """The error that has ended a run."""

    kind: str
    cause: str

    @classmethod
    def of(cls, error: Exception) -> Self:
        """An error in a form that can travel."""
        kind = next((name for name, kind in _KINDS.items() if isinstance(error, kind)), "")
        return cls(kind=kind, cause=cause_of(error))

    def error(self) -> FamulusError:
        """The error, with the exit code that it would have had on one machine."""
        return _KINDS.get(self.kind, FamulusError)(self.cause)


class Report(BaseModel):
    """How far a run has come."""

    machine: str
    progress: tuple[int, int, str] | None = None
    told: list[str] = []
    built: bool | None = None
    """Whether the partition needed a build. None until it has been seen to."""
    failure: Failure | None = None
    unanswered: list[Unanswered] = []
    ended: bool = False


def installation_of(state: State, partition: Partition) -> str:
    """Hash of what the partition depends on and the project folder does not hold."""
    code = code_version(state.stages[partition.stage].__module__)
    return short_id(code, state.addresses(state.models(partition)))
