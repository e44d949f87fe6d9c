"""How a stage is declared. The plan and Dagster's graph are both derived from this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Manifest, Partition, describe_outputs, save_manifest
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.hashing import short_id

if TYPE_CHECKING:
    from famulus_pipeline.corpus.layout import Document
    from famulus_pipeline.llm.session import Session

PER_COLLECTION = ("collection",)


@dataclass(frozen=True)
class Source:
    """An input that is observed, and never built."""

    name: str
    label: str
    """What users are told has changed."""
    description: str
    partitioning: tuple[str, ...]
    version: Callable[[State, str], str | None]
    """As last observed; None where the partition has no such source."""


@dataclass(frozen=True)
class Check:
    """A quality gate on a built partition. A failure is told, and stops nothing."""

    name: str
    description: str
    find_fault: Callable[[State, str], str | None]
    """What is wrong with the partition of this key, and how to mend it."""
    grave: bool = False
    """Whether a failure makes figures wrong, and not only weak."""


@dataclass(frozen=True)
class Work:
    """What the builds of one call share."""

    session: "Session"
    listener: Listener
    named: Sequence[str] = ()
    """The models that the user has named for these builds."""
    documents: Mapping[str, Sequence["Document"]] = field(default_factory=dict)
    """The pages of each collection, as the call has just listed them."""
    done: dict[Partition, bool] = field(default_factory=dict)
    """The partitions that have been seen to, each with whether it needed a build."""


@dataclass(frozen=True)
class Built:
    """What a build has made."""

    version: str
    files: Sequence[Path]
    summary: Mapping[str, Any] = field(default_factory=dict)
    unfinished: str | None = None
    """What is left to do. The outputs serve meanwhile, and the next call builds again."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """Parts of the fingerprint that the build itself has changed."""
    earlier: bool = False
    """Whether it has kept what an earlier release made."""


class Stage(ABC):
    """A step of the pipeline. Its docstring describes it in Dagster's UI.

    Its code is whatever its module imports, so each stage has a module of its own.
    """

    name: ClassVar[str]
    group: ClassVar[str]
    partitioning: ClassVar[tuple[str, ...]] = ()
    """The dimensions of its keys, from ``state.DIMENSIONS``."""
    sources: ClassVar[tuple[Source, ...]] = ()
    needs: ClassVar[tuple[str, ...]] = ()
    """The stages that it is made of."""
    followed_by: ClassVar[tuple[str, ...]] = ()
    """The stages that join its partitions, and so are built after any of them."""
    checks: ClassVar[tuple[Check, ...]] = ()
    paid: ClassVar[bool] = False
    """Whether money can rest on it. Its manifests then outlive the folder ``.famulus``."""

    def upstream(self, state: State, key: str) -> list[Partition]:
        """The partitions that this one is made of."""
        if not self.partitioning:
            return [partition for stage in self.needs for partition in state.partitions(stage)]
        return [Partition(stage, key) for stage in self.needs]

    def why_excluded(self, state: State, key: str) -> str | None:
        """Why the settings leave this partition empty."""
        return None

    def settings(self, state: State, key: str) -> dict[str, str]:
        """The part of its fingerprint that the user sets, under the names that users are told."""
        return {}

    def inputs(self, state: State, key: str) -> dict[str, str]:
        """What else it reads, apart from its sources, upstream partitions and settings."""
        return {}

    def choices(self, state: State, key: str) -> str:
        """Hash of all that the user has chosen. While it holds, an upgrade keeps a paid result."""
        return short_id(self.settings(state, key))

    @abstractmethod
    def build(self, state: State, key: str, work: Work) -> Built:
        """Write the outputs. A failure leaves the earlier ones as they were."""

    def models(self, state: State, key: str) -> list[str]:
        """The language models that a build may ask."""
        return []

    def prefetch(self, state: State, keys: Sequence[str], work: Work) -> None:
        """Ask models for several partitions at once, so that the connections stay busy."""
        return

    def estimate(self, state: State, key: str, session: "Session") -> Estimate:
        """What a build would ask of its ``models``."""
        return Estimate()

    def make(self, state: State, key: str, work: Work) -> Manifest:
        """Build the partition, check it, and record what it was made of."""
        partition = Partition(self.name, key)
        # Taken first, so that what changes during the build leaves the partition stale.
        fingerprint, last = state.fingerprint(partition), state.manifest(partition)
        built = self.build(state, key, work)
        manifest = Manifest(
            inputs={**fingerprint, **built.inputs},
            version=built.version,
            outputs=describe_outputs(state.project, built.files),
            summary=dict(built.summary),
            unfinished=built.unfinished,
            origin=last.origin if last and built.earlier else state.origin(partition),
            earlier=built.earlier,
        )
        after = state.having(partition, manifest)
        faults = {check.name: check.find_fault(after, key) for check in self.checks}
        manifest = replace(manifest, failed_checks={k: v for k, v in faults.items() if v})
        save_manifest(state.manifest_file(partition), manifest)
        return manifest
