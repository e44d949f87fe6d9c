"""Which sentences are searched, and the index of their words."""

from pathlib import Path

import polars as pl

from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.search.full_text import write_index

# A question, a heading or a sentence with one unreadable word is no item for a benchmark, but can
# be just the passage sought.
_SAYS_SOMETHING = pl.col("dropped").is_null() | (
    (pl.col("dropped") != "repeated")
    & pl.col("reading").str.contains(r"(?:\p{L}{2}\S* .*){2}\p{L}{2}")
)


def searchable(project: Project, name: str, collection: Collection) -> pl.LazyFrame:
    """In reading order: the statements, and all other sentences of three words or more."""
    if collection.gold:
        return load_table(project, name, "sample").lazy()
    return all_sentences(project, name).filter(_SAYS_SOMETHING)


def index_folder(project: Project, name: str) -> Path:
    """Where a collection's indexes lie."""
    return project.state / "search" / file_name(name)


def text_file(project: Project, name: str) -> Path:
    """A collection's full-text index."""
    return index_folder(project, name) / "text.duckdb"


def build_index(
    project: Project, name: str, collection: Collection, progress: Progress = silent
) -> tuple[list[Path], int]:
    """Index a collection's words, and return the files and how many sentences they hold."""
    readings = searchable(project, name, collection).select("reading").collect().to_series()
    write_index(text_file(project, name), readings, progress, f"index {name}")
    return [text_file(project, name)], len(readings)
