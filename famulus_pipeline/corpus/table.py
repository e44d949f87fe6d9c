"""Split documents as rows of ``SENTENCES``. All work on text is done column by column."""

from collections.abc import Mapping
from hashlib import blake2b
from itertools import pairwise

import polars as pl

from famulus_pipeline.corpus.aussage import why_dropped, why_repeated
from famulus_pipeline.corpus.documents import DocumentText, Source
from famulus_pipeline.corpus.flow import Sentence
from famulus_pipeline.corpus.language import language_column, spaced_words
from famulus_pipeline.corpus.page import MARKS
from famulus_pipeline.corpus.reading import readings
from famulus_pipeline.corpus.standalone import stands_alone
from famulus_pipeline.project.tables import PROVENANCE, SENTENCES

_SOURCES = pl.Schema({name: PROVENANCE.to_schema()[name] for name in Source._fields})
_SOURCES["mtime"] = pl.Int64()
_ROWS = pl.Schema(
    {"marked": pl.String(), "role": pl.String(), "first": pl.Int64(), "last": pl.Int64()}
    | {"regions": pl.String()}
)
_AT_ONCE = 25_000  # sentences of one document, which bounds the memory for a very long one
_ANY_MARK = f"[{''.join(MARKS)}]"


def sentence_table(
    collection: str,
    documents: Mapping[str, DocumentText],
    first_paths: Mapping[str, str | None] | None = None,
) -> pl.DataFrame:
    """The sentences of these documents, in order.

    Ids are made from a document's first path, so that renaming its folder changes none.
    """
    rows = [row for document in documents.values() for row in document.sentences]
    if not rows:
        return SENTENCES.to_frame()
    paths = {name: (first_paths or {}).get(name) or f"{collection}/{name}" for name in documents}
    salts = {name: path.replace("/", "\n", 1) for name, path in paths.items()}
    owners = _owners(documents).with_columns(salt=pl.col("document").replace_strict(salts))
    pages = _pages(documents)
    # Cuts fall at fixed places within a document, so its neighbours change none of its verdicts.
    cuts = ((owners["position"] > 0) & (owners["position"] % _AT_ONCE == 0)).arg_true()
    frame = pl.concat(
        _judged(collection, rows[start:end], owners[start:end], pages)
        for start, end in pairwise([0, *cuts, len(rows)])
    )
    return frame.with_columns(dropped=pl.coalesce("dropped", why_repeated()))


def _judged(
    collection: str, rows: list[Sentence], owners: pl.DataFrame, pages: pl.DataFrame
) -> pl.DataFrame:
    frame = pl.DataFrame({name: [row[n] for row in rows] for n, name in enumerate(_ROWS)}, _ROWS)
    unmarked = pl.col("marked").str.replace_all(_ANY_MARK, "")
    frame = frame.hstack(owners).with_columns(
        text=unmarked.str.replace_all("  +", " ").str.strip_chars(" "),
        reading=readings(pl.col("marked")),
        collection=pl.lit(collection),
    )
    frame = frame.with_columns(spaced=spaced_words(pl.col("reading")))
    frame = frame.with_columns(
        language=language_column(frame["spaced"], frame["document"]),
        id=_ids(frame),
        provenance=_provenance(frame, pages),
    )
    frame = frame.with_columns(dropped=why_dropped(frame))
    return frame.with_columns(standalone=stands_alone(frame)).select(SENTENCES.names())


def _owners(documents: Mapping[str, DocumentText]) -> pl.DataFrame:
    """For each sentence its document, its position, and the pages of the documents before."""
    sizes = [(name, len(text.sentences), len(text.sources)) for name, text in documents.items()]
    return (
        pl.DataFrame(sizes, ["document", "sentences", "sources"], orient="row")
        .select(
            "document",
            position=pl.int_ranges("sentences"),
            earlier=pl.col("sources").cum_sum() - pl.col("sources"),
        )
        .explode("position", empty_as_null=False)
    )


def _ids(frame: pl.DataFrame) -> pl.Series:
    key = pl.concat_str("salt", "text", separator="\n").cast(pl.Binary)
    keys = frame.select(key).to_series().to_list()
    return pl.Series([blake2b(key, digest_size=8).hexdigest() for key in keys])


def _pages(documents: Mapping[str, DocumentText]) -> pl.DataFrame:
    sources = [source for document in documents.values() for source in document.sources]
    return pl.DataFrame(sources, _SOURCES, orient="row").with_columns(
        pl.from_epoch("mtime", "ns").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    )


def _provenance(frame: pl.DataFrame, pages: pl.DataFrame) -> pl.Series:
    spans = frame.select(pl.col("first", "last") + pl.col("earlier"), "regions").with_columns(
        run=pl.struct(pl.all()).rle_id()
    )
    # Sentences in the same place share one list, which is built once.
    places = (
        spans.unique("run", maintain_order=True)
        .select(
            "run",
            place=pl.int_ranges("first", pl.col("last") + 1),
            region=pl.col("regions").fill_null("").str.split(";"),
        )
        .explode("place", "region")
    )
    regions = places.select(pl.col("region").replace("", None))
    listed = places.select("run", pages=pages[places["place"]].hstack(regions).to_struct())
    return listed.group_by("run", maintain_order=True).agg("pages")["pages"].gather(spans["run"])
