"""Which pages each collection has held, so that its text is recognised under another name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from famulus_pipeline.corpus.layout import Document, page_sha256
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import file_name, read_json, write_json
from famulus_pipeline.project.folder import Project

_HASH_LENGTH = 16
#: A renamed document is recognised if one of so many pages, spread over it, is as it was.
_PAGES_COMPARED = 12


@dataclass(frozen=True)
class Inventory:
    """``data/inventory/NAME.json``. It holds names and hashes, and no text."""

    collection: str
    pages: dict[str, list[str]] = field(default_factory=dict)
    """By document, those that have left included: the hashes of its pages that have statements."""
    first_paths: dict[str, str] = field(default_factory=dict)
    """For each document whose path has changed, the ``COLLECTION/DOCUMENT`` behind its ids."""

    @property
    def hashes(self) -> set[str]:
        """Of all its pages."""
        return {page for pages in self.pages.values() for page in pages}

    def first_path(self, document: str) -> str:
        """Where the document was when it was first harvested."""
        return self.first_paths.get(document, f"{self.collection}/{document}")

    def renamed(self, collection: str) -> "Inventory":
        """The same under a new name of the collection."""
        return Inventory(collection, self.pages, {doc: self.first_path(doc) for doc in self.pages})

    def following(self, root: Path, documents: Sequence[Document]) -> "Inventory":
        """The inventory in which each document that was renamed has its new name."""
        pages, paths = dict(self.pages), {doc: self.first_path(doc) for doc in self.pages}
        gone = pages.keys() - {document.name for document in documents}
        owners = {page: name for name in sorted(gone) for page in pages[name]}
        new = [document for document in documents if document.name not in pages]
        for document in new if owners else []:
            found = (owners.get(page) for page in sampled_hashes(root, document))
            if old := next((name for name in found if name and name in pages), None):
                pages[document.name], paths[document.name] = pages.pop(old), paths.pop(old)
        taken = set(paths.values())
        for name in (document.name for document in new if document.name not in paths):
            # It may have the name that another has given up, and must not get that one's ids.
            paths[name] = f"{self.collection}/{name}"
            while paths[name] in taken:
                paths[name] += "+"
        moved = {doc: path for doc, path in paths.items() if path != f"{self.collection}/{doc}"}
        return Inventory(self.collection, pages, moved)

    def with_pages(self, pages: Mapping[str, Iterable[str]]) -> "Inventory":
        """The inventory with these hashes added. A page's earlier states stay known."""
        added = {
            name: sorted({*self.pages.get(name, []), *(page[:_HASH_LENGTH] for page in hashes)})
            for name, hashes in pages.items()
        }
        return replace(self, pages=self.pages | added)


def sampled_hashes(root: Path, document: Document) -> Iterable[str]:
    """The hashes of a few of a document's pages, as an inventory holds them."""
    for file in document.files[:: -(-len(document.files) // _PAGES_COMPARED)]:
        try:
            yield page_sha256(root, file)[:_HASH_LENGTH]
        except (OSError, FamulusError):  # The harvest will report it.
            continue


def harvested_pages(project: Project, name: str) -> dict[str, list[str]]:
    """By document, the hashes of the pages on which the last harvest found statements."""
    import polars as pl

    from famulus_pipeline.corpus.store import all_sentences

    statements = all_sentences(project, name).filter(pl.col("dropped").is_null())
    page = pl.col("provenance").list.first().struct.field("sha256")
    found = statements.select("document", page).drop_nulls().unique().group_by("document").all()
    return dict(found.sort("document").collect(engine="streaming").iter_rows())


def inventory_file(project: Project, name: str, *, private: bool) -> Path:
    """Where the inventory of a public or of a private collection belongs."""
    folder = project.private_data if private else project.data
    return folder / "inventory" / f"{file_name(name)}.json"


def has_inventory(project: Project, name: str) -> bool:
    """Whether a collection of this name was ever harvested or imported."""
    return any(inventory_file(project, name, private=each).exists() for each in (True, False))


def load_inventory(project: Project, name: str) -> Inventory:
    """An empty one for a collection that was never harvested."""
    for private in (True, False):
        if (path := inventory_file(project, name, private=private)).exists():
            return Inventory(**read_json(path))
    return Inventory(name)


def other_inventories(project: Project, names: Collection[str]) -> list[tuple[Inventory, bool]]:
    """Those of all collections but these, each with whether it is a private one's."""
    skipped = {file_name(name) for name in names}
    return [
        (Inventory(**read_json(path)), folder == project.private_data)
        for folder in (project.private_data, project.data)
        for path in sorted(folder.glob("inventory/[!.]*.json"))
        if path.stem not in skipped
    ]


def save_inventory(project: Project, inventory: Inventory, *, private: bool) -> None:
    """Store it where it belongs, and nowhere else."""
    project.data_of(private=private)
    write_json(inventory_file(project, inventory.collection, private=private), asdict(inventory))
    inventory_file(project, inventory.collection, private=not private).unlink(missing_ok=True)
