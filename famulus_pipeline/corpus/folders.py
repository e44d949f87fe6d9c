"""The entries of one folder of an archive, and the documents that files make up."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from famulus_pipeline.corpus import file_names
from famulus_pipeline.corpus.file_names import base_name, by_number, composed, is_page
from famulus_pipeline.corpus.roots import File, Root, within
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.hashing import digest

INDEX_FILE = "index.duckdb"
MAX_FOLDERS = 10
"""How deep under its collection a page may lie. This also ends a circle of links."""
SECOND_READINGS = ("quality", "pilot")

_NO_UNICODE = re.compile("[\ud800-\udfff]")
_OF_THE_SYSTEM = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Document:
    """The files of one work."""

    name: str
    files: tuple[File, ...]
    """In the order of their names."""
    index: File | None = None
    first_path: str | None = None
    """``COLLECTION/DOCUMENT`` when it was first harvested, if a folder has been renamed since."""
    records: tuple[File, ...] = ()
    """The files that describe it, such as METS."""
    not_read: tuple[tuple[str, str], ...] = ()
    """Paths that belong to no document, with the reason. A collection's first document has them."""

    @property
    def version(self) -> str:
        """Changes when any of its files is added, removed or written."""
        return digest(self.name, self.files, self.index, self.first_path, self.records)

    def page_numbers(self) -> list[int]:
        """The number in each file's name, or its place where the names do not count pages."""
        paths = [path for path, _, _ in self.files]
        return file_names.page_numbers(paths) or list(range(1, len(paths) + 1))


@dataclass
class Folder:
    """The visible entries of a folder, without its images."""

    path: str
    pages: list[File] = field(default_factory=list)
    records: list[File] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """Their names."""
    others: list[str] = field(default_factory=list)
    """The paths of all other files."""
    index: File | None = None

    @property
    def mets(self) -> bool:
        """Whether it has a METS file."""
        return any(path.lower().endswith("mets.xml") for path, _, _ in self.records)

    def inner(self, name: str) -> str:
        """The path of an entry."""
        return within(self.path, name)


def scan(root: Root, path: str) -> Folder:
    """The folder at this path."""
    folder = Folder(path)
    for name, is_folder in sorted(root.entries(path)):
        if _is_hidden(name):
            continue
        inner = within(path, name)
        if _NO_UNICODE.search(name):
            folder.others.append(_NO_UNICODE.sub("\ufffd", inner))
        elif is_folder:
            folder.folders.append(name)
        elif is_page(name):
            # A dangling link is reported when it is read.
            folder.pages.append(root.file(inner) or (inner, 0, 0))
        elif file_names.is_record(name):
            folder.records.append(root.file(inner) or (inner, 0, 0))
        elif name == INDEX_FILE:
            folder.index = root.file(inner)
        elif file_names.ending_of(name) not in file_names.SCANS:
            folder.others.append(inner)
    return folder


def holds_pages(root: Root, path: str, depth: int = MAX_FOLDERS) -> bool:
    """Whether a first page can be found. Every command asks, so it looks no further."""
    try:
        for name, is_folder in root.entries(path):
            if _is_hidden(name) or name.lower() in SECOND_READINGS:
                continue
            if (
                depth and holds_pages(root, f"{path}/{name}", depth - 1)
                if is_folder
                else is_page(name)
            ):
                return True
    except FamulusError:  # A drive has folders that are closed to its user, such as lost+found.
        pass
    return False


def document_of(
    name: str, files: Iterable[File], index: File | None = None, records: Iterable[File] = ()
) -> Document:
    """The document of these files, in any order."""
    # By the file's name: page_9/ and page_10/ differ in nothing else.
    ordered = sorted(files, key=lambda file: (by_number(base_name(file[0])), file))
    return Document(composed(name), tuple(ordered), index, records=tuple(records))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _OF_THE_SYSTEM
