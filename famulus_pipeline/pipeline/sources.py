"""Looking at the sources: pages by path, size and mtime, and imported gold by content."""

from dataclasses import replace
from datetime import UTC, datetime

from famulus_pipeline.corpus.layout import Document, list_documents, listing_version
from famulus_pipeline.corpus.observation import Observation, last_observation, save_observation
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Source
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import file_sha256
from famulus_pipeline.project.specs import Collection


def _last_version(state: State, name: str, *, imported: bool) -> str | None:
    seen = last_observation(state.project, name)
    return seen.version if seen and bool(state.collections[name].gold) == imported else None


PAGES = Source(
    "pdai_pages",
    "pages",
    "A collection's pages, by path, size and mtime. They are only ever read.",
    PER_COLLECTION,
    lambda state, name: _last_version(state, name, imported=False),
)
IMPORTED_GOLD = Source(
    "imported_gold",
    "gold file",
    "The file that `famulus-logic import` wrote for a collection, by content.",
    PER_COLLECTION,
    lambda state, name: _last_version(state, name, imported=True),
)


def observe(project: Project, name: str, collection: Collection) -> tuple[str, list[Document]]:
    """The source's version and its documents. Nothing is written."""
    try:
        if collection.gold:
            return file_sha256(project.path(collection.gold)), []
        documents = list_documents(project.path(collection.root or ""), name, collection.glob)
    except OSError as error:
        raise FamulusError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return listing_version(documents), list(documents)


def look_at(project: Project, name: str, collection: Collection) -> list[Document]:
    """Observe the source, and record how it went."""
    last = last_observation(project, name)
    try:
        version, documents = observe(project, name, collection)
    except FamulusError as error:
        note_problem(project, last, str(error))
        raise
    roots = sorted({*(last.roots if last else []), *filter(None, [collection.root])})
    now = datetime.now(UTC).isoformat(timespec="seconds")
    save_observation(project, Observation(name, roots, version, now))
    return documents


def note_problem(project: Project, last: Observation | None, problem: str) -> None:
    """Record that a source has not been harvested since the look ``last``."""
    if last:
        save_observation(project, replace(last, problem=problem))
