"""From the files of some documents to the table of their sentences."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.aussage import why_dropped
from famulus_pipeline.corpus.flow import passages
from famulus_pipeline.corpus.formats.read import PageReader, page_bytes
from famulus_pipeline.corpus.language import with_language
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.page import Block, UnreadablePageError
from famulus_pipeline.corpus.reading import readings
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCES


@dataclass
class Tally:
    """What reading one document found."""

    counts: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    content: str = ""


def read_documents(
    root: Path, name: str, collection: Collection, documents: Sequence[Document]
) -> tuple[pl.DataFrame, list[Tally]]:
    """All sentences of these documents in order, and a tally for each document."""
    reader = PageReader(collection.xpath)
    sources: list[tuple[str, int, str | None, str, int]] = []
    rows = []
    tallies = []

    def blocks(document: Document, tally: Tally) -> Iterator[tuple[Block, int] | None]:
        last = None
        for (path, _, mtime), number in zip(document.files, document.page_numbers(), strict=True):
            tally.counts["pages"] += 1
            try:
                data = page_bytes(f"{root}/{path}")
                read = reader.read(data)
            except UnreadablePageError as error:
                tally.counts["unreadable_pages"] += 1
                tally.problems.append(error.at(path))
                continue
            if last is not None and number > last + 1:
                yield None
            last = number
            sources.append((path, number, read.ocr_model, hashlib.sha256(data).hexdigest(), mtime))
            for block in read.blocks:
                if block.role in page.READ:
                    tally.counts["read"] += len(block.text)
                    yield block, len(sources) - 1
                else:
                    tally.unread[block.role] += len(block.text)

    for document in documents:
        tallies.append(tally := Tally())
        for passage in passages(blocks(document, tally)):
            rows += [(document.name, *row) for row in passage.sentences()]
    schema = {
        "document": pl.String,
        "marked": pl.String,
        "role": pl.String,
        "first": pl.Int64,
        "last": pl.Int64,
    }
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(
        text=pl.col("marked").str.replace_many(dict.fromkeys(page.MARKS, "")),
        reading=readings(pl.col("marked")),
        collection=pl.lit(name),
        position=pl.int_range(pl.len()).over("document"),
    )
    frame = with_language(frame).with_columns(dropped=why_dropped())
    ids = [
        hashlib.sha256(f"{name}\n{d}\n{t}".encode()).hexdigest()[:16]
        for d, t in frame.select("document", "text").iter_rows()
    ]
    pages = (
        pl.DataFrame(
            sources,
            {
                "path": pl.String,
                "page": pl.Int64,
                "ocr_model": pl.String,
                "sha256": pl.String,
                "mtime": pl.Int64,
            },
            orient="row",
        )
        .with_columns(pl.from_epoch("mtime", "ns").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
        .to_struct()
    )
    on = frame.select(n=pl.int_ranges("first", pl.col("last") + 1)).with_row_index().explode("n")
    provenance = (
        on.with_columns(provenance=pages.gather(on["n"]))
        .group_by("index", maintain_order=True)
        .agg("provenance")["provenance"]
    )
    frame = frame.with_columns(provenance, id=pl.Series(ids, dtype=pl.String))
    frame = frame.with_columns(
        dropped=pl.coalesce(
            "dropped", pl.when(~pl.col("id").is_first_distinct()).then(pl.lit("repeated"))
        )
    )
    return frame.select(SENTENCES.names()), tallies
