"""From the files of a document to its sentences, each with the pages that it stands on."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from famulus_pipeline.corpus import file_names, index, page
from famulus_pipeline.corpus.broken_words import join_broken_words
from famulus_pipeline.corpus.continuity import Leaf, printed_pages_and_links
from famulus_pipeline.corpus.flow import MISSING, Sentence, passages
from famulus_pipeline.corpus.folders import Document, scan
from famulus_pipeline.corpus.formats.markup import UNKNOWN
from famulus_pipeline.corpus.formats.parsing import Element, local_name, parse
from famulus_pipeline.corpus.formats.read import PageReader
from famulus_pipeline.corpus.formats.works import described_work
from famulus_pipeline.corpus.furniture import without_furniture
from famulus_pipeline.corpus.page import Block, Content, Page, UnreadablePageError, Work
from famulus_pipeline.corpus.page_order import Place, ordered
from famulus_pipeline.corpus.roots import File, root_at
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.specs import Collection, XPaths

_LOCAL_PATH = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|file:")


class Source(NamedTuple):
    """The provenance of one page."""

    path: str
    page: int
    ocr_model: str | None
    sha256: str
    mtime: int
    printed_page: str | None = None
    author: str | None = None
    title: str | None = None
    year: int | None = None
    image: str | None = None


class Sheet(NamedTuple):
    """A page as the harvest reads it."""

    source: Source
    blocks: list[Block]
    follows: bool
    """Whether a sentence may run on to it from the page before."""
    size: tuple[int, int] | None
    format: str


@dataclass
class Tally:
    """What reading one document found, beside its sentences."""

    counts: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)
    """Characters left out, by reason."""
    unread_paths: Counter[str] = field(default_factory=Counter)
    """The same by element path, for a document of which nothing was read."""
    problems: list[str] = field(default_factory=list)
    not_read: list[str] = field(default_factory=list)
    """Files that are sound, but gave no text."""
    retry: bool = False
    """Whether a file was out of reach, which may pass without a change to it."""


class DocumentText(NamedTuple):
    """A document, split."""

    sentences: list[Sentence]
    """Their pages are places among ``sources``."""
    sources: list[Source]
    tally: Tally


class DocumentReader:
    """Reads the documents of one collection."""

    def __init__(self, root: Path, collection: Collection) -> None:
        self._path, self._root = root, root_at(root)
        self._pages = PageReader(collection.xpath)
        # The default query knows nothing of XPaths, so it would give other sentences.
        plain = collection.xpath == XPaths()
        self._query = collection.index_query or (index.DEFAULT_QUERY if plain else None)

    def read(self, document: Document) -> DocumentText:
        """All that the document's pages hold. A page that cannot be read is a gap."""
        tally = Tally()
        places, work = self.order(document, tally)
        indexed = self._indexed(document, tally)
        return split_sheets(self.sheets(places, work, tally, indexed), tally)

    def order(self, document: Document, tally: Tally) -> tuple[list[Place], Work]:
        """The document's files in order, and the work that its records describe."""
        work = Work()
        mets: Element | None = None
        for path, _, _ in document.records:
            try:
                record = parse(self._root.read(path))
            except UnreadablePageError as error:
                tally.problems.append(f"{error.at(path)}; the pages are read without it")
                continue
            work = work.completed(described_work(record))
            mets = record if local_name(record.tag).lower() == "mets" else mets
        return ordered(document.files, mets), work

    def sheets(
        self,
        places: Sequence[Place],
        work: Work,
        tally: Tally,
        indexed: dict[str, Content] | None = None,
    ) -> list[Sheet]:
        """The pages in these files. ``indexed`` replaces the text of some, by path."""
        pages: list[Page] = []
        sheets: list[Sheet] = []
        after_gap = False
        for place in places:
            path, _, mtime = place.file
            try:
                content, sha256 = self._content(path, (indexed or {}).get(path))
            except UnreadablePageError as error:
                tally.counts.update(pages=1, unreadable_pages=1)
                tally.problems.append(error.at(path))
                tally.retry |= isinstance(error.__cause__, OSError)
                after_gap = True
                continue
            tally.counts["pages"] += sum(one.number != 0 for one in content.pages)
            tally.not_read += self._passed_over(place.file, content, alone=len(places) == 1)
            about, follows = work.completed(content.work), place.follows and not after_gap
            # Among the files of single pages, a few marked breaks within one are not counted.
            most = 3 if content.format in ("XML", "TEI") else 1
            is_work = len(places) == 1 or len(content.pages) > most
            for one in content.pages:
                number = one.number if one.number is not None and is_work else place.number
                file = (path, number, content.ocr_model, sha256, mtime)
                source = Source(*file, None, *about, _image_name(one.image or place.image))
                pages.append(one._replace(printed=place.printed) if place.printed else one)
                sheets.append(Sheet(source, one.blocks, follows, one.size, content.format))
                follows, after_gap = True, False
        return _in_context(sheets, pages)

    def _content(self, path: str, indexed: Content | None) -> tuple[Content, str]:
        data = self._root.read(path)
        content = indexed or self._pages.read(data, path)
        if indexed and indexed.ocr_model is None:
            content = indexed._replace(ocr_model=self._pages.read(data, path).ocr_model)
        return content, hashlib.sha256(data).hexdigest()

    def _passed_over(self, file: File, content: Content, *, alone: bool) -> list[str]:
        """The file itself if none of its text is read, and the others in a folder of its own."""
        path, lines = file[0], []
        blocks = [block for one in content.pages for block in one.blocks]
        # Among other pages, one without text is a blank side.
        if not blocks and (alone or not file[1] or not content.pages):
            lines.append(f"{path}: has no text")
        elif not any(block.role in page.READ for block in blocks):
            unknown = [block.path for block in blocks if block.role == UNKNOWN]
            lines += [
                f"{path}: its text is in {one}, which needs xpath.text" for one in unknown[:1]
            ]
        folder, _, name = path.rpartition("/")
        if _wraps_page(folder):
            try:
                if any(other != name for other, _ in self._root.entries(folder)):
                    inner = scan(self._root, folder)
                    others = [*(one[0] for one in inner.pages if one[0] != path), *inner.others]
                    lines += [f"{other}: {name} is read instead" for other in others]
            except FamulusError:
                pass
        return lines

    def _indexed(self, document: Document, tally: Tally) -> dict[str, Content]:
        if index.is_stale(document):
            tally.counts["index_stale"] = 1
        elif document.index and self._query:
            path, numbers = document.index[0], document.page_numbers()
            try:
                pages = index.read_index(self._path / path, self._query, numbers, self._pages)
            except index.UnusableIndexError as error:
                tally.counts["index_unusable"] = 1
                tally.problems.append(f"{path}: not used, the XML is read instead ({error})")
            else:
                tally.counts["index_used"] = 1
                paths = dict(zip(numbers, (file[0] for file in document.files), strict=True))
                return {paths[number]: content for number, content in pages.items()}
        return {}


