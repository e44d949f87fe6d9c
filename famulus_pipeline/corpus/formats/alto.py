"""ALTO of any version."""

import re
from collections.abc import Iterator

from lxml import etree

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.regions import (
    UNREAD_FORMULA,
    Line,
    Region,
    blocks_of,
    box_of,
    size_of,
)
from famulus_pipeline.corpus.formats.roles import region_role
from famulus_pipeline.corpus.formats.styles import Style, style_named, styled
from famulus_pipeline.corpus.page import HYPHENS, Box, Content, Page, counted

_MODEL = re.compile(r"""model\w{0,20}["']?\s*+[=:]\s*+["']?([^\s;,"']+)""", re.IGNORECASE)
_BLOCKS = ("{*}TextBlock", "{*}ComposedBlock", "{*}Illustration")
_STYLED_WORDS = etree.XPath("boolean(//@STYLE[contains(., 'script') or contains(., 'strike')])")
_HYPHENS = tuple(HYPHENS)


def read_alto(root: Element, selection: Selection) -> Content:
    """The text blocks of each page. ``SUBS_CONTENT`` repeats both halves of a word: unused."""
    reader = _Reader(root, selection)
    sheets = list(root.iter("{*}Page")) or [root]
    image = root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "").strip()
    pages = [
        Page(
            blocks_of(reader.regions(sheet)),
            lined=True,
            printed=sheet.get("PRINTED_IMG_NR"),
            image=(image or None) if len(sheets) == 1 else None,
            size=size_of(sheet.get("WIDTH"), sheet.get("HEIGHT")),
        )
        for sheet in sheets
    ]
    return Content("ALTO", counted(pages), _ocr_model(root))


class _Reader:
    """Knows the tags, styles and reading order to which a file's elements refer."""

    def __init__(self, root: Element, selection: Selection) -> None:
        self._selection = selection
        self._labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind("{*}Tags/*")}
        self._styles = {
            looks.get("ID"): style
            for looks in root.iterfind("{*}Styles/{*}TextStyle")
            if (style := style_named(looks.get("FONTSTYLE", "")))
        }
        self._has_styles = bool(self._styles or _STYLED_WORDS(root))
        named = (id_ for ref in root.iter("{*}ElementRef") for id_ in ref.get("REF", "").split())
        self._order = {id_: place for place, id_ in enumerate(named)}

    def regions(self, sheet: Element) -> Iterator[Region]:
        """By ``ReadingOrder``, else by ``IDNEXT``, else as in the file."""
        blocks = list(sheet.iter(*_BLOCKS))
        order = self._order or _chained(blocks)
        placed = [(_place(block, order), block) for block in blocks]
        for place, block in sorted(placed, key=lambda pair: pair[0]):
            role, path = self._role_and_path(block)
            lines = list(block.iterchildren("{*}TextLine"))
            numbered = any(line.get("ID") in order for line in lines)
            if numbered:
                lines.sort(key=lambda line: order.get(line.get("ID", ""), len(order)))
            style = self._style(block)
            found = [self._line(line, role, style) for line in lines]
            if role == page.FORMULA and next(block.iter("{*}String"), None) is None:
                found = [Line(UNREAD_FORMULA, _box(block), role)]
            chosen = self._selection.chosen is not None
            yield Region(path, found, place < len(order), numbered, typed=chosen)

    def _role_and_path(self, block: Element) -> tuple[str, str]:
        """That of the outermost element that says more than "text", so a table keeps its cells."""
        role, path = page.TEXT, "//TextBlock"
        for outer in (block, *block.iterancestors()):
            name = local_name(outer.tag)
            own = self._role(outer, name if "Margin" in name else "")
            if own != page.TEXT and (role == page.TEXT or own not in page.READ):
                given = (f"[@{a}='{outer.get(a)}']" for a in ("TAGREFS", "TYPE") if outer.get(a))
                inner = "" if outer is block else "//TextBlock"
                role, path = own, f"//{name}{next(given, '')}{inner}"
        return role, path

    def _role(self, element: Element, name: str = "") -> str:
        if not (name or element.get("TAGREFS") or element.get("TYPE")):
            return page.TEXT
        names = [self._labels.get(tag) for tag in element.get("TAGREFS", "").split()]
        roles = map(region_role, [*names, element.get("TYPE"), name])
        return next((role for role in roles if role != page.TEXT), page.TEXT)

    def _style(self, element: Element) -> Style | None:
        if not self._has_styles:
            return None
        if (named := element.get("STYLE")) and (style := style_named(named)):
            return style
        references = element.get("STYLEREFS", "").split() if self._styles else ()
        return next(filter(None, map(self._styles.get, references)), None)

    def _line(self, line: Element, role: str, outer: Style | None) -> Line:
        struck = "struck" in (outer, self._style(line))
        broken = False
        parts = list(line.iterchildren("{*}String", "{*}HYP"))
        contents = [part.get("CONTENT", "") for part in parts]
        # Only the last word can be broken, so on most pages the others need no closer look.
        plain = 0 if self._has_styles or not all(contents) else max(len(parts) - 2, 0)
        text = " ".join(contents[:plain])
        for part, content in zip(parts[plain:], contents[plain:], strict=True):
            if str(part.tag).endswith("HYP"):
                # Some tools write the hyphen's code, or the hyphen in both places.
                broken = True
                if content in _HYPHENS and not text.rstrip(page.END_MUTE).endswith(content):
                    text += page.muted(content) if text.endswith(page.END_MUTE) else content
            elif content := content or "".join(glyph.get("CONTENT", "") for glyph in part):
                broken = part.get("SUBS_TYPE") == "HypPart1"
                if style := self._style(part):
                    text += " " if style == "struck" or _follows_space(part) else ""
                    text += styled(content, style, text)
                else:
                    text += f" {content}"
        text = text.strip()
        if broken and text and not text.endswith((*_HYPHENS, page.END_MUTE)):
            text += page.GLUE
        role = self._selection.role(line, self._role(line) if role == page.TEXT else role)
        return Line(page.muted(text) if struck else text, _box(line), role)


