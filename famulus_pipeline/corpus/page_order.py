"""The order of a document's files, from METS or their names, and where it is not known."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from famulus_pipeline.corpus.file_names import SCANS, ending_of, follows, page_numbers, stem_of
from famulus_pipeline.corpus.formats.parsing import Element, local_name
from famulus_pipeline.corpus.roots import File


class Place(NamedTuple):
    """A file in the order of its document."""

    file: File
    number: int
    follows: bool
    """Whether it is known to come right after the one before."""
    printed: str | None = None
    image: str | None = None


class _Listed(NamedTuple):
    """A page of METS."""

    number: int
    label: str | None
    addresses: list[str]


def ordered(files: Sequence[File], mets: Element | None) -> list[Place]:
    """The files, which are sorted by name, in the order of ``mets`` as far as that names them."""
    by_stem = {
        stem_of(unquote(address).replace("\\", "/")): listed
        for listed in (() if mets is None else _pages(mets))
        for address in listed.addresses
    }
    if not by_stem:
        return _by_names(files)
    known = [(by_stem[stem], file) for file in files if (stem := stem_of(file[0])) in by_stem]
    others = [file for file in files if stem_of(file[0]) not in by_stem]
    known.sort(key=lambda pair: pair[0].number)
    return _by_mets(known) + _by_names(others, first=known[-1][0].number + 1 if known else 1)


def _by_names(files: Sequence[File], first: int = 1) -> list[Place]:
    paths = [path for path, _, _ in files]
    numbers = page_numbers(paths) or range(first, first + len(paths))
    links = [False, *(follows(before, after) for before, after in pairwise(paths))]
    return list(map(Place, files, numbers, links))


def _by_mets(known: list[tuple[_Listed, File]]) -> list[Place]:
    paths = [file[0] for _, file in known]
    counted = page_numbers(paths) if len(paths) > 1 else None
    steps = [after - before for before, after in pairwise(counted or ())]
    # METS that was made for a selection of pages lists them without a gap. Their names still
    # show it, unless they all advance by one step, as those that count in tens do.
    is_selection = len(set(steps)) > 1 or (len(steps) == 1 and steps[0] > 10)
    places: list[Place] = []
    for place, (listed, file) in enumerate(known):
        goes_on = place > 0 and listed.number == known[place - 1][0].number + 1
        if goes_on and is_selection and steps[place - 1] > 1:
            goes_on = _counts_on(known[place - 1][0].label, listed.label)
        number = (
            counted[place] if counted and (is_selection or set(steps) == {1}) else listed.number
        )
        image = next((one for one in listed.addresses if ending_of(one) in SCANS), None)
        places.append(Place(file, number, goes_on, listed.label, image))
    return places


def _counts_on(before: str | None, after: str | None) -> bool:
    return bool(before and after and follows(f"{before}.", f"{after}."))


def _pages(mets: Element) -> Iterator[_Listed]:
    addresses = {
        file.get("ID"): value
        for file in mets.iter("{*}file")
        for location in file.iterchildren("{*}FLocat")
        for key, value in location.items()
        if local_name(key) == "href"
    }
    maps = list(mets.iter("{*}structMap"))
    physical = [one for one in maps if one.get("TYPE", "").lower() == "physical"] or maps
    divisions = [
        division
        for division in (physical[0].iter("{*}div") if physical else ())
        if division.find("{*}fptr") is not None and division.find("{*}div/{*}fptr") is None
    ]
    orders = [division.get("ORDER", "").strip()[:9] for division in divisions]
    stated = all(map(str.isdecimal, orders)) and len(set(orders)) == len(orders)
    for place, (division, order) in enumerate(zip(divisions, orders, strict=True), 1):
        ids = (pointer.get("FILEID") for pointer in division.iter("{*}fptr", "{*}area"))
        files = [addresses[id_] for id_ in ids if id_ in addresses]
        yield _Listed(int(order) if stated else place, division.get("ORDERLABEL"), files)
