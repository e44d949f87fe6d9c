"""The tables that the stages keep for each collection."""

from pathlib import Path
from typing import Literal, get_args

import polars as pl

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import file_name, replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.tables import scan_sentences

Kept = Literal[
    "sample",  # SENTENCES: the harvest's sample
    "probes",  # PROBES: what the generators have written
    "probed-sentences",  # SENTENCE_CONTENT: the sample, and others that have probes
    "benchmark-probes",  # PROBES, with the reviewed ones that have lost their page
    "benchmark-sentences",  # SENTENCE_CONTENT of these
    "pairs",  # PAIRS, with the gold before review
]


def save_table(project: Project, collection: str, kept: Kept, table: pl.DataFrame) -> Path:
    """Replace one of a collection's tables."""
    path = table_file(project, collection, kept)
    with replacing(path) as aside:
        table.write_parquet(aside)
    return path


def load_table(project: Project, collection: str, kept: Kept) -> pl.DataFrame:
    """One of a collection's tables, such as ``sample``, ``probes`` or ``pairs``."""
    return scan_table(project, collection, kept).collect()


def scan_table(project: Project, collection: str, kept: Kept) -> pl.LazyFrame:
    """The same table, of which only the rows and columns that are used are read."""
    if kept not in get_args(Kept):
        raise InputError(f"There is no table {kept}. The tables are: {', '.join(get_args(Kept))}.")
    if not (path := table_file(project, collection, kept)).exists():
        raise InputError(
            f"{collection} has no table {kept}. Check its name, or run `famulus-logic refresh`."
        )
    return scan_sentences(path) if kept == "sample" else pl.scan_parquet(path, glob=False)


def table_file(project: Project, collection: str, kept: Kept) -> Path:
    """Where the table is."""
    return project.state / "tables" / file_name(collection) / f"{kept}.parquet"
