"""A sentence on its page: the blocks as ``inspect`` reads them, and its lines on the scan."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from famulus_pipeline.corpus.page_view import overlap, scan_of, view_page
from famulus_pipeline.corpus.store import all_sentences, store_path
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.evidence import Pair

#: Sentences on either side, where the page itself cannot be read.
_NEIGHBOURS = 5


def source_of(project: Project, pair: Pair) -> dict[str, Any]:
    """The ``pages`` on which the sentence stands, and the ``problem`` if one cannot be shown."""
    if not store_path(project, pair["collection"]).exists():
        return {"pages": [], "problem": "This pair was imported, and has no page."}
    if (sentence := _sentence(project, pair)) is None:
        return {"pages": [], "problem": "The page has changed, and no longer holds this sentence."}
    try:
        return {"pages": [_page(project, sentence, each) for each in sentence["provenance"]]}
    except FamulusError as error:
        page = {**sentence["provenance"][0], "blocks": [_neighbours(project, sentence)]}
        return {"pages": [page], "problem": f"{error} These are the harvested sentences around it."}


def scan(project: Project, pair: Pair, number: int) -> bytes:
    """The picture of one of the sentence's pages, as JPEG."""
    sentence = _sentence(project, pair)
    for source in sentence["provenance"][number : number + 1] if sentence else []:
        if picture := scan_of(project, pair["collection"], source):
            return picture
    raise InputError("This page has no scan.")


def marked(blocks: Sequence[str], sentence: str) -> list[list[str]]:
    """Each block whole, or cut into what stands before, in and after the sentence.

    Only the spaces may differ. A sentence can cross blocks, and begin or end on another page.

    >>> marked(["Es regnete. Der Mond", "schien hell.", "Es fror."], "Der Mond schien  hell.")
    [['Es regnete. ', 'Der Mond', ''], ['', 'schien hell.', ''], ['Es fror.']]
    """
    places = [(n, at) for n, text in enumerate(blocks) for at, c in enumerate(text) if c.split()]
    start, end = overlap("".join("".join(blocks).split()), "".join(sentence.split()))
    first, last = dict(reversed(places[start:end])), dict(places[start:end])
    return [
        [text[: first[n]], text[first[n] : last[n] + 1], text[last[n] + 1 :]]
        if n in last
        else [text]
        for n, text in enumerate(blocks)
    ]


def _sentence(project: Project, pair: Pair) -> dict[str, Any] | None:
    found = all_sentences(project, pair["collection"]).filter(id=pair["sentence_id"] or "")
    return next(iter(found.head(1).collect().to_dicts()), None)


def _page(project: Project, sentence: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    view = view_page(project, sentence["collection"], source, sentence["text"])
    parts = [part for part in view.parts if part.text]
    pieces = iter(marked([part.text for part in parts if part.read], sentence["text"]))
    blocks = [
        {"role": part.role, "read": part.read, "pieces": next(pieces) if part.read else [part.text]}
        for part in parts
    ]
    scanned = {"size": view.size, "lines": view.lines, "has_scan": view.has_scan}
    return {**source, **scanned, "blocks": blocks}


def _neighbours(project: Project, sentence: dict[str, Any]) -> dict[str, Any]:
    distance = pl.col("position") - sentence["position"]
    near = all_sentences(project, sentence["collection"]).filter(
        distance.abs() <= _NEIGHBOURS, document=sentence["document"]
    )
    text = " ".join(near.select("text").collect()["text"])
    return {"role": "", "read": True, "pieces": marked([text], sentence["text"])[0]}
