"""TEI and house grammars: XML whose elements say what their text is.

Nothing here depends on a schema. An element is known by its name and its ``type``-like
attributes; one that is unknown is inline where text stands beside it, and a paragraph otherwise.
"""

import re
from collections.abc import Collection
from functools import lru_cache

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats import roles
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.roles import role_named
from famulus_pipeline.corpus.page import Block
from famulus_pipeline.corpus.reading import HYPHENS

NOT_CHOSEN = "not in xpath.text"
SKIPPED = "in xpath.skip"

_KINDS = ("type", "typ", "role", "rolle", "class", "klasse", "kind", "art", "category", "function")
_KINDS += ("label", "zone", "place", "rend", "style")
# On these, an attribute describes what is named (<name type="map">), not its place on the page.
_ALWAYS_INLINE = frozenset({"name", "rs", "term", "persname", "placename", "date", "num"})
# In a sentence these are words of it: "see <title>Optics</title>", "<fig>Fig. 3</fig>".
_WORDS_IN_TEXT = frozenset({page.HEADING, page.METADATA, page.FRONT_MATTER, page.INITIAL})
_NEVER_WORDS = frozenset({"meta", "metadata", "metadaten", "summary", "head", "heading"})
# Of the versions in a choice, those that the page does not show.
_EDITED = frozenset({"corr", "reg", "expan", "rdg", "note"})
_NOTE_MARK = re.compile(r"\s*[(\[]?(?:[*†‡]+|\d{1,3}|[a-z])[)\]]\s*|\s*[*†‡]+\s*")
_BARE_MARK = re.compile(r"\s*\d{1,3}\s*")
_BREAKS = frozenset({roles.LINE_BREAK, roles.PAGE_BREAK, roles.GAP})
_IN_FLOW = _BREAKS | {roles.INLINE, roles.LINE, roles.CHOICE, roles.NOTE_MARK}


def read_markup(
    root: Element, chosen: Collection[Element] | None = None, *, whole_work: bool = False
) -> list[Block]:
    """The blocks under ``root``. Where elements are ``chosen``, they alone are text."""
    walk = _Walk(chosen, whole_work)
    step = local_name(root.tag)
    walk.block(root, page.TEXT if chosen is None or root in chosen else NOT_CHOSEN, f"/{step}")
    return walk.blocks


@lru_cache(maxsize=4096)
def _describe(tag: str, kinds: tuple[tuple[str, str], ...]) -> tuple[str, str, str | None]:
    """An element's lower-case name, its step in a path, and its role if that is known."""
    name = local_name(tag)
    role = role_named(name)
    if name.lower() in _ALWAYS_INLINE or role in _BREAKS:
        return name.lower(), name, role or roles.INLINE
    for key, value in kinds:
        said = role_named(value)
        if said in (None, page.TEXT) or (said in _IN_FLOW and said != roles.NOTE_MARK):
            continue
        if key in ("rend", "style", "place") and said not in (page.NOTE, page.VARIANT):
            continue
        if name in ("ref", "xref", "a", "ptr"):
            said = roles.NOTE_MARK if said in (page.NOTE, roles.NOTE_MARK) else roles.INLINE
        # What its name leaves out stays out: <note type="heading">.
        if role in (None, *page.READ, *_IN_FLOW) or said not in page.READ:
            return name.lower(), f"{name}[@{key}='{value}']", said
    return name.lower(), name, role


