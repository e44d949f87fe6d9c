"""Reading documents into the store's shards, in several processes where that pays."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from famulus_pipeline.corpus.documents import DocumentReader
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.store import Entry
from famulus_pipeline.corpus.table import sentence_table
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import Collection

_PAGES_A_SHARD = 1000
_BYTES_A_SHARD = 16 * 2**20
# A process takes as long to start as a few shards take to read, and holds about 200 MB.
_SHARDS_A_PROCESS = 3
_MOST_PROCESSES = 4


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

    def write_all(self, documents: Sequence[Document]) -> Iterator[list[Entry]]:
        """Write the documents, and yield the entries of each shard when it is done."""
        batches = list(_batches(documents))
        processes = min(len(batches) // _SHARDS_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
        if processes < 2:
            yield from map(self._write, batches)
            return
        # Unlike the standard library's pool, this one needs no main guard in the caller's script.
        from joblib.externals.loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(processes, env={"POLARS_MAX_THREADS": "1"})
        try:
            yield from pool.map(self._write, batches)
        finally:
            pool.shutdown(kill_workers=True)

    def _write(self, documents: list[Document]) -> list[Entry]:
        reader = DocumentReader(self.root, self.collection)
        texts = {document.name: reader.read(document) for document in documents}
        frame = sentence_table(self.name, texts)
        columns = [frame[name].to_list() for name in ("id", "reading", "language", "dropped")]
        # A new name each time: the earlier store stays whole until the catalogue is replaced.
        shard = f"{os.urandom(8).hex()}.parquet"
        with replacing(self.folder / shard) as aside:
            frame.write_parquet(aside, compression="lz4", statistics=False)
        entries, offset = [], 0
        for document, (sentences, _, tally) in zip(documents, texts.values(), strict=True):
            ids, readings, languages, dropped = (
                c[offset : offset + len(sentences)] for c in columns
            )
            content = "\n".join([*ids, *readings, *languages, *(why or "" for why in dropped)])
            kept = (code for code, why in zip(languages, dropped, strict=True) if why is None)
            entries.append(
                Entry(
                    document=document.name,
                    made_from="" if tally.retry else self.fingerprint(document),
                    content=hashlib.sha256(content.encode()).hexdigest(),
                    shard=shard,
                    offset=offset,
                    rows=len(sentences),
                    counts=dict(tally.counts),
                    dropped=dict(Counter(filter(None, dropped))),
                    languages=dict(Counter(kept)),
                    unread=dict(tally.unread),
                    unread_paths=dict(tally.unread_paths.most_common(5)),
                    problems=tally.problems,
                )
            )
            offset += len(sentences)
        return entries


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
