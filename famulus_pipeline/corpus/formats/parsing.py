"""XML as OCR models write it, parsed without touching the network or any other file."""

import re
from collections.abc import Callable
from functools import lru_cache
from html.entities import html5
from typing import Any

from lxml import etree

from famulus_pipeline.corpus.page import UnreadablePageError

MAX_DEPTH = 128
TOO_DEEP = f"nested deeper than {MAX_DEPTH} elements"

Element = etree._Element

_TAG = (
    rb"""</?[A-Za-z_\x80-\xff][-\w.:\x80-\xff]*+"""
    rb"""(?:\s++[-\w.:\x80-\xff]++\s*+=\s*+(?:"[^"]{0,2000}+"|'[^']{0,2000}+'))*+\s*+/?>"""
)
_ENTITY = rb"&(?P<entity>[A-Za-z][\w.-]{0,40});"
_SLIP = re.compile(
    rb"(?P<kept><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[!?]|&#x?[0-9A-Fa-f]+;)"
    rb"|(?P<tag>" + _TAG + rb")|" + _ENTITY + rb"|[<&\x00-\x08\x0b\x0c\x0e-\x1f]|\]\]>",
    re.DOTALL,
)
_SLIP_IN_TAG = re.compile(rb"(?P<kept>&#x?[0-9A-Fa-f]+;)|" + _ENTITY + rb"|[<&]")
_OWN_ENTITY = re.compile(rb"""<!ENTITY\s+([\w.-]+)\s+["']""")
_CLOSED = re.compile(rb"</([^\s<>]+)")
_NAME = re.compile(rb"<([^\s<>/]+)")
_FENCE = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*+(?:```\w*+\s*+)?|```\s*+\Z")
_ESCAPES = {b"<": b"&lt;", b"&": b"&amp;", b"]]>": b"]]&gt;"}
_EMPTY = {b"br", b"lb", b"pb", b"cb", b"hr", b"img", b"meta", b"gap"}
_PREDEFINED = {b"lt", b"gt", b"amp", b"quot", b"apos"}
# These leave the tree whole: an undeclared prefix, an id that is given twice.
_HARMLESS = ("NS_ERR_", "DTD_", "WAR_")


def _parser(*, recover: bool) -> etree.XMLParser:
    return etree.XMLParser(
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        recover=recover,
    )


_STRICT = _parser(recover=False)


def parse(data: bytes) -> Element:
    """The root element. Slips of spelling are mended; a broken structure is refused."""
    try:
        return etree.fromstring(data, _STRICT)
    except etree.XMLSyntaxError:
        pass
    if not data.strip():
        raise UnreadablePageError("the file is empty", 1)
    parser = _parser(recover=True)
    try:
        root: Element | None = etree.fromstring(_mended(data), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadablePageError(f"not XML ({error.msg})", error.lineno) from error
    for fault in parser.error_log.filter_from_errors():
        if "depth" in fault.message:
            raise UnreadablePageError(TOO_DEEP, fault.line)
        if not fault.type_name.startswith(_HARMLESS):
            raise UnreadablePageError(f"broken XML ({fault.message.strip()})", fault.line)
    if root is None:
        raise UnreadablePageError("not XML", 1)
    return root


def parse_html(text: str) -> Element:
    """The root element of HTML, which need not be well formed."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root: Element | None = etree.fromstring(text.encode() or b" ", parser)
    if any("depth" in fault.message for fault in parser.error_log):
        raise UnreadablePageError(TOO_DEEP)
    return etree.Element("html") if root is None else root


def _local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2].rpartition(":")[2]


#: A tag or attribute name without namespace or prefix.
local_name: Callable[[Any], str] = lru_cache(maxsize=4096)(_local_name)


def _mended(data: bytes) -> bytes:
    """Escape each ``<`` and ``&`` that starts no markup, and spell out HTML's entities.

    An entity that is unknown or external stays in the text as it is written. Lines keep their
    numbers.
    """
    declared = _PREDEFINED.union(_OWN_ENTITY.findall(data))
    closed = set(_CLOSED.findall(data))

    def mend(match: re.Match[bytes]) -> bytes:
        found = match[0]
        if match.lastgroup == "kept":
            return found
        if match.lastgroup == "tag":
            name = _NAME.match(found)
            if name and name[1] not in closed and not found.endswith(b"/>"):
                # In $a<b>c$ the <b> is no element, and a <br> is an empty one. Any other element
                # that is never closed shows that the file is broken.
                if data.count(b"$", max(match.start() - 200, 0), match.start()) % 2:
                    return b"&lt;" + found[1:]
                if name[1] in _EMPTY:
                    found = found[:-1] + b"/>"
            return b"<" + _SLIP_IN_TAG.sub(mend, found[1:])
        if match.lastgroup != "entity":
            return _ESCAPES.get(found, b" ")
        if match["entity"] in declared:
            return found
        characters = html5.get(found[1:].decode(), found.decode())
        return b"".join(b"&#%d;" % ord(character) for character in characters)

    data = _FENCE.sub(b"", data)
    return _SLIP.sub(mend, data)
