"""The documents that a collection's globs choose."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from famulus_pipeline.corpus.file_names import composed, is_page
from famulus_pipeline.corpus.folders import Document, document_of, scan
from famulus_pipeline.corpus.roots import File, Root
from famulus_pipeline.project.errors import InputError


def matching_documents(
    path: Path, root: Root, collection: str, globs: Sequence[str]
) -> Iterator[Document]:
    """A document for each folder with matches. ``collection`` is a folder under ``path``."""
    by_folder: dict[PurePosixPath, set[File]] = defaultdict(set)
    for pattern in globs:
        for match in _matches(path / collection, pattern):
            page = PurePosixPath(match.relative_to(path).as_posix())
            hidden = any(part.startswith(".") for part in page.parts)
            if not hidden and is_page(page.name) and match.is_file():
                by_folder[_document_folder(page)].add(root.file(str(page)) or (str(page), 0, 0))
    taken = Counter(folder.name for folder in by_folder)
    for folder, files in by_folder.items():
        name = folder.name if taken[folder.name] == 1 else str(folder.relative_to(collection))
        # As under the known layouts, text beside XML is a copy of it or notes on it.
        xml = [file for file in files if file[0].lower().endswith(".xml")]
        records = scan(root, str(folder)).records
        yield document_of(name or root.name, xml or files, records=records)


def _matches(folder: Path, pattern: str) -> list[Path]:
    below = PurePosixPath(pattern).parts[1:]
    if not below or ".." in below or pattern.startswith("/"):
        raise InputError(f"The glob {pattern} must lead from the root to pages: NAME/*/*.xml.")
    # A Mac may store an umlaut as two characters, and then finds it under both spellings.
    spellings = [unicodedata.normalize(form, "/".join(below)) for form in ("NFC", "NFD")]
    found = (match for each in dict.fromkeys(spellings) for match in folder.glob(each))
    return list({composed(str(match)): match for match in found}.values())


def _document_folder(page: PurePosixPath) -> PurePosixPath:
    """The page's folder, unless that only wraps the one page or is called ``pages``."""
    folder = page.parent
    if folder.name == page.stem and len(folder.parts) > 1 and any(map(str.isdigit, page.stem)):
        folder = folder.parent
    return folder.parent if folder.name == "pages" and len(folder.parts) > 2 else folder
