"""The tables that the stages keep for each collection."""

from pathlib import Path
from typing import Literal

import polars as pl

from famulus_pipeline.project.files import file_name, replacing
from famulus_pipeline.project.folder import Project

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
    path = _file(project, collection, kept)
    with replacing(path) as aside:
        table.write_parquet(aside)
    return path


def load_table(project: Project, collection: str, kept: Kept) -> pl.DataFrame:
    """One of a collection's tables."""
    return pl.read_parquet(_file(project, collection, kept), glob=False)


def _file(project: Project, collection: str, kept: Kept) -> Path:
    return project.state / "tables" / file_name(collection) / f"{kept}.parquet"
