"""Manifests: what made a partition's outputs, and what they were when it did."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from famulus_pipeline.project.files import file_name, read_json, write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import file_sha256


class Partition(NamedTuple):
    """One unit of work. A key of two parts is joined by ``|``, as in Dagster."""

    stage: str
    key: str = ""

    def __str__(self) -> str:
        return f"{self.stage}[{self.key}]" if self.key else self.stage


class Output(TypedDict):
    """A file as it was written."""

    size: int
    mtime_ns: int
    sha256: str


class Origin(TypedDict):
    """What a paid result comes from. It tells an upgrade from a change that the user has made."""

    choices: str
    """Hash of the user's settings for it."""
    code: str
    """Hash of the code of its stage and of all before it."""


@dataclass(frozen=True)
class Manifest:
    """It is written after the outputs, so a killed build leaves the partition stale."""

    inputs: dict[str, str]
    """The fingerprint, in named parts so that a stale partition can say why."""
    version: str
    """Of the content that later stages depend on."""
    outputs: dict[str, Output]
    """By path from the project folder."""
    summary: dict[str, Any]
    """One of the records in ``summaries``."""
    unfinished: str | None
    failed_checks: dict[str, str] = field(default_factory=dict)
    """By check, what is wrong and how to mend it."""
    origin: Origin | None = None
    earlier: bool = False
    """Whether it is kept as an earlier release made it, because a rebuild would cost money."""
    dagster_run: str | None = None
    """The run that has materialised this version."""


def manifest_file(folder: Path, partition: Partition) -> Path:
    """Where a partition's manifest is, under ``.famulus`` or ``runs``."""
    return folder / "manifests" / partition.stage / f"{file_name(partition.key or 'all')}.json"


def load_manifest(path: Path) -> Manifest | None:
    """None for a partition that was never built."""
    return Manifest(**read_json(path)) if path.exists() else None


def save_manifest(path: Path, manifest: Manifest) -> None:
    """Replace a partition's manifest."""
    write_json(path, asdict(manifest))


def describe_outputs(project: Project, paths: Iterable[Path]) -> dict[str, Output]:
    """These files as they are now."""
    return {
        path.relative_to(project.home).as_posix(): Output(
            size=path.stat().st_size, mtime_ns=path.stat().st_mtime_ns, sha256=file_sha256(path)
        )
        for path in paths
    }


def changed_output(project: Project, manifest: Manifest) -> str | None:
    """What is wrong with the first output that is no longer as it was written."""
    for name, output in manifest.outputs.items():
        path = project.home / name
        if not path.exists():
            return f"{name} is missing"
        now = path.stat()
        untouched = (now.st_size, now.st_mtime_ns) == (output["size"], output["mtime_ns"])
        if not untouched and file_sha256(path) != output["sha256"]:
            return f"{name} was changed"
    return None
