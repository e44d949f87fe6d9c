"""What an update would do and ask, found out without changing the project.

How many requests a run takes depends on sentences, probes and lists that may be stale
themselves. So the free stages are rehearsed on a scratch copy of the project.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.plan import is_budgeted
from famulus_pipeline.pipeline.privacy import record_privacy
from famulus_pipeline.pipeline.renames import follow_renames
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import write_text
from famulus_pipeline.project.folder import SETTINGS_FILE, Project

_REHEARSED = ("sentences", "probes", "benchmark")
_NOT_COPIED = shutil.ignore_patterns("dagster", "locks", "*.lock", "lock", "answers.*")


@dataclass(repr=False)
class Plan:
    """What a dry run has found. It prints as the lines that ``--dry-run`` gives."""

    stale: dict[Partition, str] = field(default_factory=dict)
    """Each partition that would be built, and why."""
    estimate: Estimate = field(default_factory=Estimate)
    """Requests, tokens and cost, in all and ``by_model``."""
    uncounted: list[Partition] = field(default_factory=list)
    """Those that will ask a model about probes which no model has written yet."""
    budgets: dict[str, int] = field(default_factory=dict)
    """The daily budget, for each model that is held to it."""

    def requests(self) -> list[str]:
        """A line for each model."""
        lines = [
            f"  {model}: {own}"
            + (
                f"; held to the daily budget of {self.budgets[model]}"
                if model in self.budgets
                else ""
            )
            for model, own in self.estimate.by_model.items()
        ]
        later = "  Not counted, since its probes are not written yet: {}"
        return [*lines, *map(later.format, self.uncounted)]

    def __repr__(self) -> str:
        stale = [f"{partition}: {reason}" for partition, reason in self.stale.items()]
        total = f"Model requests to come: {self.estimate.requests}"
        return "\n".join([*(stale or ["Everything is up to date."]), total, *self.requests()])


@dataclass(frozen=True)
class _Rehearsal(Project):
    """A project in a scratch folder, whose relative paths still start at the real one."""

    real: Project

    def path(self, setting: str) -> Path:
        return self.real.path(setting)


def plan(project: Project, scope: Scope) -> Plan:
    """What ``update`` would build and ask."""
    found, listener = Plan(), Listener()
    real = read_state(project, check_privacy=False)
    with _rehearsal(real.project) as scratch, scope.session(real) as session:
        state = read_state(record_privacy(follow_renames(scratch, listener.tell), listener.tell))
        scope.give_up(state)
        unbuilt: set[Partition] = set()
        for partition in scope.partitions(state):
            try:
                _consider(replace(state), partition, Work(session, listener), found, unbuilt)
            except FamulusError as error:
                found.stale[partition] = f"fails: {error}"
                unbuilt |= set() if replace(state).stands_in(partition) else {partition}
            if partition.stage == "sentences":
                state = read_state(record_privacy(state.project, listener.tell))
    budget, models = project.settings.llm.daily_budget, found.estimate.by_model
    found.budgets = {model: budget for model in models if is_budgeted(project, model, scope.paid)}
    return found


def _consider(
    state: State, partition: Partition, work: Work, found: Plan, unbuilt: set[Partition]
) -> None:
    stage, key = state.stages[partition.stage], partition.key
    if stage.why_excluded(state, key):
        return
    if stage.name == "sentences":
        work = replace(work, documents={key: look_at(state.project, key, state.collections[key])})
    if before := next((each for each in state.upstream(partition) if each in unbuilt), None):
        found.stale[partition] = f"follows {before}"
        found.uncounted += [partition] if state.models(partition) else []
        unbuilt.add(partition)
    elif reason := state.why_due(partition):
        found.stale[partition] = reason
        found.estimate += (asked := stage.estimate(state, key, work.session))
        if stage.name in _REHEARSED and not (asked.requests or asked.waiting):
            stage.make(state, key, work)
        else:
            unbuilt.add(partition)


@contextmanager
def _rehearsal(project: Project) -> Iterator[Project]:
    """Links stand in for the files. A build replaces a file and never writes into one."""
    with TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        for entry in project.home.iterdir():
            if entry in (project.state, project.data, project.runs):
                shutil.copytree(entry, home / entry.name, ignore=_NOT_COPIED, copy_function=_link)
            elif entry.name != SETTINGS_FILE:
                _link(entry, home / entry.name)
        settings = project.settings.model_dump(mode="json", by_alias=True, exclude_unset=True)
        write_text(home / SETTINGS_FILE, tomlkit.dumps(settings))
        yield _Rehearsal(home, project.settings, project.env, project)


def _link(source: str | Path, target: str | Path) -> None:
    Path(target).symlink_to(source)
