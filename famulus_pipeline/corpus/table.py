"""Split documents as rows of ``SENTENCES``. All work on text is done column by column."""

import hashlib
from collections.abc import Mapping

import polars as pl

from famulus_pipeline.corpus.aussage import why_dropped
from famulus_pipeline.corpus.documents import DocumentText, Source
from famulus_pipeline.corpus.language import language_column, spaced_words
from famulus_pipeline.corpus.page import MARKS
from famulus_pipeline.corpus.reading import readings
from famulus_pipeline.project.tables import SENTENCES

_ROWS = {"marked": pl.String, "role": pl.String, "first": pl.Int64, "last": pl.Int64}
_SOURCES = dict(
    zip(Source._fields, (pl.String, pl.Int64, pl.String, pl.String, pl.Int64), strict=True)
)
_ANY_MARK = f"[{''.join(MARKS)}]"


def sentence_table(collection: str, documents: Mapping[str, DocumentText]) -> pl.DataFrame:
    """The sentences of these documents, in order."""
    rows = [row for document in documents.values() for row in document.sentences]
    if not rows:
        return SENTENCES.to_frame()
    owners = pl.DataFrame(
        [(name, len(text.sentences), len(text.sources)) for name, text in documents.items()],
        ["document", "sentences", "sources"],
        orient="row",
    ).select(
        pl.col("document").repeat_by("sentences").explode(empty_as_null=False),
        position=pl.int_ranges("sentences").explode(empty_as_null=False),
        earlier=(pl.col("sources").cum_sum() - pl.col("sources"))
        .repeat_by("sentences")
        .explode(empty_as_null=False),
    )
    frame = (
        pl.DataFrame(dict(zip(_ROWS, zip(*rows, strict=True), strict=True)), _ROWS)
        .hstack(owners)
        .with_columns(
            text=pl.col("marked")
            .str.replace_all(_ANY_MARK, "")
            .str.replace_all("  +", " ")
            .str.strip_chars(" "),
            reading=readings(pl.col("marked")),
            collection=pl.lit(collection),
        )
        .with_columns(spaced=spaced_words(pl.col("reading")))
    )
    sources = [source for document in documents.values() for source in document.sources]
    frame = frame.with_columns(
        language_column(frame["spaced"], frame["document"]),
        _ids(frame),
        _provenance(frame, sources),
    )
    return frame.with_columns(dropped=why_dropped(frame)).select(SENTENCES.names())


def _ids(frame: pl.DataFrame) -> pl.Series:
    keys = frame.select(pl.concat_str("collection", "document", "text", separator="\n")).to_series()
    sha256 = hashlib.sha256
    return pl.Series(
        "id", [sha256(key).hexdigest() for key in keys.cast(pl.Binary).to_list()]
    ).str.head(16)


def _provenance(frame: pl.DataFrame, sources: list[Source]) -> pl.Series:
    pages = pl.DataFrame(sources, _SOURCES, orient="row").with_columns(
        pl.from_epoch("mtime", "ns").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    )
    first, last = (pl.col(end) + pl.col("earlier") for end in ("first", "last"))
    on = frame.select(place=pl.int_ranges(first, last + 1)).with_row_index().explode("place")
    listed = on.with_columns(provenance=pages.to_struct().gather(on["place"]))
    return listed.group_by("index", maintain_order=True).agg("provenance")["provenance"]
