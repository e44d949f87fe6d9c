"""From the blocks of a document's pages to its sentences, across lines, columns and pages."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, MUTED, Block, Box, around, is_closed
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline.words.lists import words

#: The role of a sentence whose beginning stood on a page that is missing.
CUT_OFF = "fragment"
#: The same where it is not known whether a sentence was open.
AFTER_GAP = "after a gap"
#: Stands among the blocks where pages are missing.
MISSING = Block(page.MISSING, "", "")

_FIRST_WORD = re.compile(rf"(?:{MUTED.pattern}|[\W_]){{0,12}}(\w*)")
_GOES_ON = (",", "/", page.GLUE, *HYPHENS)
_FULL_LINES = 120
_BLANKS = "".join(page.MARKS) + " "


class Sentence(NamedTuple):
    """A sentence, with the marks of ``corpus.page`` in its text."""

    text: str
    role: str
    first: int
    last: int
    """Its first and last page, as the caller numbers them."""
    regions: str | None = None
    """Where it stands on each, as ``x,y,width,height``, with semicolons between them."""


class Passage:
    """Text that no sentence runs into or out of."""

    __slots__ = ("_boxes", "_first_role", "_length", "_parts", "_sources", "_starts", "role")

    def __init__(self, role: str, block: Block, source: int, first_role: str = "") -> None:
        """``first_role`` is that of its first sentence, unless that starts as only one can."""
        self.role = role
        self._first_role = first_role if role == page.TEXT else ""
        self._parts: list[str] = []
        self._length = 0
        # For each line that has a box, and each block without any.
        self._starts: list[int] = []
        self._sources: list[int] = []
        self._boxes: list[Box | None] = []
        self.add(block, source)

    def add(self, block: Block, source: int) -> None:
        """Append a block, which stands on the page that the caller numbers ``source``."""
        if self._parts:
            last = self._parts[-1]
            self._parts[-1] = last[:-1] if last.endswith(page.GLUE) else last + " "
            self._length += len(self._parts[-1]) - len(last)
        text, boxes = block.text, block.boxes
        if boxes and len(lines := text.split("\n")) == len(boxes):
            if not _is_single_spaced(" ".join(lines)):
                text = "\n".join(lines := [" ".join(line.split()) for line in lines])
            start = self._length
            for line in lines:
                self._starts.append(start)
                start += len(line) + (-1 if line[-1:] == page.GLUE else 1)
            text = text.replace(f"{page.GLUE}\n", "").replace("\n", " ")
        else:
            text, boxes = text.replace(f"{page.GLUE}\n", "").replace("\n", " "), [None]
            text = text if _is_single_spaced(text) else " ".join(text.split())
            self._starts.append(self._length)
        self._parts.append(text)
        self._length += len(text)
        self._boxes += boxes
        self._sources += [source] * len(boxes)

    def is_open(self) -> bool:
        """Whether it stops inside a sentence."""
        return self.role == page.TEXT and not is_closed(self._parts[-1])

    def must_go_on(self, text: str) -> bool:
        """Whether the words alone show that ``text`` continues its last sentence."""
        before = self._parts[-1]
        return self.is_open() and (
            (before.endswith(_GOES_ON) and not before.endswith((": -", ":-")))
            or _first_word(text)[:1].islower()
            or before[-12:].rpartition(" ")[2].replace("ſ", "s") in words("function")
        )

    def runs_into(self, block: Block, source: int) -> bool:
        """Whether a sentence may run from here into this block."""
        text = block.text
        if block.continues or self.must_go_on(text):
            return True
        before, turned = self._parts[-1], source != self._sources[-1]
        if not self.is_open():
            # The stop may be that of "Dr." or "am 3.", which is for the splitter to say.
            return turned and len(before[-8:].rpartition(" ")[2]) < 7
        if block.role == page.FORMULA or text.startswith(("$$", "\\[", "\\begin")):
            return True
        # A page or column is full, and the sentence goes on with a name or a German noun.
        is_column = bool(block.boxes) or "Region" in block.path or "Block" in block.path
        return (turned and " " in before) or (
            is_column and len(before) > _FULL_LINES and before[-1].isalpha()
        )

    def sentences(self) -> list[Sentence]:
        """Its sentences; none if it has only marks."""
        text, role, sources = "".join(self._parts), self.role, self._sources
        if not text.strip(_BLANKS):
            return []
        spans = _spans(text) if role == page.TEXT else [(0, len(text))]
        if (only := sources[0]) == sources[-1] and not any(self._boxes):
            found = [Sentence(text[start:end], role, only, only) for start, end in spans]
        else:
            found = [self._placed(text[start:end], start, end) for start, end in spans]
        if self._first_role:
            first = _first_word(text).lower().replace("ſ", "s")
            if first not in words("starters") and first not in words("function", "de"):
                found[0] = found[0]._replace(role=self._first_role)
        return found

    def _placed(self, text: str, start: int, end: int) -> Sentence:
        lines = slice(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1))
        sources, boxes = self._sources[lines], self._boxes[lines]
        first, last = sources[0], sources[-1]
        if not any(boxes):
            return Sentence(text, self.role, first, last, ";" * (last - first) or None)
        if first == last:
            return Sentence(text, self.role, first, last, _region(boxes))
        regions = (
            _region(boxes[bisect_left(sources, source) : bisect_right(sources, source)])
            for source in range(first, last + 1)
        )
        return Sentence(text, self.role, first, last, ";".join(regions))


def passages(blocks: Iterable[tuple[Block, int]]) -> Iterator[Passage]:
    """Join blocks, each given with its page, wherever a sentence runs on."""
    current: Passage | None = None
    # Headings after an open sentence wait: if it goes on after them, they were running heads.
    waiting: list[Passage] = []
    doubt = ""
    for block, source in blocks:
        role = page.TEXT if block.role == page.FORMULA else block.role
        if current and role == page.HEADING and current.is_open():
            waiting.append(Passage(role, block, source))
        elif (
            current
            and current.role == role == page.TEXT
            and (current.must_go_on(block.text) if waiting else current.runs_into(block, source))
        ):
            current.add(block, source)
            waiting = []
        else:
            if current:
                yield current
                yield from waiting
                waiting = []
            if role == page.MISSING:
                doubt = CUT_OFF if current and current.is_open() else doubt or AFTER_GAP
                current = None
            else:
                current, doubt = Passage(role, block, source, doubt), ""
    if current:
        yield current
        yield from waiting


def _is_single_spaced(text: str) -> bool:
    # No white space but the plain one is printable. Asking is much faster than splitting.
    return "  " not in text and text.isprintable() and text == text.strip()


def _spans(text: str) -> list[tuple[int, int]]:
    """A full stop that was struck out ends no sentence."""
    if page.MUTE not in text:
        return split_sentences(text)
    spans = split_sentences(MUTED.sub(lambda muted: " " * len(muted[0]), text))
    # What is muted goes with the sentence before, unless it touches the next.
    touching = {muted.end(): muted.start() for muted in MUTED.finditer(text)}
    starts = [0]
    for (_, end), (start, _) in pairwise(spans):
        starts.append(touching[start] if touching.get(start, 0) > end else start)
    return [
        (start, len(text[start:end].rstrip()) + start)
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    ]


def _region(boxes: Sequence[Box | None]) -> str:
    box = around(boxes)
    return f"{box[0]},{box[1]},{box[2] - box[0]},{box[3] - box[1]}" if box else ""


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found[1] if found else ""
