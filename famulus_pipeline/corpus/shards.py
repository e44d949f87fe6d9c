"""Reading documents into the store's shards, in several processes where that pays."""

import gc
import hashlib
import os
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from famulus_pipeline.corpus.documents import DocumentReader
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.store import StoredDocument
from famulus_pipeline.corpus.table import sentence_table
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import Collection

_PAGES_A_SHARD = 1000
_BYTES_A_SHARD = 32 * 2**20
# A process takes as long to start as a few shards take to read, and holds about 200 MB.
_SHARDS_A_PROCESS = 2
_MOST_PROCESSES = 4
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class ShardWriter:
    """Reads documents of one collection. It is sent to other processes as it is."""

    root: Path
    name: str
    collection: Collection
    folder: Path
    recipe: str
    """The fingerprint of all but the files that shapes a document's sentences."""

    def fingerprint(self, document: Document) -> str:
        """Equal where the document's stored sentences are still right."""
        return short_id(self.recipe, document.version)

    def write_all(self, documents: Sequence[Document]) -> Iterator[list[StoredDocument]]:
        """Write the documents, and yield the entries of each shard when it is done."""
        batches = deque(_batches(documents))
        processes = min(len(batches) // _SHARDS_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
        if processes < 2:
            yield from map(self._write, batches)
            return
        # Unlike the standard library's pool, this one needs no main guard in the caller's script.
        from joblib.externals.loky import ProcessPoolExecutor

        others = processes - 1
        pool = ProcessPoolExecutor(others, env=_ONE_THREAD)
        running: list[Future[list[StoredDocument]]] = []
        try:
            # This process takes its share: it is ready while the others still start.
            while batches:
                while len(running) < 2 * others and len(batches) > 1:
                    running.append(pool.submit(self._write, batches.pop()))
                yield self._write(batches.popleft())
                for future in [future for future in running if future.done()]:
                    running.remove(future)
                    yield future.result()
            yield from (future.result() for future in running)
        finally:
            pool.shutdown(kill_workers=True)

    def _write(self, documents: list[Document]) -> list[StoredDocument]:
        reader = DocumentReader(self.root, self.collection)
        with _without_gc():
            texts = {document.name: reader.read(document) for document in documents}
            first_paths = {document.name: document.first_path for document in documents}
            frame = sentence_table(self.name, texts, first_paths)
        # A new name each time: the earlier store stays whole until the catalogue is replaced.
        shard = f"{os.urandom(8).hex()}.parquet"
        with replacing(self.folder / shard) as aside:
            frame.write_parquet(aside, compression="lz4", statistics=False)
        contents = _content_hashes(frame)
        dropped = _counts(frame.drop_nulls("dropped"), "dropped")
        languages = _counts(frame.filter(pl.col("dropped").is_null()), "language")
        alone = _counts(frame.filter("standalone"), "language")
        entries, offset = [], 0
        for document, (sentences, _, tally) in zip(documents, texts.values(), strict=True):
            entries.append(
                StoredDocument(
                    document=document.name,
                    made_from="" if tally.retry else self.fingerprint(document),
                    content=contents.get(document.name, ""),
                    shard=shard,
                    offset=offset,
                    rows=len(sentences),
                    counts={**tally.counts, "standalone": sum(alone[document.name].values())},
                    dropped=dropped[document.name],
                    languages=languages[document.name],
                    unread=dict(tally.unread),
                    unread_paths=dict(tally.unread_paths.most_common(5)),
                    problems=tally.problems,
                    not_read=tally.not_read,
                )
            )
            offset += len(sentences)
        return entries


@contextmanager
def _without_gc() -> Iterator[None]:
    """Reading makes many tuples and no cycles; looking for cycles costs a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _content_hashes(frame: pl.DataFrame) -> dict[str, str]:
    # The id stands for collection, document and text.
    columns = ("id", "language", "dropped", "reading", pl.lit("\n"))
    row = pl.concat_str(*columns, separator=" ", ignore_nulls=True)
    hashers = {document: hashlib.sha256() for document in frame["document"].unique()}
    for rows in frame.iter_slices(50_000):
        joined = rows.select("document", row=row).group_by("document").agg(pl.col("row").str.join())
        for document, content in joined.cast({"row": pl.Binary}).iter_rows():
            hashers[document].update(content)
    return {document: hasher.hexdigest() for document, hasher in hashers.items()}


def _counts(frame: pl.DataFrame, column: str) -> defaultdict[str, dict[str, int]]:
    counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for document, value, count in (
        frame.group_by("document", column, maintain_order=True).len().rows()
    ):
        counts[document][value] = count
    return counts


def _batches(documents: Sequence[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    pages = size = 0
    for document in documents:
        batch.append(document)
        pages += len(document.files)
        size += sum(file[1] for file in document.files)
        if pages >= _PAGES_A_SHARD or size >= _BYTES_A_SHARD:
            yield batch
            batch, pages, size = [], 0, 0
    if batch:
        yield batch
