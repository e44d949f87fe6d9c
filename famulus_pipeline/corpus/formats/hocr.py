"""hOCR, as Tesseract, kraken, OCRopus and the Internet Archive write it."""

import re
from collections import Counter
from collections.abc import Iterator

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
from famulus_pipeline.corpus.formats.styles import Style, styled
from famulus_pipeline.corpus.page import Box, Content, Page, counted

_BOX = re.compile(r"\bbbox\s+(\S+)\s+(\S+)\s+(\S+)\s+([^\s;]+)")
_IMAGE = re.compile(r"""\bimage\s+(?:"([^"]*)"|'([^']*)'|([^;]+))""")
_PRINTED = re.compile(r"""\blpageno\s+["']?([^;"']+)""")
_ROLES = {
    "ocr_header": page.RUNNING_HEAD,
    "ocr_footer": page.FOOTER,
    "ocr_pageno": page.PAGE_NUMBER,
    "ocr_table": page.TABLE,
    "ocr_textfloat": page.NOTE,
    "ocr_noise": page.OTHER,
    "ocr_title": page.HEADING,
    "ocr_author": page.HEADING,
    **dict.fromkeys(("ocr_math", "ocr_chem", "ocr_display"), page.FORMULA),
    **dict.fromkeys(("ocr_caption", "ocr_image", "ocr_photo", "ocr_linedrawing"), page.FIGURE),
    "ocr_textimage": page.FIGURE,
}
_LINES = ("ocr_line", "ocrx_line")
_STYLES: dict[str, Style] = {"sup": "raised", "sub": "lowered", "s": "struck", "strike": "struck"}
_STYLES |= {"del": "struck"}
_LONGEST_LABEL = 2  # lines


def hocr_pages(root: Element) -> list[Element]:
    """The pages of an HTML file; none unless it is hOCR."""
    return [element for element in root.iter("{*}div", "{*}body") if _class(element) == "ocr_page"]


def read_hocr(root: Element, sheets: list[Element], selection: Selection) -> Content:
    """Each page, with a region for each paragraph."""
    pages = []
    for sheet in sheets:
        about, box = sheet.get("title", ""), _box(sheet)
        image, printed = _IMAGE.search(about), _PRINTED.search(about)
        pages.append(
            Page(
                blocks_of(_regions(sheet, page.TEXT, selection)),
                lined=True,
                printed=printed[1] if printed else None,
                image="".join(filter(None, image.groups())).strip() if image else None,
                size=size_of(box[2], box[3]) if box else None,
            )
        )
    system = root.find("{*}head/{*}meta[@name='ocr-system']")
    return Content("hOCR", counted(pages), None if system is None else system.get("content"))


def _regions(element: Element, role: str, selection: Selection) -> Iterator[Region]:
    path, typed = f"//*[@class='{_class(element)}']", selection.chosen is not None
    classes = Counter(map(_class, element))
    lines: list[Line] = []
    for child in element:
        own = _ROLES.get(_class(child), role) if role in page.READ else role
        if not _is_line(child):
            yield Region(path, lines, typed=typed)
            yield from _regions(child, own, selection)
            lines = []
            continue
        # Tesseract gives these classes to lines, and to those of whole paragraphs by mistake.
        if role == page.TEXT and own in (page.RUNNING_HEAD, page.FIGURE, page.NOTE):
            own = own if classes[_class(child)] <= _LONGEST_LABEL else page.TEXT
        text = " ".join(_text(child).split()) or (UNREAD_FORMULA if own == page.FORMULA else "")
        lines.append(Line(text, _box(child), selection.role(child, own)))
    yield Region(path, lines, typed=typed)


def _is_line(element: Element) -> bool:
    if _class(element) in _LINES or not len(element) or (element.text or "").strip():
        return True
    return _class(element[0]) in ("ocrx_word", "ocr_word")


def _text(element: Element, text: str = "") -> str:
    """``text``, and after it the element's."""
    kind = _class(element)
    if not len(element):
        return text + (element.text or "")
    if kind == "alternatives":
        return _text(element[0], text)
    # Within a word, the spaces between elements only lay out the file.
    blank = "" if kind.endswith("_word") else " "
    if element.text and not element.text.isspace():
        text += element.text
    for child in element:
        if style := _STYLES.get(local_name(child.tag)):
            text += styled(_text(child), style, text)
        elif _class(child).endswith("_word"):
            text = _text(child, text + " ")
        elif not child.get("id", "").startswith(("lstm_choices", "timestep")):
            text = _text(child, text)
        if tail := child.tail:
            text += blank if tail.isspace() else tail
    return text


def _class(element: Element) -> str:
    names = element.get("class", "")
    if " " in names:
        return next((name for name in names.split() if name.startswith("ocr")), names)
    return names


def _box(element: Element) -> Box | None:
    found = _BOX.search(element.get("title", ""))
    return box_of(found.groups()) if found else None
