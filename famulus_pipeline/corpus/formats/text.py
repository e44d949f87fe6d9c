"""Plain text: a page or a whole work, with a form feed or a marked line between pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.works import work_of
from famulus_pipeline.corpus.page import (
    Block,
    Content,
    Page,
    UnreadablePageError,
    counted,
    is_closed,
)
from famulus_pipeline.project.table_text import decoded_text

_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ufffe\uffff]")
_PAGE_MARK = re.compile(
    r"\f|^[-=\[<# ]{1,30}+(?:page|pg|p|seite|s|fol|element)\.? ?(\d{1,5}[rv]?|[ivxlc]{1,8})"
    r"(?: \(.{0,200}\))?[-=\]># ]{1,30}+$",
    re.IGNORECASE | re.MULTILINE,
)
_GUTENBERG = re.compile(r"^\*\*\* ?(?:START|END) OF .{0,30}GUTENBERG.*$", re.MULTILINE)
_FIELD = re.compile(r"^(Title|Author): +(.+)", re.MULTILINE)
_ASIDES = {
    page.FIGURE: re.compile(r"\[Illustration"),
    page.NOTE: re.compile(r"\[(?:Footnote|Sidenote|\w{1,3}\] )|\[?Transcriber.s [Nn]ote"),
    page.TABLE: re.compile(r"(?:[^|\n]*+\|[^\n]*+\n){2}|[-+_=|]{12}.*+\n[^|\n]*+\|"),
}
_ITALICS = re.compile(r"(?<!\w)_(?=[^\s_])([^_]{1,2000}+)(?<!\s)_(?!\w)")
_UNDERSCORE = page.muted("_")
_NUMBER_AT_EDGE = re.compile(r"\A\W{0,3}\d{1,4}\b|\b\d{1,4}\W{0,3}\Z")
_NO_LETTER = re.compile(r"[\W\d_]+")
_WIDEST_LINE = 130
_LONGEST_HEAD = 80


def decoded(data: bytes) -> str:
    """The text of a file as an editor saves it, with plain line ends."""
    if (text := decoded_text(data)) is None:
        raise UnreadablePageError("not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return without_controls(text)


def without_controls(text: str) -> str:
    """With a space for each character that XML cannot hold, since some of those serve as marks."""
    return _CONTROLS.sub(" ", text)


def read_text(data: bytes) -> Content:
    """The paragraphs of each page."""
    front, text, back = _within_licence(decoded(data))
    marks = list(_PAGE_MARK.finditer(text))
    starts = [(0, None), *((mark.end(), _printed(mark)) for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(text)]
    sheets = [
        (text[start:end], printed) for (start, printed), end in zip(starts, ends, strict=True)
    ]
    if marks and not sheets[-1][0].strip():
        sheets.pop()
    if marks and marks[0][1] and not sheets[0][0].strip():
        sheets.pop(0)
    lined = _is_wrapped(text)
    pages = [Page(_blocks(sheet, lined), lined, printed=printed) for sheet, printed in sheets]
    pages = counted(pages or [Page([])])
    if not marks:
        _mark_furniture(pages[0].blocks)
    if front:
        pages[0].blocks.insert(0, Block(page.METADATA, front + back, "licence"))
    return Content("text", pages, work=work_of(_FIELD.findall(front)))


def _within_licence(text: str) -> tuple[str, str, str]:
    """Project Gutenberg's header, the work, and the licence."""
    parts = _GUTENBERG.split(text, 2)
    return (parts[0], parts[1], parts[2]) if len(parts) == 3 else ("", text, "")


def _printed(mark: re.Match[str]) -> str | None:
    """A number in brackets is an editor's; between rules it is a program's count."""
    return mark[1] if mark[0].lstrip().startswith("[") else None


def _is_wrapped(text: str) -> bool:
    """Whether lines end where the page or window did, and not each with its paragraph."""
    lines = [line for line in text[:200_000].split("\n") if line.strip()]
    return 10 * sum(len(line) > _WIDEST_LINE for line in lines) <= len(lines)


def _blocks(text: str, lined: bool) -> list[Block]:
    blocks = []
    for lines in _paragraphs(text, lined):
        own = "\n".join(lines)
        role = next((role for role, start in _ASIDES.items() if start.match(own)), page.TEXT)
        if "_" in own and "$" not in own:
            own = _ITALICS.sub(rf"{_UNDERSCORE}\1{_UNDERSCORE}", own)
        blocks.append(Block(role, own, "paragraph"))
    return blocks


def _paragraphs(text: str, lined: bool) -> Iterator[list[str]]:
    lines: list[str] = []
    for line in (*text.split("\n"), ""):
        if line := " ".join(line.split()):
            lines.append(line)
        if lines and not (line and lined):
            yield lines
            lines = []


def _mark_furniture(blocks: list[Block]) -> None:
    """In a book without page breaks, heads and numbers are lines that recur within sentences."""
    short = {
        place: _NO_LETTER.sub("", block.text).casefold()
        for place, block in enumerate(blocks)
        if len(block.text) <= _LONGEST_HEAD and "\n" not in block.text and block.role == page.TEXT
        if _NUMBER_AT_EDGE.search(block.text) or not block.text.split()[-1].islower()
    }
    prose = [place for place in range(len(blocks)) if place not in short]
    within = [
        place
        for before, after in pairwise(prose)
        if 1 < after - before <= 4 and not is_closed(blocks[before].text)
        if blocks[after].text[0].islower() or blocks[before].text[-1].islower()
        for place in range(before + 1, after)
    ]
    counts = Counter(short[place] for place in within)
    heads = {place for place, letters in short.items() if counts[letters] >= 2}
    # Once pages show, a numbered line within a sentence is a head even if OCR has spoilt it.
    if len(heads) > 2:
        heads |= {place for place in within if _NUMBER_AT_EDGE.search(blocks[place].text)}
    for place in heads:
        blocks[place] = blocks[place]._replace(role=page.RUNNING_HEAD)
