"""What every format is read into: blocks of text, each with a role."""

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
_AFTER_STOP = ")]\"'“”‘’«»›‹*†⁰¹²³⁴⁵⁶⁷⁸⁹$\\ " + "".join(MARKS)


class Block(NamedTuple):
    """A paragraph, region or other stretch of text. Line breaks are kept."""

    role: str
    text: str
    path: str
    """The element that holds it, as an XPath without namespaces."""
    leaf: int = 0
    """How many page breaks precede it, in a file that holds a whole work."""
    continues: bool = False
    """Whether the markup says that it goes on from the text before."""


class Page(NamedTuple):
    """The content of one file, in reading order."""

    blocks: list[Block]
    ocr_model: str | None
    format: str
    lined: bool = False
    """Whether line breaks are those of the print, and no markup tells text from the rest."""


BLANK = Page([], None, "")


class UnreadablePageError(Exception):
    """A file that cannot be read. The harvest counts it and goes on."""

    def __init__(self, why: str, line: int | None = None) -> None:
        super().__init__(why)
        self.line = line

    def at(self, path: object) -> str:
        """The problem as it is reported."""
        return f"{path}, line {self.line or 1}: {self}"


def is_closed(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return text[-12:].rstrip(_AFTER_STOP).endswith((".", "?", "!"))


def without_marks(text: str) -> str:
    """The source's characters alone."""
    for mark in MARKS:
        text = text.replace(mark, "")
    return text
