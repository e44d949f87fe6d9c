"""A collection's XPaths, and what they select on one page."""

import re
from dataclasses import dataclass

from lxml import etree

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.project.errors import InputError

NOT_CHOSEN = "not in xpath.text"
SKIPPED = "in xpath.skip"

_QUOTED_OR_PREFIX = re.compile(r"""('[^']*'|"[^"]*"|::|xml:)|[\w-]+:(?!:)""")


@dataclass(frozen=True)
class Selection:
    """The elements that the settings choose as text, and those that they skip."""

    chosen: frozenset[Element] | None = None
    above: frozenset[Element] = frozenset()
    """The ancestors of the chosen ones."""
    skipped: frozenset[Element] = frozenset()

    def role(self, element: Element, default: str) -> str:
        """The role of a line or region of a layout format."""
        if self.chosen is None and not self.skipped:
            return default
        around = (element, *element.iterancestors())
        if not self.skipped.isdisjoint(around):
            return SKIPPED
        if self.chosen is None:
            return default
        if element in self.above or not self.chosen.isdisjoint(around):
            return default if default in page.READ else page.TEXT
        return NOT_CHOSEN


class Override:
    """One XPath of the settings. It sees the page without namespaces."""

    def __init__(self, key: str, expression: str) -> None:
        self._about = f"xpath.{key} = {expression!r}"
        try:
            self._find = etree.XPath(_QUOTED_OR_PREFIX.sub(lambda m: m[1] or "", expression))
        except etree.XPathError as error:
            raise InputError(f"{self._about} is no XPath 1.0 ({error}).") from error

    def elements(self, root: Element) -> frozenset[Element]:
        """The selected elements; a selected text node stands for its element."""
        found = self._evaluate(root)
        if not isinstance(found, list) or any(getattr(n, "is_attribute", False) for n in found):
            raise InputError(f"{self._about} must select elements, as //p does.")
        return frozenset(node if isinstance(node, Element) else _holder(node) for node in found)

    def string(self, root: Element) -> str | None:
        """The text of the first thing selected."""
        found = self._evaluate(root)
        if isinstance(found, list):
            found = found[0] if found else ""
        text = "".join(found.itertext()) if isinstance(found, Element) else str(found)
        return " ".join(text.split()) or None

    def _evaluate(self, root: Element) -> object:
        try:
            return self._find(root)
        except etree.XPathError as error:
            raise InputError(f"{self._about} cannot be evaluated ({error}).") from error


def strip_namespaces(root: Element) -> None:
    """Leave each element its local name, so that ``//p`` finds it."""
    for element in root.iter(etree.Element):
        element.tag = local_name(element.tag)


def _holder(text: "etree._ElementUnicodeResult") -> Element:
    element = text.getparent()
    assert element is not None
    outer = element.getparent()
    return outer if text.is_tail and outer is not None else element
