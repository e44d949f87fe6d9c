"""What the name of a file says: its format, its page, and whether it follows another."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Kind = Literal["xml", "html", "pdf", "markdown", "text"]

#: By ending, in order of preference where one text is there in several formats.
KINDS: dict[str, Kind] = {
    "xml": "xml", "hocr": "html", "html": "html", "htm": "html", "xhtml": "html", "pdf": "pdf",
    "md": "markdown", "markdown": "markdown", "txt": "text",
}  # fmt: skip
SCANS = ("jpg", "jpeg", "png", "tif", "tiff", "jp2", "webp", "gif", "bmp")

_DIGITS = re.compile(r"([0-9]{1,18})")
_PAGE_WORD = r"(?:page|pag|seite|folio|fol|p|s|f|img|scan|image)[-_. ]?"
_MARKED = re.compile(rf"(?<![a-z]){_PAGE_WORD}([0-9]{{1,18}})", re.IGNORECASE)
_PLAIN_PAGE = re.compile(rf"(?:{_PAGE_WORD}|[-_ ])?[0-9]+[rv]?", re.IGNORECASE)
_SIDE = re.compile(r"([0-9]{1,9})([rv])(?![a-z])")
# Exports put these beside their pages.
_RECORD = re.compile(r"(?:biblio|metadata|doc|mods|(?:.*[._-])?mets|.*_meta)\.xml")
_NO_WORK = re.compile(
    r"(?:readme|liesmich|licen[cs]e|copying|changelog|citation|contributing|log|manifest|md5sums?"
    r"|requirements)(?:[-_.].*)?\.(?:txt|md|markdown|html?|pdf)"
    r"|.*_(?:files|scandata|marc|dc|reviews)\.xml|__cts__\.xml"
)
_FORMAT_SUFFIX = re.compile(r"(?:[._-](?:djvu|hocr|abbyy|alto|tei|text|bw|gt|ocr))+\Z")


def ending_of(name: str) -> str:
    """What follows the last full stop, in lower case."""
    return name.rpartition(".")[2].lower()


def kind_of(name: str) -> Kind | None:
    """The reader for a file of this name, if there is one."""
    return KINDS.get(ending_of(name)) if "." in name else None


def is_record(name: str) -> bool:
    """Whether the file describes the pages beside it."""
    return bool(_RECORD.fullmatch(name.lower()))


def is_page(name: str) -> bool:
    """Whether the file holds a page or a work."""
    name = name.lower()
    return bool(kind_of(name)) and not (_RECORD.fullmatch(name) or _NO_WORK.fullmatch(name))


def base_name(path: str) -> str:
    """The last part of a path."""
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    """The name without its ending, in composed Unicode."""
    name = base_name(path)
    return composed(name.rpartition(".")[0] or name)


def subject_of(path: str) -> str:
    """The same for all formats of one text, such as ``a.pdf`` and ``a_djvu.xml``."""
    return _FORMAT_SUFFIX.sub("", stem_of(path).lower())


def composed(name: str) -> str:
    """The name as it is typed. A Mac may store an umlaut as two characters."""
    return unicodedata.normalize("NFC", name)


def by_number(name: str) -> list[str | int]:
    """A key under which ``page_9`` comes before ``page_10``."""
    parts: list[str | int] = [*_DIGITS.split(name)]
    parts[1::2] = map(int, parts[1::2])
    return parts


def is_plain_page(stem: str) -> bool:
    """Whether the name is a page's number and no more, as ``page_012`` or ``12`` is."""
    return bool(_PLAIN_PAGE.fullmatch(stem))


def series_of(path: str) -> str | None:
    """What stands before the page's number, and so names its work. None without a number."""
    subject = _FORMAT_SUFFIX.sub("", stem_of(path))
    found = [*_MARKED.finditer(subject)] or [*re.finditer(r"[0-9]+[rv]?\Z", subject)]
    return subject[: found[-1].start()].rstrip("-_. +") if found else None


def page_numbers(paths: Sequence[str]) -> list[int] | None:
    """The number in each name, if the names count pages upwards."""
    stems = [base_name(path).rpartition(".")[0] for path in paths]
    marked = [_MARKED.findall(stem)[-1:] for stem in stems]
    # In 1866_0022_v2 the page is the last number that differs from file to file.
    for names in (marked, [_DIGITS.findall(stem) for stem in stems]):
        for place in range(1, min(map(len, names), default=0) + 1):
            numbers = [int(digits[-place]) for digits in names]
            if len(numbers) == 1 or len(set(numbers)) > 1:
                return numbers if numbers == sorted(numbers) else None
    return None


def follows(before: str, after: str) -> bool:
    """Whether the two names alone show that one page comes right after the other.

    >>> follows("a_p09-7.xml", "a_p10-2.xml"), follows("1_9.xml", "2_1.xml")
    (True, False)
    """
    stems = [
        _SIDE.sub(_count_sides, base_name(path).rpartition(".")[0]) for path in (before, after)
    ]
    first, second = map(by_number, stems)
    pairs = list(zip(first, second, strict=False))
    place = next((n for n, (own, other) in enumerate(pairs) if own != other), None)
    if place is None or place % 2 == 0 or int(second[place]) != int(first[place]) + 1:
        return False
    if first[place + 1 :] == second[place + 1 :] or _MARKED.search(f"{first[place - 1]}0"):
        return True
    # An export puts its own count before the name of the image, which may count as well.
    if place > 1 or first[0] or not stems[0][:3].isdecimal() or not stems[0].startswith("0"):
        return False
    own, other = (stem.lstrip("0123456789") for stem in stems)
    alike = _DIGITS.sub("", own) == _DIGITS.sub("", other) and len(_DIGITS.findall(own)) < 4
    return not alike or follows(f"{own}.", f"{other}.")


def _count_sides(leaf: re.Match[str]) -> str:
    return str(2 * int(leaf[1]) + (leaf[2] == "v"))
