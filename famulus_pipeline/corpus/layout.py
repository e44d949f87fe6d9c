"""Which files under a root are pages, and of which document.

A refresh lists every page before it knows whether there is work, so this module stays with
``os.scandir`` and plain strings.
"""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.hashing import digest, file_sha256

INDEX_FILE = "index.duckdb"
LAYOUTS = "DOCUMENT/pages/page_NNN/page_NNN.xml, DOCUMENT/*.xml or WORK.xml"

_DIGITS = re.compile(r"([0-9]{1,18})")
_NUMBERED_PAGE = re.compile(r"(?:page|seite|p|s|f|img|scan|image)?[-_ ]?[0-9]+\.xml", re.IGNORECASE)
# Exports put these beside their pages.
_ABOUT_PAGES = frozenset({"biblio.xml", "mets.xml", "metadata.xml", "doc.xml", "mods.xml"})
_NOT_DOCUMENTS = frozenset({"quality", "__macosx"})
# In order of preference: an export often holds the same pages in several formats.
_PAGE_FOLDERS = ("pages", "page", "gt-page", "alto")

#: A path from the root with forward slashes, a size and an mtime in nanoseconds.
File = tuple[str, int, int]


@dataclass(frozen=True)
class Folder:
    """The visible entries of a folder. Folders and the index go by their lower-case names."""

    pages: list[File]
    folders: dict[str, str]
    index: File | None


@dataclass(frozen=True)
class Document:
    """The files of one work."""

    name: str
    files: tuple[File, ...]
    """In reading order."""
    index: File | None = None
    first_path: str | None = None
    """``COLLECTION/DOCUMENT`` when it was first harvested, if a folder has been renamed since."""

    @property
    def version(self) -> str:
        """Changes when any of its files is added, removed or written."""
        return digest(self.name, self.files, self.index, self.first_path)

    def page_numbers(self) -> list[int]:
        """The number in each file's name, or its place where the names do not count pages."""
        names = [_DIGITS.findall(path.rpartition("/")[2]) for path, _, _ in self.files]
        # In 1866_0022_v2.xml the page is the last number that differs from file to file.
        for place in range(1, min(map(len, names)) + 1):
            numbers = [int(digits[-place]) for digits in names]
            if len(numbers) == 1 or len(set(numbers)) > 1:
                return numbers if numbers == sorted(numbers) else list(range(1, len(names) + 1))
        return list(range(1, len(names) + 1))


def find_collections(root: Path) -> list[str]:
    """The folders under ``root`` that hold pages."""
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder. Mount the drive, or give --root.")
    folders = _scan(root, "").folders.values()
    return sorted(_composed(name) for name in folders if _holds_pages(root, name))


def list_documents(root: Path, collection: str, globs: Sequence[str] = ()) -> list[Document]:
    """The documents of a collection, by name. Globs replace the known layouts."""
    if not root.is_dir():
        raise FamulusError(f"The root {root} of {collection} is away. Mount the drive.")
    folders = {_composed(name): name for name in _scan(root, "").folders.values()}
    if collection not in folders:
        raise FamulusError(f"There is no collection {collection} in {root}. Check its name.")
    folder = folders[collection]
    documents = list(_matching(root, folder, globs) if globs else _documents(root, folder))
    if not documents:
        wanted = " or ".join(globs) or f"{LAYOUTS}; for another layout give --glob"
        raise FamulusError(f"{root / folder} holds no pages. Expected {wanted}.")
    return sorted(documents, key=lambda document: _by_number(document.name))


def listing_version(documents: Sequence[Document]) -> str:
    """Changes when any page or index is added, removed or written."""
    return digest([document.version for document in documents])


def page_sha256(root: Path, file: File) -> str:
    """The hash that provenance records for a file."""
    return file_sha256(root / file[0])


def _holds_pages(root: Path, collection: str) -> bool:
    """Whether the first page can be found. Every command asks, so it looks no further."""
    try:
        return _finds_page(root / collection, depth=3)
    except OSError:  # A drive has folders that are closed to its user, such as lost+found.
        return False


def _finds_page(folder: Path | os.DirEntry[str], depth: int) -> bool:
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name in _NOT_DOCUMENTS:
                continue
            if not entry.is_dir():
                if _is_page(name):
                    return True
            elif depth and (depth != 2 or name in _PAGE_FOLDERS) and _finds_page(entry, depth - 1):
                return True
    return False


