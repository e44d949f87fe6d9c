"""A small SVG canvas. Drawings style themselves, so they look the same in a page and in a file."""

import textwrap
from xml.etree.ElementTree import Element, SubElement, tostring

from famulus_pipeline.project.text import printable

INK, MUTED, GRID, PAPER = "#1c2430", "#5d6877", "#d9dde3", "#fff"
#: For what is right and what is wrong. Blue and orange stay apart for colour-blind readers.
BLUE, ORANGE = "#17608f", "#b8490f"
GREEN, RED, AMBER = "#256b43", "#a8322a", "#8a5a00"
#: The stylesheet's variable for each colour, by which a page gives drawings its dark theme.
VARIABLES = {
    **{INK: "ink", MUTED: "muted", GRID: "rule", PAPER: "card", BLUE: "blue"},
    **{ORANGE: "orange", GREEN: "green", RED: "red", AMBER: "amber"},
}
#: A drawing of this width is shown at its full size on a phone.
WIDTH = 350
FONT_SIZE, LINE = 12, 15
_CHARACTER = 0.6 * FONT_SIZE


class Drawing:
    """A titled picture that is drawn from the top down. ``name`` is for its file."""

    def __init__(self, name: str, title: str, subtitle: str, width: float = WIDTH) -> None:
        self.name = name
        self.width = round(max(width, WIDTH))
        self.wide = self.width > WIDTH
        self.height = 0.0
        """How far down it is filled. Whoever draws moves this on."""
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._root.attrib |= _attributes(
            font_family="Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif",
            font_size=FONT_SIZE,
            fill=INK,
            aria_label=title,
        )
        self.add("rect", width="100%", height="100%", fill=PAPER)
        self.paragraph(title, width=self.width / 1.2, font_size=13, font_weight="bold")
        self.height += 2
        self.paragraph(subtitle, fill=MUTED)
        self.height += 10

    def add(self, tag: str, parent: Element | None = None, **attributes: object) -> Element:
        """Add an element. An underscore in an attribute's name stands for a hyphen."""
        return SubElement(self._root if parent is None else parent, tag, _attributes(**attributes))

    def text(
        self, x: float, y: float, text: str, parent: Element | None = None, **attributes: object
    ) -> None:
        """Add a line of text, centred on ``y``."""
        self.add("text", parent, x=x, y=y, dy=".35em", **attributes).text = printable(text)

    def paragraph(self, text: str, x: float = 0, width: float = 0, **attributes: object) -> None:
        """Add text below all else, in as many lines as it needs."""
        for line in wrapped(text, width or self.width - x):
            self.text(x, self.height + LINE / 2, line, None, **attributes)
            self.height += LINE

    def line(self, x1: float, y1: float, x2: float, y2: float, **attributes: object) -> None:
        """Add a line, by default one of the grid."""
        self.add("line", None, x1=x1, y1=y1, x2=x2, y2=y2, **{"stroke": GRID} | attributes)

    def svg(self) -> str:
        """The markup."""
        width, height = self.width, round(self.height) + 4
        self._root.attrib |= _attributes(
            viewBox=f"0 0 {width} {height}", width=width, height=height
        )
        return tostring(self._root, encoding="unicode")


def text_width(text: str) -> float:
    """About how wide a text is set, erring on the wide side."""
    return _CHARACTER * len(text)


def wrapped(text: str, width: float) -> list[str]:
    """The text in lines of this width."""
    return textwrap.wrap(printable(text), int(width / _CHARACTER))


def _attributes(**attributes: object) -> dict[str, str]:
    return {
        name.replace("_", "-"): f"{value:.2f}"
        if isinstance(value, float)
        else printable(str(value))
        for name, value in attributes.items()
    }
