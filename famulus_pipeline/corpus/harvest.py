"""The harvest of one collection."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.corpus.documents import read_documents
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.store import store_path
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCE_CONTENT, table_sha256


@dataclass(frozen=True)
class Harvest:
    """What a harvest found."""

    sample: pl.DataFrame
    stats: dict[str, Any]
    problems: list[str]
    version: str
    files: list[Path]


def harvest(
    project: Project,
    name: str,
    collection: Collection,
    documents: Sequence[Document],
    progress: Progress = silent,
) -> Harvest:
    """Read the documents, keep all their sentences, and sample the statements."""
    frame, tallies = read_documents(
        project.path(collection.root or "."), name, collection, documents
    )
    with replacing(store_path(project, name)) as aside:
        frame.write_parquet(aside)
    statements = frame.filter(pl.col("dropped").is_null())
    key = pl.lit(int(short_id(project.settings.task.seed), 16), pl.UInt64)
    rank = pl.col("id").str.to_integer(base=16, dtype=pl.UInt64).xor(key) * pl.lit(
        0x9E3779B97F4A7C15, pl.UInt64
    )
    sample = statements.filter(
        rank.rank("ordinal").over("document") <= (collection.per_doc or len(frame))
    )
    counts = sum((tally.counts for tally in tallies), Counter[str]())
    unread = sum(tally.unread.total() for tally in tallies)
    stats = {
        "documents": len(documents),
        "pages": counts["pages"],
        "unreadable_pages": counts["unreadable_pages"],
        "dropped": dict(Counter(frame["dropped"].drop_nulls())),
        "index_stale": 0,
        "statements": len(statements),
        "sampled": len(sample),
        "unread_share": unread / max(unread + counts["read"], 1),
    }
    problems = [problem for tally in tallies for problem in tally.problems]
    version = table_sha256(frame.select(SENTENCE_CONTENT))
    return Harvest(sample, stats, problems, version, [store_path(project, name)])