class _Walk:
    """Collects blocks in document order."""

    def __init__(self, chosen: Collection[Element] | None, whole_work: bool) -> None:
        self.blocks: list[Block] = []
        self._chosen = chosen
        self._above = {outer for element in chosen or () for outer in element.iterancestors()}
        self._whole_work = whole_work
        self._parts: list[str] = []
        self._leaf = 0
        self._continues = False
        self._glued = False

    def block(self, element: Element, role: str, path: str) -> None:
        """Read an element that starts and ends a block."""
        self._content(element, role, path, in_text=False)
        self._flush(role, path)

    def _content(self, element: Element, role: str, path: str, *, in_text: bool) -> None:
        self._add(element.text)
        if not len(element):
            return
        in_text = in_text or _has_own_text(element)
        for child in element:
            if isinstance(child.tag, str):
                self._child(child, role, path, in_text)
            self._add(child.tail)

    def _child(self, child: Element, role: str, path: str, in_text: bool) -> None:
        attributes = child.items()
        kinds = tuple(item for item in attributes if item[0] in _KINDS) if attributes else ()
        name, step, own = _describe(child.tag, kinds)
        if self._chosen is not None and (child in self._chosen or role == NOT_CHOSEN):
            own = page.TEXT if child in self._chosen else NOT_CHOSEN
            if own == NOT_CHOSEN and child in self._above:
                self._flush(role, path)
                return self.block(child, NOT_CHOSEN, f"{path}/{step}")
        elif child in self._above:
            own = None
        if in_text and (own is None or (own in _WORDS_IN_TEXT and name not in _NEVER_WORDS)):
            own = roles.INLINE
        if own in _IN_FLOW or own == page.INITIAL or (own == page.FORMULA and in_text):
            return self._inline(child, name, own, role, path, step)
        if own is not None and own not in page.READ:
            return self._leave_out(child, own, f"{path}/{step}")
        self._flush(role, path)
        inherited = role if role != NOT_CHOSEN and own in (None, page.TEXT) else own
        if own == page.FORMULA:
            self._parts.append(_formula(child))
            return self._flush(page.FORMULA, f"{path}/{step}")
        return self.block(child, inherited or page.TEXT, f"{path}/{step}")

    def _inline(
        self, child: Element, name: str, own: str | None, role: str, path: str, step: str
    ) -> None:
        if own in (roles.LINE_BREAK, roles.PAGE_BREAK):
            self._break(child, own, role, path)
        elif own == page.FORMULA:
            self._parts.append(_formula(child))
        elif own == roles.NOTE_MARK or self._is_note_mark(child, name):
            self._parts.append(f"{page.MUTE}{_all_text(child)}{page.END_MUTE}")
        elif own == roles.CHOICE and len(child):
            shown = next((v for v in child if local_name(v.tag) not in _EDITED), child[0])
            for version in child:
                if version is shown:
                    self._content(version, role, path, in_text=True)
                else:
                    self._leave_out(
                        version, page.VARIANT, f"{path}/{step}/{local_name(version.tag)}"
                    )
        elif own == roles.GAP:
            self._parts.append(page.GAP)
            self._leave_out(child, page.OTHER, f"{path}/{step}")
        else:
            self._content(child, role, path, in_text=True)
            if own == roles.LINE:
                self._parts.append("\n")
            elif name in ("w", "word", "wort") and not child.tail:
                self._parts.append(" ")

    def _is_note_mark(self, child: Element, name: str) -> bool:
        if name not in ("sup", "ref", "hi") or not child.text:
            return False
        if name == "hi" and "sup" not in child.get("rend", child.get("rendition", "")):
            return False
        # A raised number after a stop is a mark; after a letter it may be a power.
        after_stop = "".join(self._parts[-1:]).endswith((".", ",", ";", ":", "“", "”"))
        return bool(
            _NOTE_MARK.fullmatch(child.text) or (after_stop and _BARE_MARK.fullmatch(child.text))
        )

    def _break(self, child: Element, own: str, role: str, path: str) -> None:
        in_word = child.get("break") == "no"
        if in_word and self._parts:
            self._parts[-1] = self._parts[-1].rstrip()
        hyphen = "".join(self._parts[-1:]).endswith(tuple(HYPHENS))
        self._glued = in_word and not hyphen
        if not self._glued:
            self._parts.append("\n")
        if own == roles.PAGE_BREAK and self._whole_work:
            if self._glued:
                self._parts.append(page.GLUE)
            self._continues = self._flush(role, path) or self._continues
            self._leaf += 1

    def _add(self, text: str | None) -> None:
        if text and self._glued:
            text = text.lstrip()
            self._glued = not text
        if text:
            self._parts.append(text)

    def _leave_out(self, element: Element, role: str, path: str) -> None:
        if text := " ".join(element.itertext()).strip():
            self.blocks.append(Block(role, text, path, self._leaf))
        if self._whole_work and len(element):
            self._leaf += sum(1 for _ in element.iter("{*}pb")) if role != page.NOTE else 0

    def _flush(self, role: str, path: str) -> bool:
        """End the block that is being read, and say whether it had text."""
        text = "".join(self._parts).strip()
        self._parts.clear()
        if text:
            self.blocks.append(Block(role, text, path, self._leaf, self._continues))
            self._continues = False
        return bool(text)


def _has_own_text(element: Element) -> bool:
    if (text := element.text) and not text.isspace():
        return True
    return any((tail := child.tail) and not tail.isspace() for child in element)


def _all_text(element: Element) -> str:
    return "".join(element.itertext())


def _formula(element: Element) -> str:
    return f"{page.MATH}{_all_text(element).strip()}{page.END_MATH}"
