"""The plan: which partitions are due and why, and which of them can share a run. It only reads."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project


def due(state: State, partitions: Iterable[Partition]) -> dict[Partition, str]:
    """Those of these partitions, given in the order of building, that need a build or may."""
    found: dict[Partition, str] = {}
    for partition in partitions:
        if state.stands_in(partition):
            continue
        before = next((each for each in state.upstream(partition) if each in found), None)
        if reason := state.why_due(partition) or (before and f"follows {before}"):
            found[partition] = reason
    return found


def waves(state: State, partitions: Sequence[Partition]) -> list[list[Partition]]:
    """The partitions in groups, within each of which those of one key share a run.

    A stage that asks models starts a group, so that one pool can ask for all its partitions.
    """
    found: list[list[Partition]] = []
    partitioning = None
    for name, of_stage in groupby(partitions, lambda partition: partition.stage):
        own, stage = list(of_stage), state.stages[name]
        if stage.partitioning != partitioning or any(map(state.models, own)):
            found.append([])
        found[-1] += own
        partitioning = stage.partitioning
    return found


def free_runs(state: State, session: Session) -> list[Partition]:
    """The runs that have become stale, and can be made current without a request.

    Whoever builds the leaderboard builds these too, or it would lose their classifiers.
    """

    def is_free(run: Partition) -> bool:
        try:
            return not estimate(state, [run], session).requests
        except FamulusError:
            return False

    return [
        run
        for run in state.partitions("runs")
        if state.manifest(run)
        and state.why_stale(run)
        and all(map(state.intact, state.upstream(run)))
        and is_free(run)
    ]


def inputs_of(
    state: State, own: Collection[Partition], partitions: Sequence[Partition]
) -> list[Partition]:
    """Those of ``partitions`` that must be built before a run that materialises ``own``."""
    first: set[Partition] = set()
    for partition in reversed(partitions):
        if partition in first:
            first.update(state.upstream(partition))
        elif partition in own:
            first.update(each for each in state.upstream(partition) if each not in own)
    return [partition for partition in partitions if partition in first]


def estimate(state: State, partitions: Iterable[Partition], session: Session) -> Estimate:
    """What building these partitions would ask of language models."""
    own = (state.stages[each.stage].estimate(state, each.key, session) for each in partitions)
    return sum(own, Estimate())


def is_budgeted(project: Project, model: str, paid: Collection[str]) -> bool:
    """Whether the model is asked only within the daily budget."""
    return is_remote(project, model) and model not in paid


def beyond_budget(project: Project, estimate: Estimate, paid: Collection[str]) -> Estimate:
    """The part of an estimate that no daily budget limits."""
    shares = estimate.by_model.items()
    free = {model: own for model, own in shares if not is_budgeted(project, model, paid)}
    return replace(sum(free.values(), Estimate()), by_model=free)
