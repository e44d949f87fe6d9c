"""A small SVG canvas. Drawings style themselves, so they look the same in a page and in a file."""

from xml.etree.ElementTree import Element, SubElement, tostring

from famulus_pipeline.project.text import printable

INK, MUTED, GRID = "#1c2430", "#5d6877", "#e3e6ea"
#: For what is right and what is wrong. Blue and orange stay apart for colour-blind readers.
BLUE, ORANGE = "#17608f", "#b8490f"
FONT_SIZE = 13
#: Room above a plot, for its title and subtitle.
HEAD = 54


class Drawing:
    """A titled picture. ``name`` is for its file."""

    def __init__(self, name: str, title: str, subtitle: str, width: float, height: float) -> None:
        self.name = name
        self.width = width = round(max(width, text_width(title) * 1.25, text_width(subtitle)))
        height = round(height)
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._root.attrib |= _attributes(
            viewBox=f"0 0 {width} {height}",
            width=width,
            height=height,
            font_family="Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif",
            font_size=FONT_SIZE,
            fill=INK,
        )
        self.add("rect", width=width, height=height, fill="#fff")
        self.text(0, 10, title, font_size=15, font_weight="bold")
        self.text(0, 30, subtitle, fill=MUTED, font_size=12)

    def add(self, tag: str, parent: Element | None = None, **attributes: object) -> Element:
        """Add an element. An underscore in an attribute's name stands for a hyphen."""
        return SubElement(self._root if parent is None else parent, tag, _attributes(**attributes))

    def text(
        self, x: float, y: float, text: str, parent: Element | None = None, **attributes: object
    ) -> None:
        """Add a line of text, centred on ``y``."""
        self.add("text", parent, x=x, y=y, dy=".35em", **attributes).text = printable(text)

    def line(self, x1: float, y1: float, x2: float, y2: float, **attributes: object) -> None:
        """Add a line, by default one of the grid."""
        self.add("line", None, x1=x1, y1=y1, x2=x2, y2=y2, **{"stroke": GRID} | attributes)

    def svg(self) -> str:
        """The markup."""
        return tostring(self._root, encoding="unicode")


def text_width(text: str) -> float:
    """About how wide a text is set, erring on the wide side."""
    return 0.53 * FONT_SIZE * len(text) + 4


def tint(colour: str, strength: float) -> str:
    """A colour between nearly white, at 0, and itself, at 1."""
    mixed = (round(247 + (part - 247) * strength) for part in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"


def _attributes(**attributes: object) -> dict[str, str]:
    return {
        name.replace("_", "-"): f"{value:.1f}"
        if isinstance(value, float)
        else printable(str(value))
        for name, value in attributes.items()
    }
