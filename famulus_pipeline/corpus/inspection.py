"""What a harvest makes of one file, block by block."""

from contextlib import suppress
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.declared import choose_collections, declared_collections
from famulus_pipeline.corpus.documents import DocumentReader, Sheet, Tally, split_sheets
from famulus_pipeline.corpus.file_names import composed, ending_of, series_of
from famulus_pipeline.corpus.folders import Document
from famulus_pipeline.corpus.furniture import NEIGHBOURS
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.corpus.table import sentence_table
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection

_ABOUT = ("author", "title", "year", "printed_page", "image")
_LARGEST_NEIGHBOUR = 2**20  # bytes; a larger file is a work of its own


@dataclass(frozen=True)
class Part:
    """A block, and what becomes of it."""

    path: str
    role: str
    read: bool
    text: str


@dataclass(frozen=True)
class Sentence:
    """A sentence of the file by itself."""

    text: str
    reading: str
    language: str
    dropped: str | None
    standalone: bool


@dataclass(frozen=True)
class Inspection:
    """All that ``inspect`` shows."""

    format: str
    collection: str | None
    xpaths: dict[str, str]
    ocr_model: str | None
    unread_share: float
    parts: list[Part]
    sentences: list[Sentence]
    about: dict[str, str | int]
    """Author, title, year, printed page and image of its first page, as far as they are known."""


def inspect_file(project: Project, file: Path, name: str | None = None) -> Inspection:
    """Read ``file`` as the named collection does, or as the one that it lies in."""
    if file.is_dir() or ending_of(file.name) == "zip":
        raise InputError(f"{file} holds many files. Give one page or work; unpack a zip first.")
    declared = declared_collections(project)
    if name is None:
        roots = {name: project.path(c.root) for name, c in declared.items() if c.root}
        # A flat export is a collection under the name of its root.
        folders = {
            n: r if r.name == n and not (r / n).exists() else r / n for n, r in roots.items()
        }
        name = next((name for name, folder in folders.items() if _lies_in(file, folder)), None)
    else:
        [name] = choose_collections(declared, [name])
    collection = declared[name] if name else Collection()
    root, document, path = _document_of(project, file, name, collection)
    try:
        sheets = sheets_of(root, collection, document, path)
    except FamulusError as error:
        raise InputError(f"{file}{str(error).removeprefix(path)}") from error
    text = split_sheets(sheets, tally := Tally())
    columns = ("text", "reading", "language", "dropped", "standalone")
    first, unread = sheets[0].source._asdict(), tally.unread.total()
    return Inspection(
        format=sheets[0].format,
        collection=name,
        xpaths=collection.xpath.model_dump(by_alias=True, exclude_none=True),
        ocr_model=first["ocr_model"],
        unread_share=unread / (unread + tally.counts["characters"] or 1),
        parts=[part for sheet in sheets for part in parts_of(sheet)],
        sentences=[Sentence(*row) for row in sentence_table("", {"": text}).select(columns).rows()],
        about={key: first[key] for key in _ABOUT if first[key]},
    )


def sheets_of(root: Path, collection: Collection, document: Document, path: str) -> list[Sheet]:
    """The pages of one file. Running heads and catchwords show only beside the files around it."""
    reader, tally = DocumentReader(root, collection), Tally()
    places, work = reader.order(document, Tally())
    own = next(n for n, place in enumerate(places) if place.file[0] == path)
    window = [
        place
        for place in places[max(own - 2 * NEIGHBOURS, 0) : own + 2 * NEIGHBOURS + 1]
        if place is places[own] or place.file[1] < _LARGEST_NEIGHBOUR
    ]
    sheets = [sheet for sheet in reader.sheets(window, work, tally) if sheet.source.path == path]
    if not sheets:
        said = (line for line in tally.problems + tally.not_read if line.startswith(path))
        raise FamulusError(f"{next(said)}.")
    return sheets


def parts_of(sheet: Sheet) -> list[Part]:
    """The blocks of a page, as they are shown."""
    return [
        Part(block.path, block.role, block.role in page.READ, _shown(block.text))
        for block in sheet.blocks
    ]


def _shown(text: str) -> str:
    return " ".join(page.without_marks(text.replace(f"{page.GLUE}\n", "")).split())


def _lies_in(file: Path, folder: Path) -> bool:
    return any(
        Path(composed(str(path))).is_relative_to(composed(str(folder.resolve())))
        for path in (file.resolve(), file.absolute())
    )


def _document_of(
    project: Project, file: Path, name: str | None, collection: Collection
) -> tuple[Path, Document, str]:
    """A root, the document in it, and the file's path. Outside a collection its folder is one."""
    folder = file.absolute().parent
    searches: list[tuple[Path, str, tuple[str, ...]]] = []
    if folder.name == file.stem:
        searches.append((folder.parent.parent, folder.parent.name, (f"c/*/*{file.suffix}",)))
    elif (series := series_of(file.name)) is not None:
        searches.append((folder.parent, folder.name, (f"c/{escape(series)}*{file.suffix}",)))
    if name and collection.root:
        searches.insert(0, (project.path(collection.root), name, collection.glob))
    for root, listed, globs in searches:
        with suppress(FamulusError, OSError):
            for document in list_documents(root, composed(listed), globs):
                for path, _, _ in document.files:
                    if path.endswith(file.name) and file.samefile(root / path):
                        return root, document, path
    return folder, Document("", ((file.name, 0, 0),)), file.name
