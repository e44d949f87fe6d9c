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
from famulus_pipeline.corpus.page import Box, Content, Page, UnreadablePageError, Work, around

MAX_PAGES = 10_000

# PDFium joins a line that ends in a hyphen to the next, and puts one of two signs between them.
_JOINS = "\ufffe\x02"
_LINE = re.compile(rf"[^\s{_JOINS}][^\r\n{_JOINS}]*[{_JOINS}]?")
_DIGIT = re.compile(r"(?<=\S)[0-9]")
_FILE_NAME = re.compile(r"\.\w{2,4}\Z|\A(?:untitled|unknown|microsoft word)", re.IGNORECASE)
_LOCK = threading.Lock()  # PDFium must not be called from two threads at once.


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


def _lines(layer: Any) -> Iterator[tuple[str, tuple[float, ...]]]:
    text, count = layer.get_text_range(), layer.count_chars()
    if len(text) != count:  # Places in the text must be those of the characters.
        codes = (pdfium.FPDFText_GetUnicode(layer, place) for place in range(count))
        text = "".join(chr(n) if n < 0xD800 or 0xE000 <= n < 0x110000 else "\ufffd" for n in codes)
    for found in _LINE.finditer(text):
        start, line = found.start(), found[0].rstrip()
        ends = [layer.get_charbox(place, loose=True) for place in (start, start + len(line) - 1)]
        line = without_controls(line[:-1] + "-" if line[-1] in _JOINS else line)
        if line := _with_raised_digits(line, start, layer).strip():
            yield line, (*map(min, ends[0][:2], ends[1][:2]), *map(max, ends[0][2:], ends[1][2:]))


def _with_raised_digits(line: str, start: int, layer: Any) -> str:
    """Digits that are smaller than the character before them and stand higher or lower."""
    result, done = "", 0
    for digit in _DIGIT.finditer(line):
        if (place := digit.start()) < done:
            continue
        (_, floor, _, ceiling), (_, bottom, _, top) = (
            layer.get_charbox(start + n, loose=True) for n in (place - 1, place)
        )
        height, shift = ceiling - floor, (top + bottom - ceiling - floor) / 2
        if top - bottom < 0.9 * height and abs(shift) > 0.12 * height:
            end = len(line) - len(line[place:].lstrip("0123456789"))
            result += line[done:place]
            result += styled(line[place:end], "raised" if shift > 0 else "lowered", result)
            done = end
    return result + line[done:]


def _upright(box: tuple[float, ...], frame: tuple[float, ...], turn: int) -> Box | None:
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
    """A wide space or a jump upwards starts a region."""
    steps = [b.box[3] - a.box[3] if a.box and b.box else 0 for a, b in pairwise(lines)]
    usual = median([step for step in steps if step > 2] or [0])
    run = lines[:1]
    for step, line in zip(steps, lines[1:], strict=True):
        if not -usual < step < 1.4 * usual + 1:
            yield Region("text block", run)
            run = []
        if run and abs(step) < usual / 2 and _goes_on(run[-1].box, line.box):
            run[-1] = Line(f"{run[-1].text} {line.text}", around([run[-1].box, line.box]))
        else:
            run.append(line)
    yield Region("text block", run)


def _goes_on(left: Box | None, right: Box | None) -> bool:
    """Whether two pieces stand close on one line, as they do after a raised sign."""
    return bool(left and right and abs(right[0] - left[2]) < left[3] - left[1])
