"""What an update would do and ask, found out without changing the project.

How many requests a run takes depends on sentences, probes and lists that may be stale
themselves. So the free stages are rehearsed on a scratch copy of their outputs.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at
from famulus_pipeline.pipeline.stage import State, Work
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import silent

_REHEARSED = ("sentences", "probes", "benchmark")
_NOT_COPIED = shutil.ignore_patterns("dagster", "locks", "*.sqlite*", "search")


@dataclass
class Plan:
    """What a dry run has found."""

    stale: dict[Partition, str] = field(default_factory=dict)
    requests: dict[tuple[str, ...], Estimate] = field(default_factory=dict)
    """By the models that share them, as a generator and its verifier do."""
    uncounted: list[Partition] = field(default_factory=list)
    """Those that will ask a model about probes which no model has written yet."""


@dataclass(frozen=True)
class _Rehearsal(Project):
    """A project in a scratch folder, whose relative paths still start at the real one."""

    real: Project

    def path(self, setting: str) -> Path:
        return self.real.path(setting)


def plan(project: Project, scope: Scope) -> Plan:
    """What ``update`` would build and ask."""
    found = Plan()
    with _rehearsal(project) as scratch, scope.session(read_state(project)) as session:
        start = read_state(scratch)
        work = Work(session, (), {}, silent, lambda message: None)
        for partition in scope.partitions(start):
            try:
                _consider(replace(start), partition, work, found)
            except FamulusError as error:
                found.stale[partition] = f"fails: {error}"
    return found


def _consider(state: State, partition: Partition, work: Work, found: Plan) -> None:
    stage, key = state.stages[partition.stage], partition.key
    if partition.stage == "sentences":
        _, documents = look_at(state.project, key, state.collections[key])
        work = replace(work, documents={key: documents})
    if state.upstream_obstacle(partition):
        found.stale[partition] = f"follows {state.upstream(partition)[0]}"
        found.uncounted += [partition] if stage.models(state, key) else []
    elif reason := state.why_due(partition):
        found.stale[partition] = reason
        asks = _count(state, partition, work.session, found)
        if partition.stage in _REHEARSED and not asks:
            stage.make(state, key, work)
    elif partition.stage == "leaderboard" and any(p.stage == "runs" for p in found.stale):
        found.stale[partition] = "follows the runs"


def _count(state: State, partition: Partition, session: Session, found: Plan) -> bool:
    """Add the partition's requests to the plan, and return whether it has any."""
    stage = state.stages[partition.stage]
    if (estimate := stage.estimate(state, partition.key, session)) is None:
        return False
    models = tuple(stage.models(state, partition.key))
    found.requests[models] = found.requests.get(models, Estimate()) + estimate
    return estimate.requests > 0


@contextmanager
def _rehearsal(project: Project) -> Iterator[Project]:
    with TemporaryDirectory() as folder:
        scratch = _Rehearsal(Path(folder), project.settings, project.env, project)
        if project.state.exists():
            shutil.copytree(project.state, scratch.state, ignore=_NOT_COPIED)
        scratch.data.mkdir()
        scratch.state.mkdir(exist_ok=True)
        indexes = project.state.glob("search")
        for entry in [*project.home.glob("*"), *project.data.glob("*"), *indexes]:
            twin = scratch.home / entry.relative_to(project.home)
            if entry == project.data / "probes":
                shutil.copytree(entry, twin)
            elif not twin.exists():
                twin.symlink_to(entry)
        yield scratch
