"""TEI and house grammars: XML whose elements say what their text is.

Nothing here depends on a schema. An element is known by its name and its ``type``-like
attributes. One that is unknown is inline where text stands beside it. Otherwise it is a
paragraph, unless the page has its paragraphs under a known name.
"""

import re

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats import roles
from famulus_pipeline.corpus.formats.overrides import NOT_CHOSEN, SKIPPED, Selection
from famulus_pipeline.corpus.formats.parsing import MAX_DEPTH, TOO_DEEP, Element, local_name
from famulus_pipeline.corpus.page import HYPHENS, Block, UnreadablePageError

UNKNOWN = "unknown element"

# Within a sentence these are words of it, as in "see his <title>Optics</title>".
_WORDS_IN_TEXT = frozenset({None, page.HEADING, page.METADATA, page.FRONT_MATTER})
_NEVER_WORDS = frozenset({"meta", "metadata", "metadaten", "summary", "head", "heading"})
_RAISED = frozenset({"sup", "superscript", "hoch", "hochgestellt"})
_BESIDE_FORMULA = frozenset({"number", "nummer", "label", "eqno", "annotation", "description"})
_SPACED = frozenset({"w", "word", "wort", "s", "sentence"})
_TEXT_ATTRIBUTES = ("text", "content", "inhalt")
# The versions in a choice that the page does not show.
_EDITED = frozenset({"corr", "reg", "expan", "rdg", "note", "korrektur", "aufloesung"})
_NOTE_MARK = re.compile(r"\s*(?:[(\[]?(?:[*†‡]+|\d{1,3}|[a-z])[)\]]|[*†‡]+)\s*")
_ENDS_IN_WORD = re.compile(r"(?:[^\W\d]{3}|[.,;:“”])\Z")


def read_markup(root: Element, selection: Selection, *, whole_work: bool = False) -> list[Block]:
    """The blocks under ``root``. In a ``whole_work`` they count its page breaks."""
    walk = _Walk(selection, whole_work)
    chosen = selection.chosen
    role = UNKNOWN if chosen is None else page.TEXT if root in chosen else NOT_CHOSEN
    walk.block(root, role, f"/{local_name(root.tag)}")
    return _settle_unknown(walk.blocks)


def _settle_unknown(blocks: list[Block]) -> list[Block]:
    unknown = sum(len(block.text) for block in blocks if block.role == UNKNOWN)
    if not unknown or unknown < 3 * sum(len(b.text) for b in blocks if b.role == page.TEXT):
        return blocks
    # The names that hold prose somewhere on the page are its paragraphs; the others are labels.
    prose = {b.path for b in blocks if b.role == UNKNOWN and _is_prose(b.text)}
    return [
        b._replace(role=page.TEXT) if b.role == UNKNOWN and b.path in prose else b for b in blocks
    ]


def _is_prose(text: str) -> bool:
    inner_words = text.split(None, 12)[1:]
    return any(map(str.islower, inner_words)) or (text[0].islower() and text[-1] == ".")


