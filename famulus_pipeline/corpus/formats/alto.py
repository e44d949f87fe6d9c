"""ALTO of any version."""

import re
from collections.abc import Iterator
from itertools import groupby

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.formats.roles import region_role
from famulus_pipeline.corpus.page import Block, Page
from famulus_pipeline.corpus.reading import HYPHENS

_MODEL = re.compile(r"""model\w*["']?\s*[=:]\s*["']?([^\s;,"']+)""", re.IGNORECASE)


def read_alto(root: Element) -> Page:
    """The text blocks of a page. ``SUBS_CONTENT`` repeats both halves of a word and is unused."""
    labels = {
        tag.get("ID", ""): tag.get("LABEL", "")
        for tags in root.iterchildren("{*}Tags")
        for tag in tags
    }
    order = {ref.get("REF"): place for place, ref in enumerate(root.iter("{*}ElementRef"))}
    elements = sorted(root.iter("{*}TextBlock"), key=lambda e: order.get(e.get("ID"), len(order)))
    blocks = [block for element in elements for block in _blocks(element, labels)]
    typed = any(block.role not in page.READ for block in blocks)
    return Page(blocks, _ocr_model(root), "ALTO", lined=not typed)


def _blocks(element: Element, labels: dict[str, str]) -> Iterator[Block]:
    role, path = page.TEXT, "//TextBlock"
    for outer in (element, *element.iterancestors()):
        name = local_name(outer.tag)
        if (role := _role(outer, labels, name if "Margin" in name else "")) != page.TEXT:
            given = next(
                (f"[@{a}='{outer.get(a)}']" for a in ("TAGREFS", "TYPE") if outer.get(a)), ""
            )
            path = f"//{name}{given}{'' if outer is element else path}"
            break
    lines = element.iterchildren("{*}TextLine")
    for own, run in groupby(lines, lambda line: _role(line, labels) if role == page.TEXT else role):
        text = "\n".join(filter(None, map(_line_text, run)))
        if text := text.replace(f"{page.GLUE}\n", ""):
            yield Block(own, text, path)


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
