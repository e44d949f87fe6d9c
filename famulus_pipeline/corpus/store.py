"""Every sentence of a collection's last harvest, kept so that each document can be reused.

The sentences lie in Parquet shards that never change. A catalogue says which rows of which
shard belong to each document, and replacing it is the one step that makes a harvest current.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path

import polars as pl

from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.files import file_name, read_json, write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.tables import SENTENCES, scan_sentences

CATALOGUE = "catalogue.json"


@dataclass(frozen=True)
class StoredDocument:
    """One document in the catalogue."""

    document: str
    made_from: str
    """The fingerprint of its files, the settings and the code; empty if it must be read again."""
    content: str
    """The hash of its sentences, without provenance."""
    shard: str
    offset: int
    rows: int
    counts: dict[str, int]
    dropped: dict[str, int]
    languages: dict[str, int]
    unread: dict[str, int]
    unread_paths: dict[str, int]
    problems: list[str]
    not_read: list[str] = field(default_factory=list)


def store_folder(project: Project, name: str) -> Path:
    """Where a collection's sentences are kept."""
    return project.state / "corpus" / file_name(name)


def store_path(project: Project, name: str) -> Path:
    """The catalogue, which exists once a collection has been harvested."""
    return store_folder(project, name) / CATALOGUE


def all_sentences(project: Project, name: str) -> pl.LazyFrame:
    """Every sentence of the last harvest in reading order, the dropped ones too."""
    folder = store_folder(project, name)
    if not store_path(project, name).exists():
        raise FamulusError(f"{name} has not been harvested. Run famulus-logic refresh.")
    parts = list(stretches(folder, _entries(folder)))
    return pl.concat(parts) if parts else SENTENCES.to_frame(eager=False)


def stretches(folder: Path, entries: Sequence[StoredDocument]) -> Iterator[pl.LazyFrame]:
    """The sentences of these documents, in frames that hold whole documents."""
    for shard, run in groupby(entries, lambda entry: entry.shard):
        spans: list[tuple[int, int]] = []
        for entry in run:
            follows = bool(spans) and spans[-1][1] == entry.offset
            spans.append((spans.pop()[0] if follows else entry.offset, entry.offset + entry.rows))
        for start, end in spans:
            yield scan_sentences(folder / shard).slice(start, end - start)


def reusable_entries(folder: Path) -> dict[str, StoredDocument]:
    """The documents whose sentences are there, by name. A damaged store has none."""
    try:
        entries = _entries(folder)
    except (InputError, KeyError, TypeError):
        return {}
    whole = {shard for shard in {entry.shard for entry in entries} if _is_whole(folder / shard)}
    return {entry.document: entry for entry in entries if entry.shard in whole}


def commit(folder: Path, entries: Sequence[StoredDocument]) -> list[Path]:
    """Make these the collection's documents, and return the files of the store."""
    write_json(folder / CATALOGUE, {"documents": [asdict(entry) for entry in entries]})
    return [folder / name for name in (CATALOGUE, *sorted({entry.shard for entry in entries}))]


def sweep(folder: Path, keep: Sequence[StoredDocument]) -> None:
    """Delete the shards that none of these entries uses."""
    used = {entry.shard for entry in keep}
    for path in folder.glob("*.parquet"):
        if path.name not in used:
            path.unlink(missing_ok=True)


def _entries(folder: Path) -> list[StoredDocument]:
    return [StoredDocument(**fields) for fields in read_json(folder / CATALOGUE)["documents"]]


def _is_whole(shard: Path) -> bool:
    try:
        return bool(pl.read_parquet_schema(shard))
    except (OSError, pl.exceptions.PolarsError):
        return False
