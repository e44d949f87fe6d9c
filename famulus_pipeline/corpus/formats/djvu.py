"""DjVu XML, in which the Internet Archive gives the text of a whole book."""

from collections.abc import Iterator

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.overrides import Selection
from famulus_pipeline.corpus.formats.parsing import Element
from famulus_pipeline.corpus.formats.regions import Line, Region, blocks_of, box_of, size_of
from famulus_pipeline.corpus.page import Box, Content, Page, around, counted


def read_djvu(root: Element, selection: Selection) -> Content:
    """Each page, with a region for each paragraph."""
    pages = [
        Page(
            blocks_of(_regions(sheet, selection)),
            lined=True,
            image=next((p.get("value") for p in sheet.iterfind("{*}PARAM[@name='PAGE']")), None),
            size=size_of(sheet.get("width"), sheet.get("height")),
        )
        for sheet in root.iter("{*}OBJECT")
    ]
    return Content("DjVu XML", counted(pages))


def _regions(sheet: Element, selection: Selection) -> Iterator[Region]:
    paragraphs: dict[Element | None, list[Line]] = {}
    for line in sheet.iter("{*}LINE"):
        words = list(line.iter("{*}WORD")) or [line]
        text = " ".join(" ".join(map(_text, words)).split())
        box = around([_box(words[0]), _box(words[len(words) // 2]), _box(words[-1])])
        own = Line(text, box, selection.role(line, page.TEXT))
        paragraphs.setdefault(line.getparent(), []).append(own)
    for lines in paragraphs.values():
        yield Region("//PARAGRAPH", lines, typed=selection.chosen is not None)


def _text(word: Element) -> str:
    return "".join((one.text or "").strip() for one in word) if len(word) else word.text or ""


def _box(word: Element) -> Box | None:
    """The file gives left, bottom, right and top, and sometimes the baseline."""
    numbers = word.get("coords", "").split(",")
    if len(numbers) < 4:
        return None
    left, bottom, right, top = numbers[:4]
    return box_of((left, top, right, bottom)) or box_of((left, bottom, right, top))
