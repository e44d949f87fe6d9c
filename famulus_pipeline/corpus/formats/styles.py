"""Struck, raised and lowered text, which changes what a sentence says."""

import re
from functools import lru_cache
from typing import Literal

from famulus_pipeline.corpus.formats.parsing import Element
from famulus_pipeline.corpus.page import muted

Style = Literal["struck", "raised", "lowered"]

_NAMES: dict[Style, re.Pattern[str]] = {
    "struck": re.compile(
        r"strike|struck|line-?through|crossed|cancel|gestrichen|barr[ée]|\bdel(?:eted)?\b"
    ),
    "raised": re.compile(r"\b(?:sup|super|superscript|hoch|hochgestellt|exposant)\b(?!-)"),
    "lowered": re.compile(r"\b(?:sub|subscript|tief|tiefgestellt)\b(?!-)"),
}
_LOOKS = ("rend", "rendition", "style", "class")
_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_NUMBER = re.compile(r"[-+−–]?[0-9]+|[-+−–]")
_TERM = re.compile(r"[ikmnpxy]|.*[-+−/0-9].*")
_BASE = re.compile(r"(?:[\d)]|(?<!\w)[^\W\d])\Z")
_AFTER_WORD = re.compile(r"(?:[^\W\d]{3}|(?<!\d)[.,;:!?“”’»«])\Z")
_UNIT = re.compile(r"(?i:zoll|fu[sſß]+|linien?|meter|inch|feet|foot|pieds?|sin|cos|tang?|log)\Z")
_NOTE_MARK = re.compile(r"\s*(?:[(\[]?(?:[*†‡]+|\d{1,3}|[a-z])[)\]]|[*†‡]+)\s*")


@lru_cache(maxsize=1024)
def style_named(description: str) -> Style | None:
    """The style in a name or a list of them, such as ``bold strikethrough`` or ``#sup``."""
    description = description.lower()
    return next((style for style, names in _NAMES.items() if names.search(description)), None)


def style_of(element: Element, name: str) -> Style | None:
    """The style of an element with this name, as ``<sup>`` or ``<hi rend="sup">`` has one."""
    looks = " ".join([value for key, value in element.items() if key in _LOOKS])
    return style_named(f"{name} {looks}" if looks else name)


def is_note_mark(text: str) -> bool:
    """Whether the text can only point to a note, as ``*`` and ``(a)`` do."""
    return bool(_NOTE_MARK.fullmatch(text))


def styled(text: str, style: Style | None, before: str) -> str:
    """The text as it is written without styles, when it follows ``before`` on its line.

    >>> styled("3", "raised", "10"), styled("n+1", "raised", "x"), styled("r", "raised", "M")
    ('³', '^(n+1)', 'r')
    """
    core, before = text.strip(), before[-8:]
    if style is None or not core:
        return text
    if style == "struck" or (style == "raised" and _points_to_note(core, before)):
        return muted(text)
    if _NUMBER.fullmatch(core):
        return text.translate(_RAISED if style == "raised" else _LOWERED)
    # Other raised letters end an abbreviation or an ordinal.
    if _BASE.search(before) and (style == "lowered" or _TERM.fullmatch(core)):
        sign = "^" if style == "raised" else "_"
        return text.replace(core, sign + (core if len(core) == 1 else f"({core})"))
    return text


def _points_to_note(text: str, before: str) -> bool:
    if text.isdecimal():
        return bool(_AFTER_WORD.search(before)) and not (text in "23" and _UNIT.search(before))
    return is_note_mark(text) or (len(text) == 1 and before.endswith((",", ";", ":")))
