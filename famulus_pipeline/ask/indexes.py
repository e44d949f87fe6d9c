"""Which collections a call searches, and bringing their indexes up to date."""

from collections.abc import Sequence
from contextlib import suppress

from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.overrides import choose_allowed
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import look_at
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.specs import ClassifierSpec


def allowed_collections(
    state: State, named: Sequence[str], spec: ClassifierSpec | None, listener: Listener
) -> list[str]:
    """Those named, or else the harvested ones: imported gold is no part of the archive."""
    harvested = [name for name, of in state.collections.items() if not of.gold]
    model = spec.language_model if spec else None
    remote = model and is_remote(state.project, model)
    refusals = {
        name: f"{name} is private, and {model} is a remote model"
        for name, collection in state.collections.items()
        if collection.private and remote
    }
    return choose_allowed(state, named, harvested or state.collections, refusals, listener.tell)


def indexed(
    state: State, names: list[str], listener: Listener
) -> tuple[State, list[str], list[str]]:
    """The new state, the collections whose indexes are current, and why the others' are not."""
    project, indexes = state.project, [Partition("search_index", name) for name in names]
    # Starting Dagster takes longer than a claim, so it is left alone if there is nothing to build.
    with suppress(FamulusError):
        for name in names:
            look_at(project, name, state.collections[name])
        if not any(map((state := read_state(project)).obstacle, indexes)):
            return state, names, []
    outcome = update(project, Scope(indexes), listener)
    state = read_state(project.reopened())
    if not (current := [index.key for index in indexes if not state.obstacle(index)]):
        outcome.raise_if_incomplete()
    return state, current, [f"{where}: {error}" for where, error in outcome.failures.items()]
