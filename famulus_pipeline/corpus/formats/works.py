"""Author, title and year, from a TEI header, MODS, or any record with such names."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from lxml import etree

from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.page import Work

_AUTHOR = ("author", "authors", "autor", "verfasser", "auteur", "creator")
_TITLE = ("title", "titel", "titre")
_YEAR = ("year", "jahr", "erscheinungsjahr", "annee", "issued", "date", "datum")
_FOUR_DIGITS = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])")
_NO_PART_OF_NAME = ("note", "idno", "email", "affiliation", "date", "birth", "death", "address")
_LONGEST = 300


def work_of(fields: Iterable[tuple[str, str]]) -> Work:
    """The work that these names and values describe.

    >>> work_of([("Author", "N. N."), ("dc.title", "De luna"), ("date", "1651-03-01")])
    Work(author='N. N.', title='De luna', year=1651)
    """
    values: dict[str, list[str]] = {}
    for name, value in fields:
        if value := " ".join(value.split()):
            values.setdefault(name.lower().rpartition(".")[2], []).append(value)
    authors, titles, dates = (
        next((values[name] for name in names if name in values), [])
        for names in (_AUTHOR, _TITLE, _YEAR)
    )
    year = next(filter(None, map(_FOUR_DIGITS.search, dates)), None)
    return Work(
        _shortened("; ".join(dict.fromkeys(authors))),
        _shortened(titles[0] if titles else ""),
        int(year[0]) if year else None,
    )


def described_work(root: Element) -> Work:
    """The work that a file beside its pages describes, such as ``mets.xml`` or ``biblio.xml``."""
    for name, read in (("mods", _mods), ("teiHeader", tei_work), ("trpDocMetadata", _transkribus)):
        if (record := next(root.iter(f"{{*}}{name}"), None)) is not None:
            return read(record)
    return work_of(_fields(root))


def page_work(root: Element) -> Work:
    """The work that a page names in attributes of its root, or HTML in its ``meta`` elements."""
    if local_name(root.tag) != "html":
        # On a page, a date is as likely that of its transcription.
        own = [(key, value) for key, value in root.items() if key in ("author", "title", "year")]
        return work_of(own) if own else Work()
    named = root.iterfind("{*}head/{*}meta[@name]")
    return work_of((meta.get("name", ""), meta.get("content", "")) for meta in named)


def tei_work(header: Element) -> Work:
    """The year is that of the source; the header's own date is that of the file."""
    work = work_of(_fields(header.find("{*}fileDesc/{*}titleStmt")))._replace(year=None)
    for path in ("{*}fileDesc/{*}sourceDesc", "{*}profileDesc/{*}creation"):
        for source in header.iterfind(path):
            fields = [("date", _date(date)) for date in source.iter("{*}date", "{*}origDate")
                      if not _dates_person(date)]  # fmt: skip
            fields += [field for field in _fields(source) if field[0] != "date"]
            # A source in prose, as "Basel, 1543", gives its year if it has no other.
            years = set(
                _FOUR_DIGITS.findall(" ".join(source.xpath("*[local-name()='bibl']/text()")))
            )
            fields += [("date", year) for year in years if len(years) == 1]
            work = work.completed(work_of(fields))
    return work


def _dates_person(date: Element) -> bool:
    return next(date.iterancestors("{*}author", "{*}editor", "{*}respStmt"), None) is not None


def _date(date: Element) -> str:
    return date.get("when") or _words(date)


def _mods(record: Element) -> Work:
    fields = [("title", _words(title)) for title in record.iterfind("{*}titleInfo/{*}title")]
    for name in record.iterchildren("{*}name"):
        roles = {_words(role).lower() for role in name.iter("{*}roleTerm")}
        if not roles or roles & {"aut", "cre", *_AUTHOR}:
            parts = [
                part for part in name.iterchildren("{*}namePart") if part.get("type") != "date"
            ]
            parts.sort(key=lambda part: part.get("type") != "given")
            fields.append(
                ("author", name.findtext("{*}displayForm") or " ".join(map(_words, parts)))
            )
    for origin in record.iterchildren("{*}originInfo"):
        scanned = "electronic" in origin.findtext("{*}edition", "").lower()
        if not scanned and origin.get("eventType") != "digitization":
            dates = origin.iterchildren("{*}dateIssued", "{*}dateCreated")
            fields += [("date", _words(date)) for date in dates]
    return work_of(fields)


def _transkribus(record: Element) -> Work:
    work = work_of((local_name(field.tag), field.text or "") for field in record)
    try:
        since = timedelta(milliseconds=int(record.findtext("{*}createdFromTimestamp", "")))
        # The stamp is midnight in the user's own zone.
        year = (datetime(1970, 1, 1, 14, tzinfo=UTC) + since).year
    except (ValueError, OverflowError):
        return work
    return work._replace(year=year) if since else work


def _fields(record: Element | None) -> Iterator[tuple[str, str]]:
    for element in () if record is None else record.iter(etree.Element):
        if (name := local_name(element.tag).lower()) in (*_AUTHOR, *_TITLE, *_YEAR):
            yield name, _words(element)


def _words(element: Element) -> str:
    """Its text, with a given name first, and without what is said of a person."""
    children = [child for child in element if local_name(child.tag) not in _NO_PART_OF_NAME]
    if not any((child.tail or "").strip() for child in children):
        children.sort(key=lambda child: local_name(child.tag) not in ("roleName", "forename"))
        return " ".join([element.text or "", *map(_words, children)]).strip()
    return "".join([element.text or "", *(_words(c) + (c.tail or "") for c in children)])


def _shortened(text: str) -> str | None:
    return (text if len(text) <= _LONGEST else f"{text[:_LONGEST].rpartition(' ')[0]} …") or None
