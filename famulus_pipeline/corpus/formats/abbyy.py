"""The XML of ABBYY FineReader, with or without an element for each character."""

from collections.abc import Iterator

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import Element
from famulus_pipeline.corpus.formats.regions import Line, Region, blocks_of, box_of, size_of
from famulus_pipeline.corpus.formats.styles import Style, styled
from famulus_pipeline.corpus.page import Content, Page, counted

_ROLES = {"Table": page.TABLE, "Picture": page.FIGURE, "Barcode": page.OTHER}
_STYLES: dict[str, Style] = {"strikeout": "struck", "superscript": "raised", "subscript": "lowered"}


def is_abbyy(root: Element) -> bool:
    """Whether a root called ``document`` is FineReader's."""
    return "abbyy" in str(root.tag).lower() or root.find("{*}page/{*}block[@blockType]") is not None


def read_abbyy(root: Element, selection: Selection) -> Content:
    """Each page, with a region for each paragraph."""
    pages = [
        Page(
            blocks_of(_regions(sheet, selection)),
            lined=True,
            size=size_of(sheet.get("width"), sheet.get("height")),
        )
        for sheet in root.iterchildren("{*}page")
    ]
    return Content("ABBYY", counted(pages), root.get("producer") or None)


def _regions(sheet: Element, selection: Selection) -> Iterator[Region]:
    for block in sheet.iterchildren("{*}block"):
        kind = block.get("blockType", "Text")
        role = page.OTHER if block.get("isHidden") in ("true", "1") else _ROLES.get(kind, page.TEXT)
        for paragraph in block.iter("{*}par"):
            lines = [
                Line(_text(line), box_of(map(line.get, "ltrb")), selection.role(line, role))
                for line in paragraph.iterchildren("{*}line")
            ]
            path = f"//block[@blockType='{kind}']"
            yield Region(path, lines, typed=selection.chosen is not None)


def _text(line: Element) -> str:
    text = ""
    for run in line.iterchildren("{*}formatting"):
        # A space is an element that is blank or empty. Variants of a character stand within it.
        letters = [
            (one.text or "").strip() or _letter(one) for one in run.iterchildren("{*}charParams")
        ]
        style = next((_STYLES[key] for key in _STYLES if run.get(key) in ("true", "1")), None)
        text += styled("".join(letters) or run.text or "", style, text)
    return text.strip()


def _letter(element: Element) -> str:
    return "".join(variants.tail or "" for variants in element).strip() or " "
