"""Collecting the text of markup into blocks, and the blocks into pages."""

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, Block, Box, Page

_HYPHENS = tuple(HYPHENS)


class PageBuilder:
    """Takes text and breaks in the order of the file."""

    def __init__(self) -> None:
        self.pages = [Page([])]
        """The first holds what stands before any page break."""
        self.continues = False
        """Whether the next block goes on from the last."""
        self._parts: list[str] = []
        self._boxes: list[tuple[int, Box]] = []
        self._glued = False

    def before(self) -> str:
        """The end of the block that is being read."""
        return "".join(part[-8:] for part in self._parts[-3:])

    def add(self, text: str | None) -> None:
        """Append text. After a break within a word it starts at its first character."""
        if text and self._glued:
            text = text.lstrip()
            self._glued = not text
        if text:
            self._parts.append(text)

    def place(self, box: Box | None) -> None:
        """Note where the text from here on stands."""
        if box:
            self._boxes.append((len(self._parts), box))

    def break_line(self, *, in_word: bool = False) -> None:
        """End a line, which may stop inside a word."""
        if in_word:
            while self._parts and self._parts[-1].isspace():
                self._parts.pop()
            if self._parts:
                self._parts[-1] = self._parts[-1].rstrip()
                self._glued = not self._parts[-1].endswith(_HYPHENS)
        if not self._glued:
            self._parts.append("\n")

    def break_page(self, following: Page, role: str, path: str) -> None:
        """Go on, perhaps within a block, on this page."""
        glued = self._glued
        if glued and self._parts:
            self._parts.append(page.GLUE)
        self.continues = self.flush(role, path) or self.continues
        self._glued = glued
        self.pages.append(following)

    def leave_out(self, text: str, role: str, path: str) -> None:
        """Note text that stands apart from the block that is being read."""
        if text := text.strip():
            self.pages[-1].blocks.append(Block(role, text, path))

    def flush(self, role: str, path: str) -> bool:
        """End the block that is being read, and say whether it had text."""
        if not self._parts:
            return False
        text, boxes = self._placed_lines() if self._boxes else ("".join(self._parts).strip(), ())
        self._parts, self._boxes, self._glued = [], [], False
        if text:
            self.pages[-1].blocks.append(Block(role, text, path, self.continues, boxes))
            self.continues = False
        return bool(text)

    def _placed_lines(self) -> tuple[str, tuple[Box | None, ...]]:
        """A line for each box."""
        starts = [(0, None), *self._boxes]
        ends = [*(start for start, _ in self._boxes), len(self._parts)]
        lines, boxes = [], []
        for (start, box), end in zip(starts, ends, strict=True):
            text = "".join(self._parts[start:end])
            if words := text.split():
                in_word = end < len(self._parts) and not text[-1].isspace()
                in_word = in_word and not self._parts[end][0].isspace()
                lines.append(" ".join(words) + (page.GLUE if in_word else ""))
                boxes.append(box)
        return "\n".join(lines), tuple(boxes)
