"""The pairs behind the cells of the error matrices: a few of each, and none that is private."""

from collections.abc import Collection, Iterable
from typing import Any

import polars as pl

from famulus_pipeline.corpus.store import CATALOGUE, all_sentences, store_folder
from famulus_pipeline.logic.relations import LABELS, labels_in
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.standings import Entry
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.runs.store import TEXTS, load_run, scan_answers, under_verdicts

PAIRS_A_CELL = 50
#: What all samples together may weigh, so that the page stays under 10 MB.
MAX_BYTES = 5_000_000
#: Of a pair, the page gets these texts in this order.
FIELDS = ("gold", "predicted", "sentence", "probe", "role", "source", "detail")

_CELL, _IDS = ("gold", "predicted"), ("probe_id", "sentence_id")
_LABELS = (*_IDS, *_CELL, "role", "gold_status", "near_miss", "mimics")
_MAX_DETAIL, _MISTAKES = 300, 6


def cell_samples(
    project: Project, entries: Iterable[Entry], public: Collection[str]
) -> pl.DataFrame:
    """For each entry, by its number, the first pairs of each cell in a fixed random order.

    The order is the same for all entries, so classifiers are shown on the same pairs. Only pairs
    of the ``public`` collections are drawn.
    """
    drawn = [_draw(project, entry, public).with_columns(entry=n) for n, entry in enumerate(entries)]
    if not drawn:
        return pl.DataFrame(schema={"entry": pl.Int32, **dict.fromkeys(FIELDS, pl.String)})
    samples = _with_sources(project, pl.concat(drawn)).sort("place", maintain_order=True)
    # Each text is stored once. If the texts are many or long, every cell shows fewer pairs.
    weight = pl.sum_horizontal(
        pl.col(FIELDS).str.len_bytes() * pl.col(FIELDS).is_first_distinct() + 6
    )
    return samples.filter(weight.cum_sum() <= MAX_BYTES)


def packed(samples: pl.DataFrame, entries: int) -> dict[str, Any]:
    """The samples for the page: ``texts``, and for each entry its pairs as places among them."""
    filled = samples.with_columns(pl.col(FIELDS).fill_null(""))
    texts = pl.concat(filled[name] for name in FIELDS).unique(maintain_order=True)
    pairs: list[list[list[int]]] = [[] for _ in range(entries)]
    coded = filled.select("entry", pl.col(FIELDS).cast(pl.Enum(texts)).to_physical())
    for entry, *places in coded.iter_rows():
        pairs[entry].append(places)
    return {"fields": FIELDS, "texts": texts.to_list(), "pairs": pairs}


def mistakes_table(samples: pl.DataFrame, entry: int, words: Wording) -> Table:
    """One pair for each of the commonest confusions."""
    rows: list[list[Cell]] = []
    if len(samples):
        firsts = samples.filter(entry=entry, place=0).sort("count", *_CELL, descending=True)
        rows = [
            [pair["sentence"], pair["probe"], pair["gold"], answer, Figure.count(pair["count"])]
            for pair in firsts.iter_rows(named=True)
            if (answer := pair["predicted"]) in LABELS and answer not in labels_in(pair["gold"])
        ]
    header = [words(key) for key in ("sentence", "probe", "gold", "answer", "such_pairs")]
    return Table("mistakes", words("mistakes"), header, rows[:_MISTAKES], words)


def _draw(project: Project, entry: Entry, public: Collection[str]) -> pl.DataFrame:
    """The runs are read one by one, and texts only for the pairs drawn, to keep memory low."""
    records = [load_run(project.runs, run_id) for run_id in entry["runs"].values()]
    drawn, counts = [], []
    for record in records:
        stored = scan_answers(project.runs, record)
        pairs = under_verdicts(stored.select(_LABELS).collect(), record.verdicts).select(_LABELS)
        counts.append(pairs.group_by(_CELL).len("count"))
        first = _first_of_cells(pairs if record.collection in public else pairs.clear())
        texts = stored.filter(pl.col("probe_id").is_in(first["probe_id"].implode()))
        texts = texts.select(*_IDS, *TEXTS, "rule", "collection")
        drawn.append(first.join(texts.collect(engine="streaming"), on=_IDS))
    return (
        _first_of_cells(pl.concat(drawn))
        .join(pl.concat(counts).group_by(_CELL).sum(), on=_CELL)
        .sort("place", *_CELL)
        .select(
            *("gold", "predicted", "sentence", "probe", "place", "count"),
            *("collection", "sentence_id"),
            pl.col("detail").str.head(_MAX_DETAIL),
            role=pl.concat_str(
                pl.col("role").str.replace("_", " "),
                pl.coalesce("near_miss", "rule"),
                "gold_status",
                separator=" · ",
                ignore_nulls=True,
            ),
        )
    )


def _first_of_cells(pairs: pl.DataFrame) -> pl.DataFrame:
    place = pl.struct(_IDS).hash().rank("ordinal").over(_CELL) - 1
    return pairs.with_columns(place=place).filter(pl.col("place") < PAIRS_A_CELL)


def _with_sources(project: Project, samples: pl.DataFrame) -> pl.DataFrame:
    """Each pair with the pages of its sentence or, if it has none, with its collection."""
    page = pl.element().struct
    named = pl.concat_str(
        page.field("path"), page.field("page"), separator=", p. ", ignore_nulls=True
    )
    pages = [
        all_sentences(project, name)
        .filter(pl.col("id").is_in(pairs["sentence_id"].implode()))
        .select(sentence_id="id", pages=pl.col("provenance").list.eval(named).list.join("; "))
        for (name,), pairs in samples.group_by("collection")
        if (store_folder(project, name) / CATALOGUE).exists()
    ]
    none = pl.LazyFrame(schema={"sentence_id": pl.String, "pages": pl.String})
    known = pl.concat([none, *pages]).unique("sentence_id", keep="first").collect()
    return samples.join(known, on="sentence_id", how="left", maintain_order="left").with_columns(
        source=pl.coalesce("pages", "collection")
    )
