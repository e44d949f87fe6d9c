"""Partitions that follow ``famulus.toml`` at once, on the command line and in the UI.

Dagster's UI reads dynamic keys from its instance, so every launch and a sensor register them
there. ``dagster asset materialize --partition`` checks its key before any of our code has run, and
so asks the settings themselves.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any

import dagster as dg

from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.state import DIMENSIONS, State
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.locks import lock

#: The project whose runs this thread is launching; else it is the one that Dagster was started in.
launching: ContextVar[State | None] = ContextVar("launching", default=None)


class _Declared(dg.DynamicPartitionsDefinition):
    def get_partition_keys(self, *_: Any, **__: Any) -> Sequence[str]:
        state = launching.get() or read_state(Project.open(), check_privacy=False)
        return list(DIMENSIONS[self.name or ""](state))

    def has_partition_key(self, partition_key: str, *_: Any, **__: Any) -> bool:
        return partition_key in self.get_partition_keys()

    def filter_valid_partition_keys(self, partition_keys: set[str]) -> set[str]:
        return partition_keys.intersection(self.get_partition_keys())


@cache
def partitions_of(partitioning: tuple[str, ...]) -> dg.PartitionsDefinition[Any] | None:
    """Dagster's definition of the keys in these dimensions."""
    dimensions = {name: _Declared(name=name) for name in partitioning}
    if len(dimensions) > 1:
        return dg.MultiPartitionsDefinition(dimensions)
    return next(iter(dimensions.values()), None)


def register_partitions(instance: dg.DagsterInstance, state: State) -> None:
    """Make the instance's keys those of the settings. No history is deleted with a key."""
    # Dagster looks for a key and then inserts it, which two first calls at once would both do.
    with lock(state.project, "partitions"):
        for name, keys in DIMENSIONS.items():
            declared, registered = list(keys(state)), instance.get_dynamic_partitions(name)
            if new := [key for key in declared if key not in registered]:
                instance.add_dynamic_partitions(name, new)
            for key in set(registered).difference(declared):
                instance.delete_dynamic_partition(name, key)
