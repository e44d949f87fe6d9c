"""The collections under a root, and their documents.

A refresh lists every page before it knows whether there is work, so this module and those that
it imports stay with the standard library and plain strings.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from famulus_pipeline.corpus.file_names import by_number, composed
from famulus_pipeline.corpus.folders import Document, Folder, holds_pages, scan
from famulus_pipeline.corpus.globs import matching_documents
from famulus_pipeline.corpus.grouping import Grouping, why_no_page
from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.corpus.roots import File, Root, ZipRoot, is_root, root_at
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.hashing import digest

__all__ = [
    "Document",
    "File",
    "find_collections",
    "list_documents",
    "listing_version",
    "page_sha256",
]

_FORMATS = ".xml, .hocr, .html, .pdf, .md or .txt"


def find_collections(root: Path) -> list[str]:
    """The folders under ``root`` that hold pages. An export is one, named as the root."""
    if root.is_file() and not is_root(root):
        raise InputError(f"The root {root} is a single file. Give the folder that holds it.")
    if not is_root(root):
        raise InputError(
            f"The root {root} is not a folder or a zip file. Mount the drive, or give --root."
        )
    opened = root_at(root)
    return sorted(_collections(opened, scan(opened, "")))


def list_documents(root: Path, collection: str, globs: Sequence[str] = ()) -> list[Document]:
    """The documents of a collection, by name. Globs replace the known layouts."""
    if not is_root(root):
        raise FamulusError(f"The root {root} of {collection} is away. Mount the drive.")
    opened = root_at(root)
    top = scan(opened, "")
    folder = {composed(name): name for name in top.folders}.get(collection)
    if collection == opened.name:
        folder = _collections(opened, top).get(collection, folder)
    if folder is None:
        raise FamulusError(f"There is no collection {collection} in {root}. Check its name.")
    if globs and isinstance(opened, ZipRoot):
        raise InputError(f"A glob cannot lead into a zip file. Unpack {root}, or leave it out.")
    grouping = Grouping(opened)
    if globs:
        documents = list(matching_documents(root, opened, folder, globs))
    else:
        documents = grouping.documents(folder, collection)
    if not documents:
        wanted = " or ".join(globs) or f"files that end in {_FORMATS}"
        raise FamulusError(f"{root / folder} holds no pages. Expected {wanted}.")
    documents.sort(key=lambda document: by_number(document.name))
    beside = _beside_collections(opened, top, folder) if folder else []
    return [replace(documents[0], not_read=(*beside, *grouping.not_read)), *documents[1:]]


def listing_version(documents: Sequence[Document]) -> str:
    """Changes when any page or index is added, removed or written."""
    return digest([(document.version, document.not_read) for document in documents])


def page_sha256(root: Path, file: File) -> str:
    """The hash that provenance records for a file; empty if the file cannot be read."""
    try:
        return hashlib.sha256(root_at(root).read(file[0])).hexdigest()
    except UnreadablePageError:
        return ""


def _collections(root: Root, top: Folder) -> dict[str, str]:
    """The folder of each collection."""
    is_export = top.mets or (isinstance(root, ZipRoot) and _holds_mets(root, top, 3))
    found = {composed(name): name for name in top.folders if holds_pages(root, name)}
    return {root.name: ""} if (found and is_export) or (top.pages and not found) else found


def _beside_collections(root: Root, top: Folder, folder: str) -> list[tuple[str, str]]:
    """What belongs to no collection. The first one names it, so that it is named once."""
    if any(holds_pages(root, name) for name in top.folders[: top.folders.index(folder)]):
        return []
    return [
        *((path, "lies beside the collections; move it into one") for path, _, _ in top.pages),
        *((path, why_no_page(path)) for path in top.others),
        *((f"{name}/", "holds no pages") for name in top.folders if not holds_pages(root, name)),
    ]


def _holds_mets(root: Root, folder: Folder, depth: int) -> bool:
    inner = (scan(root, folder.inner(name)) for name in folder.folders[:3] if depth)
    return bool(folder.mets) or any(_holds_mets(root, one, depth - 1) for one in inner)
