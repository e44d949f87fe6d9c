"""From the blocks of a document's pages to its sentences, across lines, columns and pages."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.lexicon import words
from famulus_pipeline.corpus.page import Block
from famulus_pipeline.corpus.reading import HYPHENS
from famulus_pipeline.corpus.splitting import split_sentences

#: The role of a sentence whose beginning stood on a page that is missing.
CUT_OFF = "fragment"

_CLOSERS = ")]\"'“”‘’«»›‹*† " + "".join(page.MARKS)
_FIRST_WORD = re.compile(r"[\W_]{0,8}(\w*)")


@dataclass
class Passage:
    """Text that no sentence runs into or out of."""

    role: str
    after_gap: bool = False
    parts: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    """Where each part begins in the joined text."""
    sources: list[int] = field(default_factory=list)
    """The page of each part, as the caller numbers them."""

    def add(self, text: str, source: int) -> None:
        """Append a block."""
        if self.parts:
            last = self.parts[-1]
            self.parts[-1] = last[:-1] if last.endswith(page.GLUE) else last + " "
        self.starts.append(self.starts[-1] + len(self.parts[-1]) if self.parts else 0)
        self.parts.append(text)
        self.sources.append(source)

    def sentences(self) -> Iterator[tuple[str, str, int, int]]:
        """Text, role, first page and last page of each sentence."""
        text, role, sources = "".join(self.parts), self.role, self.sources
        spans = split_sentences(text) if role == page.TEXT else [(0, len(text))]
        if (
            self.after_gap
            and role == page.TEXT
            and _first_word(text).lower() not in words("starters")
        ):
            role = CUT_OFF
        for start, end in spans:
            first = last = sources[0]
            if first != sources[-1]:
                first = sources[bisect_right(self.starts, start) - 1]
                last = sources[bisect_right(self.starts, end - 1) - 1]
            yield text[start:end], role, first, last
            role = self.role


def passages(blocks: Iterable[tuple[Block, int] | None]) -> Iterator[Passage]:
    """Join blocks, each given with its page, where a sentence runs on. ``None`` is a gap."""
    current: Passage | None = None
    cut = False
    for item in blocks:
        if item is None:
            if current:
                cut = not _is_closed(current.parts[-1])
                yield current
            current = None
            continue
        block, source = item
        text = " ".join(block.text.split())
        role = page.TEXT if block.role == page.FORMULA else block.role
        if not (
            current and current.role == role == page.TEXT and _runs_on(current, block, text, source)
        ):
            if current:
                yield current
            current, cut = Passage(role, cut), False
        current.add(text, source)
    if current:
        yield current


def _runs_on(passage: Passage, block: Block, text: str, source: int) -> bool:
    before = passage.parts[-1]
    if block.continues:
        return True
    if _is_closed(before):
        return source != passage.sources[-1]
    return (
        before[-1] in f",/{HYPHENS}{page.GLUE}"
        or _first_word(text)[:1].islower()
        or source != passage.sources[-1]
    )


def _is_closed(text: str) -> bool:
    return text[-12:].rstrip(_CLOSERS).endswith((".", "?", "!"))


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found[1] if found else ""