def _image_name(image: str | None) -> str | None:
    """Without the folders of the machine on which OCR ran, which would be published with it."""
    return re.split(r"[/\\]", image)[-1] if image and _LOCAL_PATH.match(image) else image or None


def _wraps_page(folder: str) -> bool:
    above, _, name = folder.rpartition("/")
    return above.lower().endswith("/pages") and file_names.is_plain_page(name)


def _in_context(sheets: list[Sheet], pages: list[Page]) -> list[Sheet]:
    """With all that shows only beside the other pages."""
    blocks = without_furniture(pages)
    join_broken_words(blocks)
    leaves = [
        Leaf(one, own, sheet.source.page, sheet.follows)
        for one, own, sheet in zip(pages, blocks, sheets, strict=True)
    ]
    return [
        Sheet(sheet.source._replace(printed_page=printed), own, follows, sheet.size, sheet.format)
        for sheet, own, printed, follows in zip(
            sheets, blocks, *printed_pages_and_links(leaves), strict=True
        )
    ]


def split_sheets(sheets: Sequence[Sheet], tally: Tally) -> DocumentText:
    """The sentences on these pages."""
    sources: list[Source] = []
    running = _running_blocks(sheets, sources, tally)
    sentences = [found for passage in passages(running) for found in passage.sentences()]
    if not sentences:
        for block in (block for sheet in sheets for block in sheet.blocks if block.text):
            tally.unread_paths[block.path] += len(block.text)
    return DocumentText(sentences, sources, tally)


def _running_blocks(
    sheets: Sequence[Sheet], sources: list[Source], tally: Tally
) -> Iterator[tuple[Block, int]]:
    """The blocks that are read. Each page that has one is appended to ``sources``."""
    read = 0
    for sheet in sheets:
        # Nothing is missing before the first page of a work.
        if not sheet.follows and (sources or sheet.source.page > 1):
            yield MISSING, 0
        place = len(sources)
        for block in sheet.blocks:
            if block.role in page.READ:
                if len(sources) == place:
                    sources.append(sheet.source)
                read += len(block.text)
                yield block, place
            elif block.role == page.MISSING:
                yield block, 0
            else:
                tally.unread[block.role] += len(block.text)
    tally.counts["characters"] = read
