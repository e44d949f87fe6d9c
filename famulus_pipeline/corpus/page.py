"""What every format is read into: pages that consist of blocks of text, each with a role."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Roles that are read. Any other role is the reason why a block is left out.
TEXT = "text"
HEADING = "heading"
LIST = "list"
FORMULA = "formula"
INITIAL = "initial"
READ = frozenset({TEXT, HEADING, LIST, FORMULA, INITIAL})

RUNNING_HEAD = "running head"
PAGE_NUMBER = "page number"
CATCHWORD = "catchword"
SIGNATURE = "signature mark"
FOOTER = "footer"
NOTE = "note"
TABLE = "table"
FIGURE = "figure"
TRANSLATION = "translation"
METADATA = "metadata"
VARIANT = "variant"
FRONT_MATTER = "title or contents"
OTHER = "other"
MISSING = "missing"
"""Of a block without text, which stands where text was not transcribed or does not follow."""

HYPHENS = "-‐‑⸗¬=\xad"
"""What printers and transcribers put where a line ends inside a word."""

# XML cannot hold these characters, so they mark stretches of a block until it is split.
MUTE, END_MUTE = "\x02", "\x03"
"""Around characters that belong to ``text`` but not to ``reading``, such as struck-out words."""
MATH, END_MATH = "\x0e", "\x0f"
"""Around a formula that markup delimits."""
GAP = "\x04"
"""Where the transcriber could not read the page."""
GLUE = "\x01"
"""At the end of a line or block that stops inside a word, without a hyphen."""
MARKS = (MUTE, END_MUTE, MATH, END_MATH, GAP, GLUE)
MUTED = re.compile(f"{MUTE}[^{MUTE}{END_MUTE}]*{END_MUTE}")
_AFTER_STOP = ")]\"'“”‘’«»›‹*†⁰¹²³⁴⁵⁶⁷⁸⁹$\\ " + "".join(MARKS)


#: Left, top, right and bottom, in the units of the page.
Box = tuple[int, int, int, int]


class Block(NamedTuple):
    """A paragraph, region or other stretch of text. Line breaks are kept."""

    role: str
    text: str
    path: str
    """The element that holds it, as an XPath without namespaces."""
    continues: bool = False
    """Whether the markup says that it goes on from the text before."""
    boxes: Sequence[Box | None] = ()
    """Where each of its lines stands, if the file says."""

    def cut(self, *parts: tuple[str, str]) -> list["Block"]:
        """The block as these roles and texts, which are its lines in order, or empty."""
        blocks: list[Block] = []
        start = 0
        for role, text in parts:
            if text := text.strip():
                end = start + text.count("\n") + 1
                continues = self.continues and not start
                blocks.append(Block(role, text, self.path, continues, self.boxes[start:end]))
                start = end
        return blocks


class Page(NamedTuple):
    """One side of a leaf, in reading order."""

    blocks: list[Block]
    lined: bool = False
    """Whether line breaks are those of the print, and no markup tells text from the rest."""
    number: int | None = None
    """Its place in a file of many pages."""
    printed: str | None = None
    """Its printed number, where an attribute gives that."""
    image: str | None = None
    size: tuple[int, int] | None = None


class Work(NamedTuple):
    """What a citation needs."""

    author: str | None = None
    title: str | None = None
    year: int | None = None

    def completed(self, other: "Work") -> "Work":
        """With what it lacks taken from ``other``."""
        return Work(self.author or other.author, self.title or other.title, self.year or other.year)


class Content(NamedTuple):
    """What one file holds."""

    format: str
    pages: list[Page]
    ocr_model: str | None = None
    work: Work = Work()


class UnreadablePageError(Exception):
    """A file that cannot be read. The harvest counts it and goes on."""

    def __init__(self, why: str, line: int | None = None) -> None:
        super().__init__(why)
        self.line = line

    def at(self, path: object) -> str:
        """The problem as it is reported."""
        return f"{path}, line {self.line}: {self}" if self.line else f"{path}: {self}"


def is_closed(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    if END_MUTE in (end := text[-12:]):
        end = MUTED.sub("", text[-2000:])
    return end.rstrip(_AFTER_STOP).endswith((".", "?", "!"))


def counted(pages: list[Page]) -> list[Page]:
    """The pages of one file, with their numbers if there are several."""
    if len(pages) == 1:
        return pages
    return [one._replace(number=number) for number, one in enumerate(pages, 1)]


def muted(text: str) -> str:
    """The text of one line, marked as no part of the reading."""
    return f"{MUTE}{without_marks(text)}{END_MUTE}" if text.strip() else text


def around(boxes: Sequence[Box | None]) -> Box | None:
    """The smallest box that holds these."""
    if not (known := list(filter(None, boxes))):
        return None
    lefts, tops, rights, bottoms = zip(*known, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def without_marks(text: str) -> str:
    """The source's characters alone."""
    for mark in MARKS:
        text = text.replace(mark, "")
    return text
