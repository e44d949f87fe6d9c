"""Whether sentences still stand on the pages that their provenance names."""

import hashlib
from functools import cache

import polars as pl

from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.corpus.roots import root_at
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection


def mismatches(project: Project, collection: Collection, sentences: pl.DataFrame) -> list[str]:
    """A line for each sentence that stands on a page which has changed or is gone."""
    root = root_at(project.path(collection.root or "."))

    @cache
    def fault(path: str, sha256: str) -> str | None:
        try:
            data = root.read(path)
        except UnreadablePageError as error:
            return f"{path} {error}"
        return None if hashlib.sha256(data).hexdigest() == sha256 else f"{path} has changed"

    lines = []
    for sentence, pages in sentences.select("id", "provenance").iter_rows():
        faults = (fault(page["path"], page["sha256"]) for page in pages or ())
        if first := next(filter(None, faults), None):
            lines.append(f"sentence {sentence}: {first}")
    return lines
