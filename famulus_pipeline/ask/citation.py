"""Where a passage stands, as a footnote would say it."""

from collections.abc import Mapping, Sequence
from typing import Any


def citation(collection: str, document: str, provenance: Sequence[Mapping[str, Any]]) -> str:
    """Author, title, year and printed page as far as the files give them, then the scan.

    >>> citation("kirch", "kometen", [{"page": 3, "printed_page": "1", "author": "Kirch"}])
    'Kirch, p. 1 (kirch/kometen, scan 3)'
    >>> citation("kirch", "kometen", [{"page": 3}, {"page": 4}])
    'kirch/kometen, scans 3–4'
    """
    first = provenance[0] if provenance else {}
    work = ", ".join(str(first[key]) for key in ("author", "title", "year") if first.get(key))
    place = collection if document == collection else f"{collection}/{document}"
    printed = _span(provenance, "printed_page", "p.", "pp.")
    scan = _span(provenance, "page", "scan", "scans")
    main, aside = ([work, printed], [place, scan]) if work else ([place, printed], [scan])
    if not (work or printed):
        main, aside = [place, scan], []
    main_text, aside_text = (", ".join(filter(None, parts)) for parts in (main, aside))
    return f"{main_text} ({aside_text})" if aside_text else main_text


def _span(provenance: Sequence[Mapping[str, Any]], key: str, one: str, several: str) -> str:
    pages = [page[key] for page in provenance if page.get(key) is not None]
    if not pages:
        return ""
    return f"{one} {pages[0]}" if pages[0] == pages[-1] else f"{several} {pages[0]}–{pages[-1]}"
