"""PAGE XML of any year."""

import re
from collections.abc import Iterator
from itertools import groupby
from math import inf
from operator import itemgetter

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.margins import in_margin
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.roles import region_role
from famulus_pipeline.corpus.page import Block, Page

_STRUCTURE = re.compile(r"structure\s*\{[^}]*?type:\s*([^;}]+)")
_ORDER = re.compile(r"readingOrder\s*\{[^}]*?index:\s*(\d{1,9})")
_STRUCK = re.compile(r"\{\s*offset:\s*(\d{1,9});\s*length:\s*(\d{1,9});[^}]*strikethrough:\s*true")
_X = re.compile(r"(-?\d{1,9}),")
_MODEL_IN_CREATOR = re.compile(r"name=([^:\n]*htr_id=[^:\n]*)|name=([^:\n]*)[^\n]*:(model_id=\w+)")


def read_page_xml(root: Element, selection: Selection) -> Page:
    """The regions of a page in reading order, each with its text from one level only."""
    regions = list(root.iter("{*}TextRegion"))
    order = next(root.iter("{*}ReadingOrder"), None)
    places = {} if order is None else {id_: n for n, id_ in enumerate(_references(order))}
    regions.sort(key=lambda region: _place(region, places))
    blocks = [block for region in regions for block in _blocks(region, selection)]
    typed = any(block.path.endswith("'paragraph']") for block in blocks)
    return Page(blocks, _ocr_model(root), "PAGE", lined=not typed)


def _references(group: Element) -> Iterator[str]:
    for member in sorted(group, key=_index):
        if reference := member.get("regionRef"):
            yield reference
        yield from _references(member)


def _index(element: Element) -> float:
    index = element.get("index")
    return float(index) if index and index.strip().isdecimal() else inf


def _place(region: Element, places: dict[str, int]) -> tuple[float, float]:
    """By the reading order of the region or one around it; else as the tool numbered it."""
    for element in (region, *region.iterancestors()):
        if (place := places.get(element.get("id", ""))) is not None:
            return place, 0
    return len(places), _custom_order(region)


def _custom_order(element: Element) -> float:
    found = (custom := element.get("custom")) and _ORDER.search(custom)
    return int(found[1]) if found else _index(element)


def _blocks(region: Element, selection: Selection) -> Iterator[Block]:
    label = region.get("type") or _structure(region)
    role = region_role(label)
    path = "//TextRegion" if label in (None, "text") else f"//TextRegion[@type='{label}']"
    for outer in region.iterancestors("{*}TableRegion", "{*}GraphicRegion", "{*}ChartRegion"):
        name = local_name(outer.tag)
        role, path = page.TABLE if name == "TableRegion" else page.FIGURE, f"//{name}{path}"

    lines = sorted(region.iterchildren("{*}TextLine"), key=_custom_order)
    texts = [_line_text(line) for line in lines]
    # A region around other regions only repeats their text.
    if not any(texts) and not any(map(_has_text, region.iterdescendants("{*}TextRegion"))):
        lines, texts = [region], [_own_text(region).strip()]
    marginal = (
        in_margin(lines, texts, _extent) if role == page.TEXT and label != "paragraph" else ()
    )
    roled = (
        (selection.role(line, page.NOTE if place in marginal else _line_role(line, role)), text)
        for place, (line, text) in enumerate(zip(lines, texts, strict=True))
        if text
    )
    for own, run in groupby(roled, itemgetter(0)):
        yield Block(own, "\n".join(text for _, text in run), path)


def _has_text(region: Element) -> bool:
    return any(text.strip() for text in region.itertext())


def _line_role(line: Element, of_region: str) -> str:
    return region_role(_structure(line)) if of_region == page.TEXT else of_region


def _extent(line: Element) -> tuple[float, float] | None:
    for shape in line.iterchildren("{*}Baseline", "{*}Coords", reversed=True):
        if xs := [int(x) for x in _X.findall(shape.get("points", ""))]:
            return min(xs), max(xs)
    return None


def _structure(element: Element) -> str | None:
    found = (custom := element.get("custom")) and _STRUCTURE.search(custom)
    return found[1].strip() if found else None


def _line_text(line: Element) -> str:
    text = _own_text(line)
    if not text.strip():
        return " ".join(filter(None, map(_word_text, line.iterchildren("{*}Word"))))
    if "strikethrough" in (custom := line.get("custom", "")):
        for start, length in sorted(((int(a), int(b)) for a, b in _STRUCK.findall(custom)))[::-1]:
            end = start + length
            text = f"{text[:start]}{page.MUTE}{text[start:end]}{page.END_MUTE}{text[end:]}"
    return text.strip()


def _word_text(word: Element) -> str:
    return _own_text(word).strip() or "".join(map(_own_text, word.iterchildren("{*}Glyph")))


def _own_text(element: Element) -> str:
    """The text of the lowest ``index``, which the schema makes the main one; else the first."""
    versions = [child for child in element if str(child.tag).endswith("TextEquiv")]
    if len(versions) > 1:
        versions.sort(key=_index)
    for version in versions:
        # Unicode follows PlainText.
        for child in version[::-1]:
            if (text := child.text) and not text.isspace():
                return text
    return ""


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
