"""The harvest of one collection: all its sentences stored, and a sample of its statements."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock

from famulus_pipeline.corpus import store
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.shards import ShardWriter
from famulus_pipeline.corpus.store import StoredDocument
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest, short_id
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCES

_COUNTS = ("pages", "unreadable_pages", "index_used", "index_stale", "index_unusable")


@dataclass(frozen=True)
class Harvest:
    """What a harvest found."""

    sample: pl.DataFrame
    """Statements as ``SENTENCES``, by document and position."""
    stats: dict[str, Any]
    problems: list[str]
    """A line for each page or index that could not be read."""
    not_read: list[str]
    """A line for each other file or folder that was passed over, with the reason."""
    version: str
    """The hash of all sentences, sampled or not, without their provenance."""
    files: list[Path]
    """What the store consists of."""
    documents_read: int
    """How many documents were new or changed. The others were not opened."""


def harvest(
    project: Project,
    name: str,
    collection: Collection,
    documents: Sequence[Document],
    progress: Progress = silent,
    keep: Iterable[str] = (),
) -> Harvest:
    """Read the documents that changed. A failure leaves the earlier store as it was.

    The sentences whose ids are in ``keep`` come first in the sample of their document.
    """
    folder = store.store_folder(project, name)
    recipe = digest(code_version(__name__), collection.xpath.model_dump(), collection.index_query)
    writer = ShardWriter(project.path(collection.root or "."), name, collection, folder, recipe)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        current = list((known := store.reusable_entries(folder)).values())
        changed = [
            document
            for document in documents
            if document.name not in known
            or known[document.name].made_from != writer.fingerprint(document)
        ]
        try:
            known |= _read(writer, changed, progress)
            entries = [known[document.name] for document in documents]
            _check(writer, entries)
            seed = project.settings.task.seed
            sample = _sample(folder, entries, collection.per_doc, seed, list(keep))
            files = store.commit(folder, entries)
            current = entries
        finally:
            store.sweep(folder, current)
    not_read = [f"{path}: {why}" for document in documents for path, why in document.not_read]
    not_read += [line for entry in entries for line in entry.not_read]
    return Harvest(
        sample=sample,
        stats=_stats(entries, sample) | {"files_not_read": len(not_read)},
        not_read=not_read,
        problems=[problem for entry in entries for problem in entry.problems],
        version=digest([entry.content for entry in entries]),
        files=files,
        documents_read=len(changed),
    )


def _read(
    writer: ShardWriter, documents: list[Document], progress: Progress
) -> dict[str, StoredDocument]:
    pages = {document.name: len(document.files) for document in documents}
    done, total = 0, sum(pages.values())
    entries: dict[str, StoredDocument] = {}
    progress(f"harvest {writer.name}", done, total)
    for written in writer.write_all(documents):
        entries |= {entry.document: entry for entry in written}
        done += sum(pages[entry.document] for entry in written)
        progress(f"harvest {writer.name}", done, total)
    return entries


def _check(writer: ShardWriter, entries: list[StoredDocument]) -> None:
    """Refuse a harvest that would replace the sentences by nothing."""
    name = writer.name
    if any(not entry.made_from for entry in entries) and _is_away(writer.root):
        raise FamulusError(f"The root {writer.root} went away while {name} was read. Mount it.")
    if any(entry.rows for entry in entries):
        return
    if paths := [path for path, _ in _sum(e.unread_paths for e in entries).most_common(3)]:
        key = (
            name
            if re.fullmatch(r"[\w-]+", name, re.ASCII)
            else json.dumps(name, ensure_ascii=False)
        )
        skipping = " Check xpath.skip too." if writer.collection.xpath.skip else ""
        raise InputError(
            f"The pages of {name} have text, but none of it is read. It stands in "
            f"{', '.join(paths)}.{skipping}\nIn famulus.toml, under [collections.{key}], put: "
            f"xpath.text = {json.dumps(paths[0], ensure_ascii=False)}"
        )
    problem = next((problem for entry in entries for problem in entry.problems), None)
    cause = f"The first problem: {problem}" if problem else "famulus-logic inspect FILE shows one"
    raise FamulusError(f"No page of {name} has text that can be read. {cause}.")


def _is_away(root: Path) -> bool:
    """A drive that is unmounted may leave an empty folder."""
    return not root.is_file() and not any(root.glob("[!.]*"))


def _sample(
    folder: Path, entries: list[StoredDocument], per_doc: int, seed: int, keep: list[str]
) -> pl.DataFrame:
    """The first statements of each document in a fixed order: a new one displaces at most one.

    Those to keep come first, then those that stand alone, then the others, each by seeded rank.
    """
    # An id is a hash already, so the seed only has to reorder the ids.
    key, factor = (pl.lit(int(short_id(seed, n), 16) | 1, pl.UInt64) for n in range(2))
    rank = pl.col("id").str.to_integer(base=16, dtype=pl.UInt64).xor(key) * factor
    kept = pl.col("id").is_in(pl.Series(keep, dtype=pl.String).implode())
    turn = pl.when(kept).then(0).when("standalone").then(1).otherwise(2).cast(pl.UInt64)
    order = turn * 2**62 + rank // 4
    parts = []
    for stretch in store.stretches(folder, entries):
        wanted = pl.col("dropped").is_null()
        if per_doc:
            place = order.rank("ordinal").over("document")
            lowest = stretch.filter(wanted).filter(place <= per_doc)
            wanted &= pl.col("id").is_in(lowest.select("id").collect().to_series().implode())
        # A filtered frame keeps the whole shard's strings alive, and a copy does not.
        parts.append(pl.read_ipc(stretch.filter(wanted).collect().write_ipc(None).getvalue()))
    return pl.concat([SENTENCES.to_frame(), *parts])


def _stats(entries: list[StoredDocument], sample: pl.DataFrame) -> dict[str, Any]:
    counts = _sum(entry.counts for entry in entries)
    unread = _sum(entry.unread for entry in entries)
    languages = _sum(entry.languages for entry in entries)
    characters = counts["characters"] + unread.total()
    return {
        "documents": len(entries),
        **{key: counts[key] for key in _COUNTS},
        "sentences": sum(entry.rows for entry in entries),
        "statements": languages.total(),
        "standalone": counts["standalone"],
        "sampled": len(sample),
        "languages": dict(languages.most_common()),
        "dropped": dict(_sum(entry.dropped for entry in entries).most_common()),
        "unread_share": round(unread.total() / characters, 4),
        "unread_characters": dict(unread.most_common()),
    }


def _sum(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return total
