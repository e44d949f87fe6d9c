"""The text layer of a PDF, through PDFium."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from famulus_pipeline.corpus.formats.regions import Line, Region, blocks_of, box_of, size_of
from famulus_pipeline.corpus.formats.styles import styled
from famulus_pipeline.corpus.formats.text import without_controls
from famulus_pipeline.corpus.page import Box, Content, Page, UnreadablePageError, Work

MAX_PAGES = 10_000

# PDFium joins a line that ends in a hyphen to the next, and puts one of two signs between them.
_JOINS = "\ufffe\x02"
_LINE = re.compile(rf"[^\s{_JOINS}][^\r\n{_JOINS}]*[{_JOINS}]?")
_DIGIT = re.compile(r"(?<=\S)[0-9]")
_FILE_NAME = re.compile(r"\.\w{2,4}\Z|\A(?:untitled|unknown|microsoft word)", re.IGNORECASE)
_SPACE = 0.15  # of the height of the type
_LOCK = threading.Lock()  # PDFium must not be called from two threads at once.

#: Left, bottom, right and top, as a PDF counts them.
_Rectangle = tuple[float, float, float, float]


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """The document in these bytes. Any failure of PDFium makes it unreadable."""
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadablePageError("the PDF needs a password; save it without one") from error
        raise UnreadablePageError("not a PDF, or a damaged one") from error


def read_pdf(data: bytes) -> Content:
    """Each page's lines in the order of the file, with places in points from the top left."""
    with opened(data) as document:
        if len(document) > MAX_PAGES:
            raise UnreadablePageError(f"more than {MAX_PAGES:,} pages; split the PDF")
        pages = [_page(document, place) for place in range(len(document))]
        author, title = (document.get_metadata_value(key).strip() for key in ("Author", "Title"))
    if not any(one.blocks for one in pages):
        raise UnreadablePageError("the PDF has no text layer; run OCR on it first")
    # Programs fill these fields with the names of files and accounts, and the date of the scan.
    named = author and title and not _FILE_NAME.search(title)
    return Content("PDF", pages, work=Work(author, title) if named else Work())


def _page(document: Any, place: int) -> Page:
    with closing(document[place]) as sheet, closing(sheet.get_textpage()) as layer:
        frame, turn = sheet.get_bbox(), sheet.get_rotation()
        lines = [Line(text, _upright(box, frame, turn)) for text, box in _lines(layer)]
        size = size_of(*sheet.get_size())
    label = document.get_page_label(place)
    # Labels that merely count the pages say nothing about the print.
    printed = label if label and label != str(place + 1) else None
    return Page(blocks_of(_paragraphs(lines)), True, place + 1, printed, size=size)


def _lines(layer: Any) -> Iterator[tuple[str, _Rectangle]]:
    text, count = layer.get_text_range(), layer.count_chars()
    if len(text) != count:  # Places in the text must be those of the characters.
        codes = (pdfium.FPDFText_GetUnicode(layer, place) for place in range(count))
        text = "".join(chr(n) if n < 0xD800 or 0xE000 <= n < 0x110000 else "\ufffd" for n in codes)
    line = ""
    places: list[int] = []
    edges: list[_Rectangle] = []
    for found in _LINE.finditer(text):
        piece = found[0].rstrip()
        own = range(found.start(), found.start() + len(piece))
        first, last = (layer.get_charbox(place, loose=True) for place in (own[0], own[-1]))
        if edges and not _goes_on(edges[-1], first):
            yield _styled(line, places, layer), _around(edges)
            edges = []
        if not edges:
            line, places = "", []
        elif first[0] - edges[-1][2] > _SPACE * (first[3] - first[1]):
            line += " "
            places.append(places[-1])
        line += without_controls(piece[:-1] + "-" if piece[-1] in _JOINS else piece)
        places += own
        edges += [first, last]
    if edges:
        yield _styled(line, places, layer), _around(edges)


def _goes_on(left: _Rectangle, right: _Rectangle) -> bool:
    """Whether two characters are neighbours on a line. PDFium breaks lines at a raised sign."""
    height = max(left[3] - left[1], right[3] - right[1])
    return abs(right[0] - left[2]) < height and right[1] < left[3] and left[1] < right[3]


def _around(boxes: list[_Rectangle]) -> _Rectangle:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _styled(line: str, places: list[int], layer: Any) -> str:
    """With the digits that are smaller than the character before, and stand higher or lower."""
    result, done = "", 0
    for digit in _DIGIT.finditer(line):
        if (place := digit.start()) < done:
            continue
        (_, floor, _, ceiling), (_, bottom, _, top) = (
            layer.get_charbox(places[n], loose=True) for n in (place - 1, place)
        )
        height, shift = ceiling - floor, (top + bottom - ceiling - floor) / 2
        if top - bottom < 0.9 * height and abs(shift) > 0.12 * height:
            end = len(line) - len(line[place:].lstrip("0123456789"))
            result += line[done:place]
            result += styled(line[place:end], "raised" if shift > 0 else "lowered", result)
            done = end
    return (result + line[done:]).strip()


def _upright(box: _Rectangle, frame: _Rectangle, turn: int) -> Box | None:
    """A box of the PDF, whose origin is at the bottom left, on the page as it is shown."""
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    left, top, right, bottom = (
        box[0] - frame[0], frame[3] - box[3], box[2] - frame[0], frame[3] - box[1],
    )  # fmt: skip
    for _ in range(turn // 90):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return box_of((left, top, right + 1, bottom + 1))


def _paragraphs(lines: list[Line]) -> Iterator[Region]:
    """A wide space or a jump upwards starts a region. Running heads are often drawn last."""
    boxes = [line.box or (0, 0, 0, 0) for line in lines]
    spaces = [below[1] - above[3] for above, below in pairwise(boxes)]
    usual, height = median(spaces or [0]), median([box[3] - box[1] for box in boxes] or [0])
    run = lines[:1]
    for space, line in zip(spaces, lines[1:], strict=True):
        if not -2 * height < space - usual < 0.4 * height:
            yield Region("text block", run, placed=False)
            run = []
        run.append(line)
    yield Region("text block", run, placed=False)
