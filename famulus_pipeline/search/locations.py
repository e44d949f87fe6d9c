"""Where the indexes lie, and whether they are to hold embeddings. It imports nothing heavy."""

from pathlib import Path

from famulus_pipeline.classifiers.nli.models import has_extra
from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project


def text_file(project: Project, collection: str) -> Path:
    """A collection's full-text index."""
    return project.state / "search" / file_name(collection) / "text.duckdb"


def vector_file(project: Project, collection: str, model: str) -> Path:
    """A collection's embeddings."""
    return text_file(project, collection).with_name(file_name(model)) / "vectors.npy"


def note_asked(project: Project, collection: str) -> None:
    """From now on, keep this collection's embeddings fresh."""
    _asked(project, collection).parent.mkdir(parents=True, exist_ok=True)
    _asked(project, collection).touch()


def embedding_model(project: Project, collection: str) -> str | None:
    """The model that embeds this collection, if any.

    Embedding a large archive takes long, so it waits until the collection is first searched.
    """
    return usable_model(project) if _asked(project, collection).exists() else None


def usable_model(project: Project) -> str | None:
    """The embedding model of the settings, if the nli extra is there to run it."""
    return (has_extra() and project.settings.search.embeddings) or None


def _asked(project: Project, collection: str) -> Path:
    return project.state / "asked" / file_name(collection)
