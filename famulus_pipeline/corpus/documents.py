"""From the files of a document to its sentences, each with the pages that it stands on."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from famulus_pipeline.corpus import index, page
from famulus_pipeline.corpus.flow import MISSING, passages
from famulus_pipeline.corpus.formats.read import PageReader, page_bytes
from famulus_pipeline.corpus.furniture import without_furniture
from famulus_pipeline.corpus.layout import Document
from famulus_pipeline.corpus.page import Block, Page, UnreadablePageError
from famulus_pipeline.project.specs import Collection, XPaths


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
    region: str | None = None


@dataclass
class Tally:
    """What reading one document found, beside its sentences."""

    counts: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)
    """Characters left out, by reason."""
    unread_paths: Counter[str] = field(default_factory=Counter)
    """The same by element path, for a document of which nothing was read."""
    problems: list[str] = field(default_factory=list)
    retry: bool = False
    """Whether a file was out of reach, which may pass without a change to it."""


class DocumentText(NamedTuple):
    """A document, split."""

    sentences: list[tuple[str, str, int, int]]
    """Marked text, role, and first and last place among ``sources``."""
    sources: list[Source]
    tally: Tally


class DocumentReader:
    """Reads the documents of one collection."""

    def __init__(self, root: Path, collection: Collection) -> None:
        self._root = root
        self._pages = PageReader(collection.xpath)
        # The default query knows nothing of XPaths, so it would give other sentences.
        plain = collection.xpath == XPaths()
        self._query = collection.index_query or (index.DEFAULT_QUERY if plain else None)

    def read(self, document: Document) -> DocumentText:
        """All that the document's pages hold. A page that cannot be read is a gap."""
        tally = Tally()
        read = list(self._read_pages(document, tally))
        pages = without_furniture([one for _, one in read])
        return split_pages([source for source, _ in read], pages, tally)

    def _read_pages(self, document: Document, tally: Tally) -> Iterator[tuple[Source | None, Page]]:
        numbers = document.page_numbers()
        indexed = self._indexed(document, numbers, tally)
        tally.counts["pages"] = len(numbers)
        alone = len(numbers) == 1
        for (path, _, mtime), number in zip(document.files, numbers, strict=True):
            try:
                data = page_bytes(f"{self._root}/{path}")
                one = indexed.get(number)
                if one is None:
                    one = self._pages.read(data, alone=alone)
                elif one.ocr_model is None:
                    one = one._replace(ocr_model=self._pages.read(data).ocr_model)
            except UnreadablePageError as error:
                tally.counts["unreadable_pages"] += 1
                tally.problems.append(error.at(path))
                tally.retry |= isinstance(error.__cause__, OSError)
                yield None, page.BLANK
                continue
            leaves = max(block.leaf for block in one.blocks) if alone and one.blocks else 0
            tally.counts["pages"] += max(leaves - 1, 0)
            sha256 = hashlib.sha256(data).hexdigest()
            yield Source(path, 0 if leaves else number, one.ocr_model, sha256, mtime), one

    def _indexed(self, document: Document, numbers: list[int], tally: Tally) -> dict[int, Page]:
        if index.is_stale(document):
            tally.counts["index_stale"] = 1
        elif document.index and self._query:
            path = document.index[0]
            try:
                pages = index.read_index(self._root / path, self._query, numbers, self._pages)
            except index.UnusableIndexError as error:
                tally.counts["index_unusable"] = 1
                tally.problems.append(f"{path}: not used, the XML is read instead ({error})")
            else:
                tally.counts["index_used"] = 1
                return pages
        return {}


def split_pages(files: list[Source | None], pages: list[list[Block]], tally: Tally) -> DocumentText:
    """The sentences in the blocks of these files, where ``None`` is one that was unreadable."""
    sources: list[Source] = []
    running = _running_blocks(files, pages, sources, tally)
    sentences = [found for passage in passages(running) for found in passage.sentences()]
    if not sentences:
        for block in (block for blocks in pages for block in blocks):
            tally.unread_paths[block.path] += len(block.text)
    return DocumentText(sentences, sources, tally)


def _running_blocks(
    files: list[Source | None], pages: list[list[Block]], sources: list[Source], tally: Tally
) -> Iterator[tuple[Block, int]]:
    """The blocks that are read. Each page that has one is appended to ``sources``."""
    last = None
    read = 0
    for source, blocks in zip(files, pages, strict=True):
        if source is None or (last is not None and source.page > last + 1):
            yield MISSING, 0
        if source is None:
            continue
        last, leaf = source.page, None
        for block in blocks:
            if block.role not in page.READ:
                tally.unread[block.role] += len(block.text)
                continue
            if block.leaf != leaf:
                leaf = block.leaf
                sources.append(source._replace(page=leaf) if leaf else source)
            read += len(block.text)
            yield block, len(sources) - 1
    tally.counts["characters"] = read
