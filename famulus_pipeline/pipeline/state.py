"""One reading of a project's manifests, which tells which partitions are current and why not."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from famulus_pipeline.corpus.observation import last_observation
from famulus_pipeline.llm.models import resolve
from famulus_pipeline.pipeline.manifest import (
    Manifest,
    Origin,
    Partition,
    changed_output,
    load_manifest,
    manifest_file,
)
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import Collection, is_name

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.stage import Stage

_T = TypeVar("_T")

#: What partitions are keyed by, each with the keys that the settings declare.
DIMENSIONS: dict[str, Callable[["State"], Iterable[str]]] = {
    "collection": lambda state: filter(is_name, state.collections),
    "classifier": lambda state: state.project.settings.classifiers_by_name,
    "judge": lambda state: state.project.settings.arguments.judges,
    "section": lambda state: state.project.settings.arguments.sections,
    "triads": lambda state: state.project.settings.arguments.triads,
}


@dataclass(frozen=True)
class State:
    """It remembers what it has read: take a new one after a build."""

    project: Project
    collections: Mapping[str, Collection]
    stages: Mapping[str, "Stage"]
    _known: dict[Hashable, object] = field(default_factory=dict, init=False)

    def once(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """What ``compute`` gave when this reading was first asked for ``key``."""
        if key not in self._known:
            self._known[key] = compute()
        return cast(_T, self._known[key])

    def having(self, partition: Partition, manifest: Manifest) -> "State":
        """A new reading, in which the partition has this manifest."""
        state = replace(self)
        state.once(("manifest", partition), lambda: manifest)
        return state

    def keys(self, partitioning: tuple[str, ...]) -> list[str]:
        """All that the settings declare in these dimensions."""
        return ["|".join(key) for key in product(*(DIMENSIONS[d](self) for d in partitioning))]

    def partitions(self, stage: str) -> list[Partition]:
        """All that the settings declare of this stage."""
        return [Partition(stage, key) for key in self.keys(self.stages[stage].partitioning)]

    def upstream(self, partition: Partition) -> list[Partition]:
        """The partitions that this one is made of."""
        return self.stages[partition.stage].upstream(self, partition.key)

    def required(self, partition: Partition) -> list[Partition]:
        """Those that it cannot be built without. What joins many shows those that are there."""
        return [each for each in self.upstream(partition) if partition.key or not each.key]

    def models(self, partition: Partition) -> list[str]:
        """The language models that its build may ask."""
        return self.stages[partition.stage].models(self, partition.key)

    def manifest_file(self, partition: Partition) -> Path:
        """Where the partition's manifest belongs."""
        paid = self.stages[partition.stage].paid
        return manifest_file(self.project.runs if paid else self.project.state, partition)

    def manifest(self, partition: Partition) -> Manifest | None:
        """None for a partition that was never built."""
        key = "manifest", partition
        return self.once(key, lambda: load_manifest(self.manifest_file(partition)))

    def version(self, partition: Partition) -> str:
        """Of the partition's content; empty if it has none."""
        manifest = self.manifest(partition)
        return manifest.version if manifest else ""

    def summary(self, partition: Partition) -> dict[str, Any]:
        """What the last build said of itself; ``summaries`` gives it with its types."""
        manifest = self.manifest(partition)
        return manifest.summary if manifest else {}

    def settings(self, partition: Partition) -> dict[str, str]:
        """The part of the partition's fingerprint that the user sets."""
        own = self.stages[partition.stage].settings(self, partition.key)
        return own | self.parameters(self.models(partition))

    def parameters(self, models: Iterable[str]) -> dict[str, str]:
        """The part of a fingerprint that says how these models are asked."""
        resolved = (resolve(self.project, name) for name in models)
        return {
            f"parameters of {each.name}": short_id(dict(each.shaping_parameters))
            for each in resolved
        }

    def addresses(self, models: Iterable[str]) -> dict[str, str]:
        """The part of a fingerprint that says where these models are asked.

        An address counts only where it is set, so that a call from a shell that lacks the
        variable does not take paid runs off the leaderboard.
        """
        return {
            f"address of {model.name}": short_id(model.server)
            for model in (resolve(self.project, name) for name in models)
            if self.project.env.get(model.provider.base_variable)
        }

    def fingerprint(self, partition: Partition) -> dict[str, str]:
        """All that a build would depend on now."""
        stage, key, upstream = self.stages[partition.stage], partition.key, self.upstream(partition)
        return {
            **{source.label: source.version(self, key) or "" for source in stage.sources},
            **{
                need: short_id([self.version(each) for each in upstream if each.stage == need])
                for need in stage.needs
            },
            **self.settings(partition),
            **self.addresses(self.models(partition)),
            **stage.inputs(self, key),
            "code": code_version(stage.__module__),
        }

    def origin(self, partition: Partition) -> Origin | None:
        """What a paid result would come from if it were built now."""
        stage = self.stages[partition.stage]
        if not stage.paid:
            return None
        code = code_version(*sorted(self._modules(stage)))
        return Origin(choices=stage.choices(self, partition.key), code=code)

    def _modules(self, stage: "Stage") -> set[str]:
        return {stage.__module__}.union(*(self._modules(self.stages[need]) for need in stage.needs))

    def upgraded(self, partition: Partition) -> bool:
        """Whether other code made the partition, under the settings that still hold."""
        manifest, now = self.manifest(partition), self.origin(partition)
        if not (manifest and manifest.origin and now):
            return False
        return manifest.origin["choices"] == now["choices"] and manifest.origin != now

    def is_earlier(self, partition: Partition) -> bool:
        """Whether the partition is kept as an earlier release made it."""
        manifest = self.manifest(partition)
        return bool(manifest and manifest.earlier)

    def intact(self, partition: Partition) -> bool:
        """Whether the outputs of some build are there, current or not."""
        manifest = self.manifest(partition)
        return manifest is not None and changed_output(self.project, manifest) is None

    def why_stale(self, partition: Partition) -> str | None:
        """Why the outputs do not follow from the partition's own inputs; None if they do."""
        return self.once(("stale", partition), lambda: self._why_stale(partition))

    def _why_stale(self, partition: Partition) -> str | None:
        try:
            fingerprint = self.fingerprint(partition)
        except FamulusError as error:
            return str(error)
        if (manifest := self.manifest(partition)) is None:
            return "never built"
        if changed := [
            name for name, now in fingerprint.items() if manifest.inputs.get(name) != now
        ]:
            return f"{'code' if 'code' in changed else ', '.join(changed)} changed"
        return changed_output(self.project, manifest)

    def why_due(self, partition: Partition) -> str | None:
        """Why the partition needs a build: it is stale, or its last build left work."""
        manifest = self.manifest(partition)
        return self.why_stale(partition) or (manifest.unfinished if manifest else None)

    def obstacle(self, partition: Partition) -> str | None:
        """What keeps the partition from being current, here or in what it requires."""
        return self.once(("obstacle", partition), lambda: self._obstacle(partition))

    def _obstacle(self, partition: Partition) -> str | None:
        if before := next(filter(None, map(self.obstacle, self.required(partition))), None):
            return before
        reason = None if self.stands_in(partition) else self.why_stale(partition)
        return f"{partition}: {reason}" if reason else None

    def unchecked_since(self, collection: str) -> str | None:
        """When a source that cannot be harvested now was last seen."""
        seen = last_observation(self.project, collection)
        return seen.checked_at if seen and seen.problem else None

    def stands_in(self, partition: Partition) -> bool:
        """Whether these are the last sentences of a source that is away. They serve as current."""
        return (
            partition.stage == "sentences"
            and self.unchecked_since(partition.key) is not None
            and self.intact(partition)
        )
