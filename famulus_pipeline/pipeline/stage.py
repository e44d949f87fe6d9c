"""What a stage is, and the reading of a project that tells which partitions are current."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from famulus_pipeline.corpus.observation import last_observation
from famulus_pipeline.llm.models import resolve
from famulus_pipeline.pipeline.manifest import (
    Manifest,
    Partition,
    changed_output,
    describe_outputs,
    load_manifest,
    save_manifest,
)
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import code_version, short_id
from famulus_pipeline.project.progress import Progress
from famulus_pipeline.project.specs import Collection

if TYPE_CHECKING:
    from famulus_pipeline.corpus.layout import Document
    from famulus_pipeline.llm.request import Estimate
    from famulus_pipeline.llm.session import Session

_T = TypeVar("_T")


@dataclass(frozen=True)
class Work:
    """What the builds of one call share."""

    session: "Session"
    named: Sequence[str]
    """The models that the user has named for this stage."""
    documents: Mapping[str, Sequence["Document"]]
    """The pages of each collection, as the call has just listed them."""
    progress: Progress
    tell: Callable[[str], None]


@dataclass(frozen=True)
class Built:
    """What a build has made."""

    version: str
    files: Sequence[Path]
    summary: dict[str, Any] = field(default_factory=dict)
    unfinished: str | None = None
    """What is left to do. The outputs serve meanwhile, and the next call builds again."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """Parts of the fingerprint that the build itself has changed."""


class Stage(ABC):
    """A step of the pipeline. Unless it says otherwise, it has one partition and no upstream."""

    name: ClassVar[str]
    code: ClassVar[tuple[str, ...]]
    """The files and folders of the package whose change makes its partitions stale."""

    def keys(self, state: "State") -> list[str]:
        """The partitions that the settings declare."""
        return [""]

    def upstream(self, state: "State", key: str) -> list[Partition]:
        """The partitions that must be current before this one is built."""
        return []

    @abstractmethod
    def inputs(self, state: "State", key: str) -> dict[str, str]:
        """The fingerprint of all but the code, each part under the name that users are told."""

    @abstractmethod
    def build(self, state: "State", key: str, work: Work) -> Built:
        """Write the outputs. A failure leaves the earlier ones as they were."""

    def make(self, state: "State", key: str, work: Work) -> Manifest:
        """Build the partition, and then record what it was made of."""
        partition = Partition(self.name, key)
        fingerprint = state.fingerprint(partition)
        built = self.build(state, key, work)
        outputs = describe_outputs(state.project, built.files)
        inputs = {**fingerprint, **built.inputs}
        manifest = Manifest(inputs, built.version, outputs, built.summary, built.unfinished)
        save_manifest(state.project, partition, manifest)
        return manifest

    def models(self, state: "State", key: str) -> list[str]:
        """The language models that a build may ask."""
        return []

    def prefetch(self, state: "State", keys: Sequence[str], work: Work) -> None:
        """Ask models for several partitions at once, so that the connections stay busy."""
        return

    def estimate(self, state: "State", key: str, session: "Session") -> "Estimate | None":
        """What a build would ask of its ``models``; None if it has none."""
        return None


class PerCollection(Stage):
    """A stage with a partition for each collection."""

    def keys(self, state: "State") -> list[str]:
        return list(state.collections)


@dataclass(frozen=True)
class State:
    """One reading of the manifests. It remembers what it has read: take a new one after a build."""

    project: Project
    collections: Mapping[str, Collection]
    stages: Mapping[str, Stage]
    _manifests: dict[Partition, Manifest | None] = field(default_factory=dict, init=False)
    _obstacles: dict[Partition, str | None] = field(default_factory=dict, init=False)
    _computed: dict[Hashable, object] = field(default_factory=dict, init=False)

    def once(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """What ``compute`` gave when this reading was first asked for ``key``."""
        if key not in self._computed:
            self._computed[key] = compute()
        return cast(_T, self._computed[key])

    def partitions(self, stage: str) -> list[Partition]:
        """All that the settings declare of this stage."""
        return [Partition(stage, key) for key in self.stages[stage].keys(self)]

    def upstream(self, partition: Partition) -> list[Partition]:
        """The partitions that this one is made of."""
        return self.stages[partition.stage].upstream(self, partition.key)

    def manifest(self, partition: Partition) -> Manifest | None:
        """None for a partition that was never built."""
        if partition not in self._manifests:
            self._manifests[partition] = load_manifest(self.project, partition)
        return self._manifests[partition]

    def version(self, partition: Partition) -> str:
        """Of the partition's content; empty if it has none."""
        manifest = self.manifest(partition)
        return manifest.version if manifest else ""

    def summary(self, partition: Partition) -> dict[str, Any]:
        """What the last build said of itself; empty if there was none."""
        manifest = self.manifest(partition)
        return manifest.summary if manifest else {}

    def fingerprint(self, partition: Partition) -> dict[str, str]:
        """All that a build would depend on now."""
        stage = self.stages[partition.stage]
        asking = self.asking(stage.models(self, partition.key))
        return stage.inputs(self, partition.key) | asking | {"code": code_version(*stage.code)}

    def asking(self, models: Iterable[str]) -> dict[str, str]:
        """The part of a fingerprint that says where and how these models are asked.

        An address counts only where it is set, so that a call from a shell that lacks the
        variable does not take paid runs off the leaderboard.
        """
        parts = {}
        for model in (resolve(self.project, name) for name in models):
            parts[f"parameters of {model.name}"] = short_id(dict(model.parameters))
            if self.project.env.get(model.provider.base_variable):
                parts[f"address of {model.name}"] = short_id(model.server)
        return parts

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
        changed = [name for name, now in fingerprint.items() if manifest.inputs.get(name) != now]
        return (
            f"{', '.join(changed)} changed" if changed else changed_output(self.project, manifest)
        )

    def why_due(self, partition: Partition) -> str | None:
        """Why the partition needs a build: it is stale, or its last build left work."""
        manifest = self.manifest(partition)
        return self.why_stale(partition) or (manifest.unfinished if manifest else None)

    def obstacle(self, partition: Partition) -> str | None:
        """What keeps the partition from being current, here or anywhere before it."""
        if partition not in self._obstacles:
            obstacle = self.upstream_obstacle(partition)
            if not obstacle and not self._stands_in(partition):
                reason = self.why_stale(partition)
                obstacle = f"{partition}: {reason}" if reason else None
            self._obstacles[partition] = obstacle
        return self._obstacles[partition]

    def upstream_obstacle(self, partition: Partition) -> str | None:
        """What keeps the partition from being built."""
        return next(filter(None, map(self.obstacle, self.upstream(partition))), None)

    def unchecked_since(self, collection: str) -> str | None:
        """When a source that cannot be harvested now was last seen."""
        seen = last_observation(self.project, collection)
        return seen.checked_at if seen and seen.problem else None

    def _stands_in(self, partition: Partition) -> bool:
        """While a source is away, its last sentences serve as current."""
        return (
            partition.stage == "sentences"
            and self.unchecked_since(partition.key) is not None
            and self.intact(partition)
        )
