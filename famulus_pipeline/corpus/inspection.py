"""What a harvest makes of one file, block by block."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.declared import choose_collections, declared_collections
from famulus_pipeline.corpus.documents import Source, Tally, split_pages
from famulus_pipeline.corpus.formats.read import PageReader, page_bytes
from famulus_pipeline.corpus.furniture import NEIGHBOURS, without_furniture
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.corpus.page import Page, UnreadablePageError
from famulus_pipeline.corpus.table import sentence_table
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection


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


def inspect_file(project: Project, file: Path, name: str | None = None) -> Inspection:
    """Read ``file`` as the named collection does, or as the one that it lies in."""
    declared = declared_collections(project)
    if name is None:
        folders = {name: project.path(c.root) / name for name, c in declared.items() if c.root}
        name = next((name for name, folder in folders.items() if _lies_in(file, folder)), None)
    else:
        [name] = choose_collections(declared, [name])
    collection = declared[name] if name else Collection()
    reader = PageReader(collection.xpath)
    before, after = _neighbours(project, file, name, collection)
    try:
        own = reader.read(page_bytes(file), alone=not before and not after)
    except UnreadablePageError as error:
        raise InputError(f"{error.at(file)}.") from error
    # Running heads and catchwords show only beside the pages around.
    pages = [
        *(_or_blank(reader, path) for path in before),
        own,
        *(_or_blank(reader, path) for path in after),
    ]
    blocks = without_furniture(pages)[len(before)]
    text = split_pages([Source(file.name, 1, None, "", 0)], [blocks], tally := Tally())
    sentences = sentence_table("", {"": text}).select("text", "reading", "language", "dropped")
    return Inspection(
        format=own.format,
        collection=name,
        xpaths=collection.xpath.model_dump(by_alias=True, exclude_none=True),
        ocr_model=own.ocr_model,
        unread_share=tally.unread.total()
        / (tally.unread.total() + tally.counts["characters"] or 1),
        parts=[
            Part(b.path, b.role, b.role in page.READ, " ".join(page.without_marks(b.text).split()))
            for b in blocks
        ],
        sentences=[Sentence(*row) for row in sentences.iter_rows()],
    )


def _lies_in(file: Path, folder: Path) -> bool:
    def plain(path: Path) -> Path:
        return Path(normalize("NFC", str(path)))

    return any(
        plain(path).is_relative_to(plain(folder.resolve()))
        for path in (file.resolve(), file.absolute())
    )


def _neighbours(
    project: Project, file: Path, name: str | None, collection: Collection
) -> tuple[list[Path], list[Path]]:
    """The pages before and after. Outside a collection, its folder is taken for a document."""
    if name and collection.root:
        root, globs = project.path(collection.root), collection.glob
    else:
        wrapped = file.absolute().parent.name == file.stem
        folder = file.absolute().parents[wrapped]
        root, name = folder.parent, normalize("NFC", folder.name)
        globs = (f"{name}/*/*.xml",) if wrapped else ()
    with suppress(FamulusError, OSError):
        for document in list_documents(root, name, globs):
            paths = [path for path, _, _ in document.files]
            for place, path in enumerate(paths):
                if path.endswith(file.name) and file.samefile(root / path):
                    before = paths[max(place - NEIGHBOURS, 0) : place]
                    after = paths[place + 1 : place + 1 + NEIGHBOURS]
                    return [root / path for path in before], [root / path for path in after]
    return [], []


def _or_blank(reader: PageReader, path: Path) -> Page:
    try:
        return reader.read(page_bytes(path))
    except UnreadablePageError:
        return page.BLANK
