"""A sentence on its page: the blocks as ``inspect`` reads them, and its lines on the scan."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import polars as pl

from famulus_pipeline.corpus.store import all_sentences, store_path
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.evidence import Pair

#: Sentences on either side, where the page itself cannot be read.
_NEIGHBOURS = 5
#: The fewest characters that are taken for a part of the sentence, and not for chance.
_PIECE = 12


def source_of(project: Project, pair: Pair) -> dict[str, Any]:
    """The ``pages`` on which the sentence stands, and the ``problem`` if one cannot be shown."""
    if not store_path(project, pair["collection"]).exists():
        return {"pages": [], "problem": "An imported pair has no page."}
    if (sentence := _sentence(project, pair)) is None:
        return {"pages": [], "problem": "The page has changed, and no longer holds this sentence."}
    return {"pages": [{**sentence["provenance"][0], "blocks": [_neighbours(project, sentence)]}]}


def scan(project: Project, pair: Pair, number: int) -> bytes:
    """The picture of one of the sentence's pages, as JPEG."""
    raise InputError("This page has no scan.")


def marked(blocks: Sequence[str], sentence: str) -> list[list[str]]:
    """Each block cut into pieces, of which the second, fourth and so on are of the sentence.

    Only the spaces may differ. A sentence can cross blocks, and begin or end on another page.

    >>> marked(["Es regnete. Der Mond", "schien hell. Es fror."], "Der Mond schien  hell.")
    [['Es regnete. ', 'Der Mond', ''], ['', 'schien hell.', ' Es fror.']]
    """
    places = [(n, at) for n, text in enumerate(blocks) for at, c in enumerate(text) if c.split()]
    page, wanted = "".join("".join(blocks).split()), "".join(sentence.split())
    cuts: list[list[int]] = [[] for _ in blocks]
    for start, size in _stretches(page, wanted):
        inside = places[start : start + size]
        first, last = dict(reversed(inside)), dict(inside)
        for number in last:
            cuts[number] += [first[number], last[number] + 1]
    return [
        [text[start:end] for start, end in zip([0, *own], [*own, None], strict=True)]
        for text, own in zip(blocks, cuts, strict=True)
    ]


def _stretches(page: str, wanted: str) -> list[tuple[int, int]]:
    """Start and length of what the page has of the wanted text."""
    if wanted in page:
        return [(page.index(wanted), len(wanted))]
    matches = SequenceMatcher(None, page, wanted, autojunk=False).get_matching_blocks()
    return [
        (start, size)
        for start, at, size in matches
        # A short piece counts where the sentence is cut by the page's first or last line.
        if size >= _PIECE
        or (start, at + size) == (0, len(wanted))
        or (start + size, at) == (len(page), 0)
    ]


def _sentence(project: Project, pair: Pair) -> dict[str, Any] | None:
    found = all_sentences(project, pair["collection"]).filter(id=pair["sentence_id"] or "")
    return next(iter(found.head(1).collect().to_dicts()), None)


def _neighbours(project: Project, sentence: dict[str, Any]) -> dict[str, Any]:
    distance = pl.col("position") - sentence["position"]
    near = all_sentences(project, sentence["collection"]).filter(
        distance.abs() <= _NEIGHBOURS, document=sentence["document"]
    )
    text = " ".join(near.select("text").collect()["text"])
    return {"role": "", "read": True, "pieces": marked([text], sentence["text"])[0]}
