"""Partitions that follow ``famulus.toml`` at once, on the command line and in the UI.

Dagster's UI reads dynamic keys from its instance, so every run and a sensor register them there.
``dagster asset materialize --partition`` checks its key before anything has run, and so asks the
settings themselves.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import dagster as dg

from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import is_name

_KEYS: dict[str, Callable[[State], Iterable[str]]] = {
    "collection": lambda state: filter(is_name, state.collections),
    "classifier": lambda state: state.project.settings.classifiers_by_name,
    "judge": lambda state: state.project.settings.arguments.judges,
    "section": lambda state: state.project.settings.arguments.sections,
    "triads": lambda state: state.project.settings.arguments.triads,
}


class _Declared(dg.DynamicPartitionsDefinition):
    def get_partition_keys(self, *_: Any, **__: Any) -> Sequence[str]:
        return list(_KEYS[self.name or ""](read_state(Project.open())))

    def has_partition_key(self, partition_key: str, *_: Any, **__: Any) -> bool:
        return partition_key in self.get_partition_keys()

    def filter_valid_partition_keys(self, partition_keys: set[str]) -> set[str]:
        return partition_keys.intersection(self.get_partition_keys())


def _grid(*names: str) -> dg.MultiPartitionsDefinition:
    return dg.MultiPartitionsDefinition({name: _Declared(name=name) for name in names})


COLLECTIONS = _Declared(name="collection")
RUN_GRID = _grid("classifier", "collection")
JUDGED_SECTIONS = _grid("judge", "section")
JUDGED_TRIADS = _grid("judge", "triads")


def register_partitions(instance: dg.DagsterInstance, state: State) -> None:
    """Make the instance's keys those of the settings. No history is deleted with a key."""
    for name, keys in _KEYS.items():
        declared, registered = list(keys(state)), instance.get_dynamic_partitions(name)
        if new := [key for key in declared if key not in registered]:
            instance.add_dynamic_partitions(name, new)
        for key in set(registered).difference(declared):
            instance.delete_dynamic_partition(name, key)
