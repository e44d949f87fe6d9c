"""From the blocks of a document's pages to its sentences, across lines, columns and pages."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, Block, is_closed
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline.words.lists import words

#: The role of a sentence whose beginning stood on a page that is missing.
CUT_OFF = "fragment"
#: Stands among the blocks where pages are missing.
MISSING = Block("missing", "", "")

_FIRST_WORD = re.compile(r"[\W_]{0,8}(\w*)")
_GOES_ON = (",", "/", page.GLUE, *HYPHENS)
_FULL_LINES = 120


class Passage:
    """Text that no sentence runs into or out of."""

    __slots__ = ("_after_gap", "_parts", "_sources", "_starts", "role")

    def __init__(self, role: str, text: str, source: int, after_gap: bool = False) -> None:
        self.role = role
        self._after_gap = after_gap
        self._parts = [text]
        self._starts = [0]
        self._sources = [source]

    def add(self, text: str, source: int) -> None:
        """Append a block, which stands on the page that the caller numbers ``source``."""
        last = self._parts[-1]
        self._parts[-1] = last = last[:-1] if last.endswith(page.GLUE) else last + " "
        self._starts.append(self._starts[-1] + len(last))
        self._parts.append(text)
        self._sources.append(source)

    def is_open(self) -> bool:
        """Whether it stops inside a sentence."""
        return self.role == page.TEXT and not is_closed(self._parts[-1])

    def must_go_on(self, text: str) -> bool:
        """Whether the words alone show that ``text`` continues its last sentence."""
        before = self._parts[-1]
        return self.is_open() and (
            before.endswith(_GOES_ON)
            or _first_word(text)[:1].islower()
            or before[-12:].rpartition(" ")[2].replace("ſ", "s") in words("function")
        )

    def runs_into(self, block: Block, text: str, source: int) -> bool:
        """Whether a sentence may run from here into this block."""
        if block.continues or self.must_go_on(text):
            return True
        before, turned = self._parts[-1], source != self._sources[-1]
        if not self.is_open():
            # The stop may be that of "Dr." or "am 3.", which is for the splitter to say.
            return turned and len(before[-8:].rpartition(" ")[2]) < 7
        if block.role == page.FORMULA or text.startswith(("$$", "\\[", "\\begin")):
            return True
        # A page or column is full, and the sentence goes on with a name or a German noun.
        is_column = "Region" in block.path or "Block" in block.path
        return (turned and " " in before) or (
            is_column and len(before) > _FULL_LINES and before[-1].isalpha()
        )

    def sentences(self) -> list[tuple[str, str, int, int]]:
        """Text, role, first page and last page of each sentence."""
        text, role, sources, starts = "".join(self._parts), self.role, self._sources, self._starts
        spans = split_sentences(text) if role == page.TEXT else [(0, len(text))]
        if (only := sources[0]) == sources[-1]:
            found = [(text[start:end], role, only, only) for start, end in spans]
        else:
            found = [
                (
                    text[start:end],
                    role,
                    sources[bisect_right(starts, start) - 1],
                    sources[bisect_right(starts, end - 1) - 1],
                )
                for start, end in spans
            ]
        if (
            self._after_gap
            and role == page.TEXT
            and _first_word(text).lower() not in words("starters")
        ):
            found[0] = (found[0][0], CUT_OFF, *found[0][2:])
        return found


def passages(blocks: Iterable[tuple[Block, int]]) -> Iterator[Passage]:
    """Join blocks, each given with its page, wherever a sentence runs on."""
    current: Passage | None = None
    # Headings after an open sentence wait: if it goes on after them, they were running heads.
    waiting: list[Passage] = []
    cut = False
    for block, source in blocks:
        text = " ".join(block.text.split())
        role = page.TEXT if block.role == page.FORMULA else block.role
        if current and role == page.HEADING and current.is_open():
            waiting.append(Passage(role, text, source))
        elif (
            current
            and current.role == role == page.TEXT
            and (current.must_go_on(text) if waiting else current.runs_into(block, text, source))
        ):
            current.add(text, source)
            waiting = []
        else:
            if current:
                cut = block is MISSING and current.is_open()
                yield current
                yield from waiting
                waiting = []
            current = None if block is MISSING else Passage(role, text, source, cut)
    if current:
        yield current
        yield from waiting


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found[1] if found else ""