def _documents(root: Path, collection: str) -> Iterator[Document]:
    top = _scan(root, collection)
    names = {_composed(name) for name in top.folders.values()}
    loose = [file for file in top.pages if _NUMBERED_PAGE.fullmatch(file[0].rpartition("/")[2])]
    if loose:
        yield _document("." if _composed(collection) in names else collection, loose, top.index)
    for file in sorted(set(top.pages).difference(loose)):
        work = PurePosixPath(_composed(file[0]))
        yield _document(work.name if work.stem in names else work.stem, [file])
    for key, name in top.folders.items():
        if key not in _NOT_DOCUMENTS:
            folder = _scan(root, f"{collection}/{name}")
            if files := _pages_of(root, f"{collection}/{name}", folder):
                yield _document(name, files, folder.index)


def _pages_of(root: Path, path: str, document: Folder) -> list[File]:
    for key in _PAGE_FOLDERS:
        if key in document.folders:
            inner = f"{path}/{document.folders[key]}"
            pages = _scan(root, inner)
            nested = (_page_in(root, f"{inner}/{name}", name) for name in pages.folders.values())
            if files := [file for file in nested if file] or pages.pages:
                return files
    return document.pages


def _page_in(root: Path, path: str, name: str) -> File | None:
    """The page in a folder of its own name. Other XML beside it is derived from it."""
    page = f"{path}/{name}.xml"
    try:
        status = os.stat(f"{root}/{page}")  # noqa: PTH116
    except OSError:
        others = _scan(root, path).pages
        return others[0] if len(others) == 1 else None
    return page, status.st_size, status.st_mtime_ns


def _matching(root: Path, collection: str, globs: Sequence[str]) -> Iterator[Document]:
    by_folder: dict[PurePosixPath, set[File]] = defaultdict(set)
    for pattern in globs:
        below = PurePosixPath(pattern).parts[1:]
        if not below or ".." in below or pattern.startswith("/"):
            raise InputError(f"The glob {pattern} must lead from the root to pages: NAME/*/*.xml.")
        # A Mac may store an umlaut as two characters, and then finds it under both spellings.
        spellings = [unicodedata.normalize(form, "/".join(below)) for form in ("NFC", "NFD")]
        found = (
            match for each in dict.fromkeys(spellings) for match in (root / collection).glob(each)
        )
        for match in {_composed(str(match)): match for match in found}.values():
            path = PurePosixPath(match.relative_to(root).as_posix())
            hidden = any(part.startswith(".") for part in path.parts)
            if not hidden and _is_page(path.name) and match.is_file():
                by_folder[_document_folder(path)].add(_file(str(path), match))
    taken = Counter(folder.name for folder in by_folder)
    for folder, files in by_folder.items():
        name = folder.name if taken[folder.name] == 1 else str(folder.relative_to(collection))
        yield _document(name, list(files))


def _document_folder(page: PurePosixPath) -> PurePosixPath:
    """The page's folder, unless that only wraps the one page or is called ``pages``."""
    folder = page.parent
    if folder.name == page.stem and len(folder.parts) > 1 and _DIGITS.search(page.stem):
        folder = folder.parent
    return folder.parent if folder.name == "pages" and len(folder.parts) > 2 else folder


def _document(name: str, files: list[File], index: File | None = None) -> Document:
    # By the file's name: page_9/ and page_10/ differ in nothing else.
    ordered = sorted(files, key=lambda file: (_by_number(file[0].rpartition("/")[2]), file))
    return Document(_composed(name), tuple(ordered), index)


def _scan(root: Path, path: str) -> Folder:
    pages, folders, index = [], {}, None
    try:
        with os.scandir(root / path) as entries:
            for entry in entries:
                name = entry.name
                if name.startswith("."):
                    continue
                if entry.is_dir():
                    # Two folders may differ in case alone, on Linux.
                    folders[name + "/" if name.lower() in folders else name.lower()] = name
                elif _is_page(name):
                    pages.append(_file(f"{path}/{name}", entry))
                elif name == INDEX_FILE:
                    index = _file(f"{path}/{name}", entry)
    except OSError as error:
        raise FamulusError(f"Cannot list {root / path}: {error.strerror}.") from error
    return Folder(pages, folders, index)


def _file(path: str, entry: os.DirEntry[str] | Path) -> File:
    try:
        status = entry.stat()
    except OSError:  # A dangling link: it is reported when it is read.
        return path, 0, 0
    return path, status.st_size, status.st_mtime_ns


def _is_page(name: str) -> bool:
    name = name.lower()
    return name.endswith(".xml") and name not in _ABOUT_PAGES


def _by_number(name: str) -> list[str | int]:
    parts: list[str | int] = [*_DIGITS.split(name)]
    parts[1::2] = map(int, parts[1::2])
    return parts


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
