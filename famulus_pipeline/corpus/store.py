"""Every sentence of a collection's last harvest."""

from pathlib import Path

import polars as pl

from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project


def store_path(project: Project, name: str) -> Path:
    """Where the sentences are kept."""
    return project.state / "corpus" / file_name(name) / "sentences.parquet"


def all_sentences(project: Project, name: str) -> pl.LazyFrame:
    """Every sentence in reading order, dropped ones too."""
    return pl.scan_parquet(store_path(project, name))