class _Walk:
    """Collects blocks in document order."""

    def __init__(self, selection: Selection, whole_work: bool) -> None:
        self.blocks: list[Block] = []
        self._selection = selection
        self._selects = selection.chosen is not None or bool(selection.skipped)
        self._whole_work = whole_work
        self._parts: list[str] = []
        self._leaf = 0
        self._depth = 1
        self._continues = False
        self._glued = False

    def block(self, element: Element, role: str, path: str) -> None:
        """Read an element that starts and ends a block."""
        self._content(element, role, path, in_text=False)
        self._flush(role, path)

    def _content(self, element: Element, role: str, path: str, *, in_text: bool) -> None:
        text = element.text
        if not len(element):
            self._add(text or next(filter(None, map(element.get, _TEXT_ATTRIBUTES)), None))
            return
        self._add(text)
        children = [(child, child.tail) for child in element]
        in_text = in_text or bool(text and not text.isspace())
        in_text = in_text or any(tail and not tail.isspace() for _, tail in children)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnreadablePageError(TOO_DEEP, element.sourceline)
        for child, tail in children:
            self._child(element, child, role, path, in_text)
            self._add(tail)
        self._depth -= 1

    def _child(self, parent: Element, child: Element, role: str, path: str, in_text: bool) -> None:
        name, step, own = roles.describe(child)
        if in_text and own in _WORDS_IN_TEXT and name not in _NEVER_WORDS:
            own = roles.INLINE
        elif own is None and roles.describe(parent)[0] in roles.PARAGRAPHS:
            own = roles.LINE
        if self._selects:
            own = self._selected(child, own, role)
        if own in roles.IN_FLOW or (own in (page.FORMULA, page.INITIAL) and in_text):
            self._inline(child, name, own, role, path)
        elif own is None or own in page.READ or own == NOT_CHOSEN:
            self._flush(role, path)
            if own == page.FORMULA:
                self._parts.append(_formula(child))
                self._flush(page.FORMULA, f"{path}/{step}")
            else:
                self.block(child, self._block_role(own, role), f"{path}/{step}")
        else:
            self._leave_out(child, own, f"{path}/{step}")

    def _block_role(self, own: str | None, outer: str) -> str:
        if outer in (page.HEADING, page.LIST) and own in (None, page.TEXT):
            return outer
        return own or (UNKNOWN if self._selection.chosen is None else outer)

    def _selected(self, child: Element, own: str | None, outer: str) -> str | None:
        selection = self._selection
        if child in selection.skipped:
            return SKIPPED
        if selection.chosen is None:
            return own
        if child in selection.chosen:
            if outer == NOT_CHOSEN or own == page.NOTE:
                return page.TEXT
            in_sentence = any(part.strip() for part in self._parts[-1:])
            return own if own in roles.IN_FLOW else roles.INLINE if in_sentence else page.TEXT
        if outer == NOT_CHOSEN or (child in selection.above and own not in roles.IN_FLOW):
            return own if own == roles.PAGE_BREAK else NOT_CHOSEN
        return own

    def _inline(self, child: Element, name: str, own: str | None, role: str, path: str) -> None:
        if own in (roles.LINE_BREAK, roles.PAGE_BREAK):
            self._break(child, own == roles.PAGE_BREAK, role, path)
        elif own == page.FORMULA:
            self._parts.append(_formula(child))
        elif own == roles.NOTE_MARK or self._is_note_mark(child, name):
            self._parts.append(f"{page.MUTE}{''.join(child.itertext())}{page.END_MUTE}")
        elif own == roles.CHOICE and len(child):
            self._choose(child, role, path)
        elif own == roles.GAP:
            self._parts.append(page.GAP)
            self._leave_out(child, page.OTHER, f"{path}/{local_name(child.tag)}")
        else:
            self._content(child, role, path, in_text=True)
            if own == roles.LINE:
                self._parts.append("\n")
            elif name in _SPACED and not child.tail:
                self._parts.append(" ")

    def _choose(self, choice: Element, role: str, path: str) -> None:
        shown = next((v for v in choice if local_name(v.tag) not in _EDITED), choice[0])
        for version in choice:
            if version is shown:
                self._content(version, role, path, in_text=True)
            else:
                steps = f"{local_name(choice.tag)}/{local_name(version.tag)}"
                self._leave_out(version, page.VARIANT, f"{path}/{steps}")

    def _is_note_mark(self, child: Element, name: str) -> bool:
        raised = name in _RAISED or (name == "hi" and "sup" in " ".join(child.values()))
        if not (raised or name == "ref") or not (text := child.text):
            return False
        # A raised number after a single letter is a power.
        counts = raised and text.isdecimal() and _ENDS_IN_WORD.search(self._last()[-3:])
        return bool(counts or _NOTE_MARK.fullmatch(text))

    def _break(self, child: Element, new_page: bool, role: str, path: str) -> None:
        if child.get("break") == "no" and self._parts:
            self._parts[-1] = self._last().rstrip()
            self._glued = not self._last().endswith(tuple(HYPHENS))
        if not self._glued:
            self._parts.append("\n")
        if new_page and self._whole_work:
            if self._glued:
                self._parts.append(page.GLUE)
            self._continues = self._flush(role, path) or self._continues
            self._leaf += 1

    def _last(self) -> str:
        return self._parts[-1] if self._parts else ""

    def _add(self, text: str | None) -> None:
        if text and self._glued:
            text = text.lstrip()
            self._glued = not text
        if text:
            self._parts.append(text)

    def _leave_out(self, element: Element, role: str, path: str) -> None:
        nested = len(element)
        if text := (" ".join(element.itertext()) if nested else element.text or "").strip():
            self.blocks.append(Block(role, text, path, self._leaf))
        # A footnote that runs over repeats a page break of the text.
        if nested and self._whole_work and role != page.NOTE:
            self._leaf += sum(1 for _ in element.iter("{*}pb"))

    def _flush(self, role: str, path: str) -> bool:
        """End the block that is being read, and say whether it had text."""
        text = "".join(self._parts).strip()
        self._parts.clear()
        if text:
            self.blocks.append(Block(role, text, path, self._leaf, self._continues))
            self._continues = False
        return bool(text)


def _formula(element: Element) -> str:
    """The formula between marks. One that is only an image or an attribute leaves a gap."""
    for beside in [
        inner for inner in element.iterdescendants() if local_name(inner.tag) in _BESIDE_FORMULA
    ]:
        beside.clear(keep_tail=True)
    text = "".join(element.itertext()).strip()
    return f"{page.MATH}{text or page.GAP}{page.END_MATH}"
