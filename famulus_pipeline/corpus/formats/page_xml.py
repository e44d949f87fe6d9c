"""PAGE XML of any year."""

import re
from collections.abc import Iterator
from math import inf

import orjson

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
from famulus_pipeline.corpus.formats.styles import Style, styled
from famulus_pipeline.corpus.page import Box, Content, Page

_STRUCTURE = re.compile(r"structure\s*\{[^{}]*?type:\s*([^;}]+)")
_ORDER = re.compile(r"readingOrder\s*\{[^{}]*?index:\s*(\d{1,9})")
_TAG = re.compile(r"\b(\w+)\s*\{([^{}]*)\}")
_EXTENT = re.compile(r"\b(offset|length):\s*(\d{1,9})")
_STYLES: dict[str, Style] = {
    "strikethrough": "struck", "superscript": "raised", "subscript": "lowered",
}  # fmt: skip
_STYLE = re.compile(rf"({'|'.join(_STYLES)}):\s*true")
_DELETIONS = ("del", "deleted", "deletion", "strikethrough")
_FORMULAS = ("MathsRegion", "ChemRegion")
_NO_TEXT = {"TableRegion": page.TABLE, "AdvertRegion": page.FRONT_MATTER, "NoiseRegion": page.OTHER}
_NO_TEXT |= dict.fromkeys(
    (f"{kind}Region" for kind in ("Graphic", "Chart", "Image", "LineDrawing", "Map", "Music")),
    page.FIGURE,
)
_FRONT_PAGES = ("front-cover", "back-cover", "title", "table-of-contents", "index")
_MODEL_IN_CREATOR = re.compile(r"name=([^:\n]*htr_id=[^:\n]*)|name=([^:\n]*)[^\n]*:(model_id=\w+)")


def read_page_xml(root: Element, selection: Selection) -> Content:
    """The regions of a page in reading order, each with its text from one level only."""
    elements = list(root.iter("{*}TextRegion", "{*}TableCell", "{*}MathsRegion", "{*}ChemRegion"))
    order = next(root.iter("{*}ReadingOrder"), None)
    places = {} if order is None else {id_: n for n, id_ in enumerate(_references(order))}
    keyed = sorted(((_place(element, places), element) for element in elements), key=lambda e: e[0])
    has_styles = next(root.iter("{*}TextStyle"), None) is not None
    regions = [
        _region(element, selection, place < (len(places), inf), has_styles)
        for place, element in keyed
    ]
    typed = any(region.path.endswith("'paragraph']") for region in regions)
    sheet = next(root.iterchildren("{*}Page"), root)
    size = size_of(sheet.get("imageWidth"), sheet.get("imageHeight"))
    one = Page(blocks_of(regions), not typed, image=sheet.get("imageFilename"), size=size)
    return Content("PAGE", [one], _ocr_model(root))


def _references(group: Element) -> Iterator[str]:
    for member in sorted(group, key=_index):
        if reference := member.get("regionRef"):
            yield reference
        yield from _references(member)


def _index(element: Element) -> float:
    index = element.get("index")
    return float(index) if index and index.strip().isdecimal() else inf


def _place(region: Element, places: dict[str, int]) -> tuple[float, float]:
    """By the reading order of the region or one around it; then as the tool numbered it."""
    for element in (region, *region.iterancestors()) if places else ():
        if (place := places.get(element.get("id", ""))) is not None:
            return place, -1 if element is region else _custom_order(region)
    return len(places), _custom_order(region)


def _custom_order(element: Element) -> float:
    found = (custom := element.get("custom")) and _ORDER.search(custom)
    return int(found[1]) if found else _index(element)


def _region(region: Element, selection: Selection, placed: bool, has_styles: bool) -> Region:
    role, path = _role_and_path(region)
    elements = list(region.iterchildren("{*}TextLine"))
    if ordered := all(_custom_order(line) < inf for line in elements):
        elements.sort(key=_custom_order)
    lines = [_line(line, role, selection, has_styles) for line in elements]
    # A region around other regions only repeats their text.
    if not any(line.text for line in lines) and not _has_inner_text(region):
        text = _text(region, has_styles) or (UNREAD_FORMULA if role == page.FORMULA else "")
        whole = Line("", _own(region)[1], selection.role(region, role))
        own = [whole._replace(text=one.strip()) for one in text.splitlines() if one.strip()]
        lines, ordered = (own, True) if own else (lines, ordered)
    if has_styles and _style(region) == "struck":
        lines = [line._replace(text=page.muted(line.text)) for line in lines]
    return Region(
        path,
        lines,
        placed,
        numbered=ordered or region.get("textLineOrder", "top-to-bottom") != "top-to-bottom",
        typed=path.endswith("'paragraph']") or selection.chosen is not None,
    )


def _role_and_path(region: Element) -> tuple[str, str]:
    """A region within a note, a table or a picture is part of that."""
    name, label = local_name(region.tag), _label(region)
    path = f"//{name}" if label in (None, "text") else f"//{name}[@type='{label}']"
    role = page.FORMULA if name in _FORMULAS else region_role(label)
    for outer in region.iterancestors():
        name = local_name(outer.tag)
        if name == "Page":
            if outer.get("type") in _FRONT_PAGES and role in page.READ:
                return page.FRONT_MATTER, f"//Page[@type='{outer.get('type')}']{path}"
            break
        if (own := _NO_TEXT.get(name) or region_role(_label(outer))) != page.TEXT:
            role, path = own, f"//{name}{path}"
    return role, path


