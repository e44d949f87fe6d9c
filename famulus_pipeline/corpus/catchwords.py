"""Catchwords and signature marks: the short lines that a printer set under the text."""

import re

from rapidfuzz.fuzz import ratio

from famulus_pipeline.corpus.page import HYPHENS, is_closed
from famulus_pipeline.words.spelling import fold

SIGNATURE = re.compile(
    r"(?:[A-Z][A-Za-z]{0,2}\.? ?(?:\d|i[ij]*v?|v[ij]*)\b|[*):(]++ ?\d?|\d{1,3} ?\*)\.?\s*"
)
_LONE_LETTER = re.compile(r"(?:[A-Z]|([A-Z])(?i:\1){1,2})\s+")
_NO_LETTER = re.compile(r"[\W\d_]+")
_HYPHENS = tuple(HYPHENS)


def resemblance(catchword: str, following: str) -> float:
    """How like the start of ``following`` it is, from 0 to 100, with or without a signature mark.

    >>> resemblance("B 2 vnd", "und so fort"), resemblance("Waſler", "Wasser fließt") > 80
    (100.0, True)
    """
    mark = SIGNATURE.match(catchword) or _LONE_LETTER.match(catchword)
    versions = [catchword, catchword[mark.end() :]] if mark else [catchword]
    return max(_resemblance(version, following) for version in versions)


def _resemblance(line: str, following: str) -> float:
    own = _letters(line)
    start = _letters("".join(following[:100].split()[: len(line.split())]))
    if not own or not start:
        return 0.0
    # A catchword may be a first syllable, but "in" is not the catchword of "indem" by chance.
    may_be_part = len(own) > 2 or line.endswith(_HYPHENS)
    return max(ratio(own, start), ratio(own, start[: len(own)]) if may_be_part else 0.0)


def is_short(line: str) -> bool:
    """Whether a last line is short enough to be a catchword."""
    return len(line) <= 32 and line.count(" ") <= (1 if is_closed(line) else 4)


def is_catchword(line: str, following: str, *, expected: bool) -> bool:
    """Whether a page's last line repeats the start of the next page.

    Where one is ``expected``, since the pages around have them, OCR may have spoilt it.
    """
    if not following or not is_short(line):
        return False
    likeness = resemblance(line, following)
    if is_closed(line):
        return likeness == 100
    if expected:
        return likeness >= 50 or " " not in line or bool(SIGNATURE.match(line))
    return likeness >= 80


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", fold(text.lower(), "letters"))