def _follows_space(word: Element) -> bool:
    before = word.getprevious()
    return before is not None and local_name(before.tag) == "SP"


def _chained(blocks: list[Element]) -> dict[str, int]:
    """The place of each block, if ``IDNEXT`` links some. A chain stands at its first block."""
    following = {block.get("ID", ""): block.get("IDNEXT") for block in blocks}
    if not (linked := following.keys() & following.values()):
        return {}
    # The parts of a composed block go with it, unless they are linked themselves.
    starts = [
        block.get("ID", "")
        for block in blocks
        if block.get("IDNEXT") or next(block.iterancestors("{*}ComposedBlock"), None) is None
    ]
    order: dict[str, int] = {}
    id_: str | None
    for id_ in sorted(starts, key=linked.__contains__):
        while id_ and id_ in following and id_ not in order:
            order[id_] = len(order)
            id_ = following[id_]
    return order


def _place(block: Element, order: dict[str, int]) -> int:
    """That of the block, of a block around it, or of its first line."""
    related = (block, *block.iterancestors("{*}ComposedBlock"), *block) if order else ()
    ids = (element.get("ID", "") for element in related)
    return next((order[id_] for id_ in ids if id_ in order), len(order))


def _box(element: Element) -> Box | None:
    try:
        left, top = float(element.get("HPOS", "")), float(element.get("VPOS", "0"))
        width, height = float(element.get("WIDTH", "")), float(element.get("HEIGHT", "0"))
    except ValueError:
        return None
    return box_of((left, top, left + width, top + height))


def _ocr_model(root: Element) -> str | None:
    for settings in root.iterfind("{*}Description//{*}processingStepSettings"):
        if found := _MODEL.search(settings.text or ""):
            return found[1]
    return None
