"""The last benchmark of each collection, kept as data in ``runs/benchmarks``.

A new release may harvest other sentences or draw other lists. Where a model was paid on the old
ones, they stay in use until the user asks for a rebuild.
"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from famulus_pipeline.gold.written_store import store_files
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.files import file_name, replacing
from famulus_pipeline.project.folder import Project

if TYPE_CHECKING:
    import polars as pl

Table = Literal["benchmark-sentences", "benchmark-probes", "pairs"]
_PAID = "paid"


def kept_folder(project: Project, name: str) -> Path:
    """Where a collection's last benchmark is."""
    return project.runs / "benchmarks" / file_name(name)


def store_benchmark(project: Project, name: str) -> list[Path]:
    """Keep the tables of the collection's present benchmark, and return the files."""
    from famulus_pipeline.project.shelf import table_file

    files = {table: kept_folder(project, name) / f"{table}.parquet" for table in get_args(Table)}
    for table, file in files.items():
        with replacing(file) as aside:
            shutil.copyfile(table_file(project, name, table), aside)
    return list(files.values())


def kept_table(project: Project, name: str, table: Table) -> "pl.DataFrame":
    """A table of the last benchmark, under the collection's present name."""
    import polars as pl

    frame = pl.read_parquet(kept_folder(project, name) / f"{table}.parquet", glob=False)
    if "board" in frame.columns:
        frame = frame.with_columns(pl.col("board").str.replace("imported:.*", "imported:"))
        frame = frame.with_columns(pl.col("board").replace("imported:", f"imported:{name}"))
    return frame.with_columns(collection=pl.lit(name)) if "collection" in frame.columns else frame


def mark_as_paid(project: Project, name: str) -> None:
    """Record that a language model is asked about the collection's benchmark."""
    kept_folder(project, name).mkdir(parents=True, exist_ok=True)
    (kept_folder(project, name) / _PAID).touch()


def was_paid_for(state: State, name: str) -> bool:
    """Whether the collection has a benchmark, and a language model wrote or judged its probes."""
    folder = kept_folder(state.project, name)
    asked = (folder / _PAID).exists() or store_files(state.project, name)
    return bool(asked) and (folder / "pairs.parquet").exists()


def is_held(state: State, name: str) -> bool:
    """Whether the last benchmark stays as it is, because a rebuild would follow from new code."""
    return state.upgraded(Partition("benchmark", name)) and was_paid_for(state, name)