def _label(region: Element) -> str | None:
    """The type, unless that is a general one and the tool has noted its own."""
    kind = region.get("type")
    return (_structure(region) or kind) if kind in (None, "other", "paragraph") else kind


def _has_inner_text(region: Element) -> bool:
    inner = region.iterdescendants("{*}TextRegion")
    return any(text.strip() for other in inner for text in other.itertext())


def _line(line: Element, role: str, selection: Selection, has_styles: bool) -> Line:
    text, box = _own(line)
    if has_styles or not text:
        text = _text(line, has_styles)
    if custom := line.get("custom"):
        if "offset" in custom:
            text = _with_tags(text, custom)
        if role == page.TEXT and "structure" in custom:
            role = region_role(_structure(line))
    return Line(text.strip(), box, selection.role(line, role))


def _own(element: Element) -> tuple[str, Box | None]:
    """Its own text and its box. Of several texts, the schema makes the lowest ``index`` count."""
    box, versions = None, []
    for child in element[:]:
        if (tag := str(child.tag)).endswith("TextEquiv"):
            versions.append(child)
        elif box is None and tag.endswith(("Coords", "Baseline")):
            box = _box(child)
    if len(versions) > 1:
        versions.sort(key=_index)
    for version in versions:
        # Unicode follows PlainText.
        for child in version[::-1]:
            if (text := child.text) and not text.isspace():
                return text, box
    return "", box


def _box(shape: Element) -> Box | None:
    points = shape.get("points") or " ".join(f"{p.get('x')},{p.get('y')}" for p in shape)
    try:
        # An outline has dozens of numbers, and this reads them five times as fast as int.
        numbers = orjson.loads(f"[{points.strip().replace(' ', ',')}]")
        xs, ys = sorted(numbers[::2]), sorted(numbers[1::2])
        return box_of((xs[0], ys[0], xs[-1], ys[-1]))
    except (ValueError, TypeError, IndexError):
        return None


def _structure(element: Element) -> str | None:
    found = (custom := element.get("custom")) and _STRUCTURE.search(custom)
    return found[1].strip() if found else None


def _with_tags(text: str, custom: str) -> str:
    """The line under the tags that Transkribus notes by offset and length."""
    spans: list[tuple[int, int, Style | None]] = []
    for name, properties in _TAG.findall(custom):
        extent = {key: int(number) for key, number in _EXTENT.findall(properties)}
        start = extent.get("offset", 0)
        end = start + extent.get("length", 0)
        if name in _DELETIONS:
            spans.append((start, end, "struck"))
        elif name == "gap":
            spans.append((start, start, None))
        else:
            spans += [(start, end, _STYLES[style]) for style in _STYLE.findall(properties)]
    result, place = "", 0
    # Of two styles on the same text, striking out counts.
    for start, end, style in sorted(spans, key=lambda span: (span[0], span[2] != "struck")):
        start = max(start, place)
        result += text[place:start]
        result += styled(text[start:end], style, result) if style else page.GAP
        place = max(start, end)
    return result + text[place:]


def _text(element: Element, has_styles: bool) -> str:
    """Its own text; that of its words or glyphs if it has none, or if one of them has a style."""
    text = _own(element)[0]
    if not text or (
        has_styles and any(map(_style, element.iterdescendants("{*}Word", "{*}Glyph")))
    ):
        parts = ""
        for part in element.iterchildren("{*}Word", "{*}Glyph"):
            style = _style(part)
            joins = style in ("raised", "lowered") or str(part.tag).endswith("Glyph")
            parts += "" if joins else " "
            parts += styled(_text(part, has_styles), style, parts)
        text = parts.strip() or text
    is_struck = has_styles and str(element.tag).endswith("Line") and _style(element) == "struck"
    return page.muted(text) if is_struck else text


def _style(element: Element) -> Style | None:
    for looks in element.iterchildren("{*}TextStyle"):
        return next((_STYLES[key] for key in _STYLES if looks.get(key) in ("true", "1")), None)
    return None


def _ocr_model(root: Element) -> str | None:
    """The recognition model, never the platform or a layout tool."""
    metadata = next(root.iterchildren("{*}Metadata"), None)
    if metadata is None:
        return None
    for item in metadata.iterchildren("{*}MetadataItem", reversed=True):
        name = item.get("name", "").lower()
        if any(step in name for step in ("layout", "segment", "preprocess", "binari")):
            continue
        for label in item.iter("{*}Label"):
            if re.search("model|checkpoint", label.get("type", ""), re.IGNORECASE):
                return label.get("value")
        if re.search("model|recognition|ocr|htr", name) and item.get("value"):
            return item.get("value")
    found = _MODEL_IN_CREATOR.search(metadata.findtext("{*}Creator") or "")
    return " ".join(filter(None, found.groups())) if found else None
