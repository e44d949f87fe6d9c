"""ALTO of any version."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.margins import in_margin
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.roles import region_role
from famulus_pipeline.corpus.page import HYPHENS, Block, Page

_MODEL = re.compile(r"""model\w*["']?\s*[=:]\s*["']?([^\s;,"']+)""", re.IGNORECASE)


def read_alto(root: Element, selection: Selection) -> Page:
    """The text blocks of a page. ``SUBS_CONTENT`` repeats both halves of a word and is unused."""
    labels = {
        tag.get("ID", ""): tag.get("LABEL", "")
        for tags in root.iterchildren("{*}Tags")
        for tag in tags
    }
    order = {ref.get("REF"): place for place, ref in enumerate(root.iter("{*}ElementRef"))}
    elements = sorted(root.iter("{*}TextBlock"), key=lambda e: order.get(e.get("ID"), len(order)))
    blocks = [block for element in elements for block in _blocks(element, labels, selection)]
    return Page(blocks, _ocr_model(root), "ALTO", lined=True)


def _blocks(element: Element, labels: dict[str, str], selection: Selection) -> Iterator[Block]:
    role, path = page.TEXT, "//TextBlock"
    for outer in (element, *element.iterancestors()):
        name = local_name(outer.tag)
        if (role := _role(outer, labels, name if "Margin" in name else "")) != page.TEXT:
            given = next(
                (f"[@{a}='{outer.get(a)}']" for a in ("TAGREFS", "TYPE") if outer.get(a)), ""
            )
            path = f"//{name}{given}{'' if outer is element else path}"
            break
    lines = list(element.iterchildren("{*}TextLine"))
    texts = [_line_text(line) for line in lines]
    roles = [_role(line, labels) if role == page.TEXT else role for line in lines]
    for place in in_margin(lines, texts, _extent) if role == page.TEXT else ():
        roles[place] = page.NOTE
    roled = zip(map(selection.role, lines, roles), texts, strict=True)
    for own, run in groupby(roled, itemgetter(0)):
        if text := "\n".join(text for _, text in run if text):
            yield Block(own, text.replace(f"{page.GLUE}\n", ""), path)


def _extent(line: Element) -> tuple[float, float] | None:
    try:
        left = float(line.get("HPOS", ""))
        return left, left + float(line.get("WIDTH", ""))
    except ValueError:
        return None


def _role(element: Element, labels: dict[str, str], name: str = "") -> str:
    names = [labels.get(tag) for tag in element.get("TAGREFS", "").split()]
    roles = map(region_role, [*names, element.get("TYPE"), name])
    return next((role for role in roles if role != page.TEXT), page.TEXT)


def _line_text(line: Element) -> str:
    text, broken = "", False
    for part in line.iterchildren("{*}String", "{*}HYP"):
        content = part.get("CONTENT", "")
        if local_name(part.tag) == "HYP":
            # Some tools write the hyphen's code, or the hyphen in both places.
            broken = True
            if content in tuple(HYPHENS) and not text.endswith(content):
                text += content
        elif content:
            broken = part.get("SUBS_TYPE") == "HypPart1"
            text += f" {content}"
    return text.strip() + (page.GLUE if broken and not text.endswith(tuple(HYPHENS)) else "")


def _ocr_model(root: Element) -> str | None:
    for description in root.iterchildren("{*}Description"):
        for settings in description.iter("{*}processingStepSettings"):
            if found := _MODEL.search(settings.text or ""):
                return found[1]
    return None
