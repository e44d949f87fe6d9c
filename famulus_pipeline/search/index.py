"""Building a collection's index, and drawing a shortlist from the indexes of several."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.classifiers.nli.models import converted_folder, fetch
from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.search.full_text import FullText, write_index
from famulus_pipeline.search.locations import (
    embedding_model,
    note_asked,
    text_file,
    usable_model,
    vector_file,
)
from famulus_pipeline.search.vectors import Embed, similarities, write_vectors

#: Of the full-text score beside the cosine. A claim in another language shares few terms with any
#: sentence, so its embedding decides.
_WEIGHT_OF_WORDS = 0.5


@dataclass(frozen=True)
class Shortlist:
    """The statements that are nearest to a claim."""

    sentences: list[tuple[str, str]]
    """Each one's collection and id, the nearest first."""
    searched: int
    embeddings: str | None


def searchable(project: Project, name: str, collection: Collection) -> pl.LazyFrame:
    """Every sentence of a collection, in reading order, and not only its sample."""
    if collection.gold:
        return load_table(project, name, "sample").lazy()
    return all_sentences(project, name)


def want_embeddings(project: Project, collections: Sequence[str]) -> None:
    """Have these collections embedded from now on, provided that the model can be had."""
    if model := usable_model(project):
        try:
            fetch(project, model)
        except FamulusError as error:
            remedy = 'For words alone, set embeddings = "" under [search] in famulus.toml.'
            raise FamulusError(f"{error}\n{remedy}") from error
        for name in collections:
            note_asked(project, name)


def build_index(
    project: Project, name: str, collection: Collection, progress: Progress = silent
) -> tuple[list[Path], int]:
    """Index a collection's statements, and return the files and how many they hold."""
    statements = (
        searchable(project, name, collection)
        .filter(pl.col("dropped").is_null())
        .select("id", "reading")
        .collect()
    )
    files = []
    if model := embedding_model(project, name):
        files.append(vector_file(project, name, model))
        write_vectors(files[0], statements, _embed(project, model), progress, f"embed {name}")
    write_index(text_file(project, name), statements, progress, f"index {name}")
    return [text_file(project, name), *files], len(statements)


def shortlist(project: Project, collections: Sequence[str], claim: str, size: int) -> Shortlist:
    """The ``size`` statements of these indexed collections that are nearest to the claim."""
    with closing(FullText([text_file(project, name) for name in collections])) as full_text:
        scores = full_text.scores(claim)
        models = {embedding_model(project, name) for name in collections}
        if model := models.pop() if len(models) == 1 else None:
            (vector,) = _embed(project, model)([claim])
            cosines = [similarities(vector_file(project, n, model), vector) for n in collections]
            if list(map(len, cosines)) != full_text.sizes:
                raise FamulusError("Another call is rebuilding the index. Ask again.")
            scores = _WEIGHT_OF_WORDS * scores + np.concatenate(cosines)
        # Rounded, since DuckDB's threads add the weights in any order.
        scores = scores.round(5)
        least = np.partition(scores, -size)[-size] if len(scores) > size else 0
        places = np.flatnonzero((scores >= least) & (scores > 0))
        best = places[np.argsort(-scores[places], kind="stable")[:size]]
        found = full_text.sentences_at(best.tolist())
    return Shortlist([(collections[part], id_) for part, id_ in found], len(scores), model)


def _embed(project: Project, model: str) -> Embed:
    """The model loads only when there is something to embed."""

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        from famulus_pipeline.search.embedder import load_embedder

        folder, revision = fetch(project, model)
        return load_embedder(folder, converted_folder(project, revision)).embed(texts)

    return embed
