"""A document's ``index.duckdb``, as another way to its pages' text."""

import re
from collections import defaultdict
from pathlib import Path

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.folders import Document
from famulus_pipeline.corpus.formats.read import PageReader
from famulus_pipeline.corpus.formats.roles import region_role
from famulus_pipeline.corpus.page import Block, Content, Page, UnreadablePageError

DEFAULT_QUERY = "SELECT * FROM pages"

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_LAST_NUMBER = re.compile(r"(\d+)\D*\Z")
# The archive is only ever read: no other file, no extension, no temporary folder beside it.
_CONFINE = """SET temp_directory = ''; SET autoinstall_known_extensions = false;
    SET enable_external_access = false"""


class UnusableIndexError(Exception):
    """An index that is locked or does not fit. It is counted, and the XML is read."""


def is_stale(document: Document) -> bool:
    """Whether the document has an index that is older than one of its pages."""
    index = document.index
    return index is not None and any(mtime > index[2] for _, _, mtime in document.files)


def read_index(
    path: Path, query: str, numbers: list[int], reader: PageReader
) -> dict[int, Content]:
    """The pages that the query gives, by number. They must be among the document's."""
    rows: defaultdict[int, list[dict[str, object]]] = defaultdict(list)
    for row in _rows(path, query):
        number = _LAST_NUMBER.search(str(row["page"]))
        if number is None:
            raise UnusableIndexError(f"its page {row['page']!r} holds no number")
        rows[int(number[1])].append(row)
    if not rows or len(set(numbers)) < len(numbers) or not rows.keys() <= set(numbers):
        raise UnusableIndexError("its page numbers are not those of the files")
    pages = {number: _page(of_page, reader) for number, of_page in rows.items()}
    return {number: one for number, one in pages.items() if any(p.blocks for p in one.pages)}


def _rows(path: Path, query: str) -> list[dict[str, object]]:
    import duckdb

    try:
        with duckdb.connect(path, read_only=True) as connection:
            result = connection.execute(_CONFINE).execute(query)
            columns = [column[0].lower() for column in result.description or ()]
            if "page" not in columns or "text" not in columns:
                raise UnusableIndexError("the query gives no columns page and text")
            return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    except duckdb.Error as error:
        raise UnusableIndexError(str(error).partition("\n")[0]) from error


def _page(rows: list[dict[str, object]], reader: PageReader) -> Content:
    model = next((str(row["ocr_model"]) for row in rows if row.get("ocr_model")), None)
    blocks = []
    for row in rows:
        text = row["text"] or ""
        if not isinstance(text, str):
            raise UnusableIndexError("its column text holds no strings")
        if (text := text.strip()).startswith("<") and text.endswith(">"):
            try:
                marked_up = reader.read(text.encode())
            except UnreadablePageError as error:
                raise UnusableIndexError(
                    f"the XML of its page {row['page']} is unreadable"
                ) from error
            return marked_up._replace(ocr_model=model or marked_up.ocr_model)
        role = region_role(str(row.get("type") or ""))
        paragraphs = _PARAGRAPH_BREAK.split(page.without_marks(text))
        blocks += [Block(role, part.strip(), "index.duckdb") for part in paragraphs if part.strip()]
    return Content("index", [Page(blocks)], model)
