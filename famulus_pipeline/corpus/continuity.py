"""What the pages themselves say about their order: printed numbers, catchwords and blanks.

File names may count pages that do not follow each other, as in a renamed selection.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.catchwords import resemblance
from famulus_pipeline.corpus.page import Block, Page

_MOST_BLANKS = 2  # a plate and its back; more are likely pages that were not transcribed
_PAGE_WORD = re.compile(r"\A(?:page|seite|pag|p|s)\b\.? ?", re.IGNORECASE)
_NEAR = 3
_LABEL = re.compile(
    r"[\W_]*+(?:(?:Seite|Page|Pag|S|p|fol|Bl)\b\.? ?)?(\w{1,8}?)[\W_]*", re.IGNORECASE
)
# The first branch passes over the number of a chapter.
_AT_EDGE = re.compile(
    r"(?:§|\b(?:[CK]h?ap\w*|Lib|Nr|No|Buch|Book|Vol))\.? ?[0-9]+"
    r"|\A\W{0,3}([0-9]{1,4})\b|\b([0-9]{1,4})\W{0,3}\Z",
    re.IGNORECASE,
)
# Files also label pages as "-", "uncounted" or "cover".
_NUMBERING = re.compile(r"[0-9]|\A\W*[ivxlcdmj]+[rv]?\W*\Z", re.IGNORECASE)


class Leaf(NamedTuple):
    """A page in its document."""

    page: Page
    blocks: list[Block]
    """Its blocks once the furniture is known."""
    scan: int
    follows: bool
    """Whether its file or its place in the file says that it follows the page before."""


#: The numbers on a page, by where they were found: stated, typed, top or foot.
_Numbers = dict[str, set[int]]


def printed_pages_and_links(leaves: Sequence[Leaf]) -> tuple[list[str | None], list[bool]]:
    """Each page's printed number where that is sure, and whether text may run on to the page."""
    numbers = [_numbers(leaf) for leaf in leaves]
    offsets = [
        {number - leaf.scan for found in own.values() for number in found}
        for leaf, own in zip(leaves, numbers, strict=True)
    ]
    printed = []
    for place, leaf in enumerate(leaves):
        earlier = set().union(*offsets[max(place - _NEAR, 0) : place])
        later = set().union(*offsets[place + 1 : place + 1 + _NEAR])
        label = _stated(leaf.page.printed)
        # OCR misreads digits, so a number counts where a page nearby agrees with it.
        agreed = offsets[place] & (earlier | later) or (earlier & later if leaf.blocks else set())
        if label is None and len(agreed) == 1 and (number := leaf.scan + min(agreed)) > 0:
            label = str(number)
            numbers[place] = {where: {number} for where in numbers[place]}
        printed.append(label or _typed_label(leaf.page))
    return printed, _links(leaves, numbers)


def _stated(label: str | None) -> str | None:
    label = _PAGE_WORD.sub("", (label or "").strip()[:40])
    return label if _NUMBERING.search(label) else None


def _typed_label(one: Page) -> str | None:
    typed = [block.text for block in one.blocks if block.role == page.PAGE_NUMBER]
    found = _LABEL.fullmatch(typed[0][:40]) if len(typed) == 1 else None
    return found[1] if found else None


def _numbers(leaf: Leaf) -> _Numbers:
    found: _Numbers = {}
    if (label := (_stated(leaf.page.printed) or "").strip("[] ")).isdecimal():
        return {"stated": {int(label)}}
    edge = "top"
    for block in leaf.blocks:
        if block.role in page.READ:
            edge = "foot"
        elif block.role in (page.PAGE_NUMBER, page.RUNNING_HEAD) and len(block.text) < 200:
            where = (
                "typed" if block.role == page.PAGE_NUMBER and block in leaf.page.blocks else edge
            )
            for number in _at_edges(block.text):
                found.setdefault(where, set()).add(int(number))
    return found


@lru_cache(maxsize=4096)
def _at_edges(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map("".join, _AT_EDGE.findall(text))))


def _links(leaves: Sequence[Leaf], numbers: list[_Numbers]) -> list[bool]:
    written = [place for place, leaf in enumerate(leaves) if leaf.blocks]
    steps = [_step(numbers[a], numbers[b]) for a, b in pairwise(written)]
    links = [leaf.follows for leaf in leaves]
    for turn, (before, place, step) in enumerate(zip(written, written[1:], steps, strict=False)):
        if not links[place] or any(block.continues for block in leaves[place].blocks):
            continue
        caught = _is_caught(leaves[before].blocks, leaves[place].blocks)
        # A scan may show two pages, or a page two numbered columns.
        by_twos = step == 2 and 2 in (*steps[max(turn - 1, 0) : turn], *steps[turn + 1 : turn + 2])
        if caught or step == 1 or by_twos:
            continue
        links[place] = caught is None and step is None and place - before - 1 <= _MOST_BLANKS
    return links


def _step(before: _Numbers, after: _Numbers) -> int | None:
    """By how much the printed number advances, if both pages have one in the same place."""
    steps = [b - a for where in before.keys() & after for a in before[where] for b in after[where]]
    # The same number twice is a year or a chapter in the running head.
    return min(filter(None, steps), key=lambda step: abs(step - 1), default=None)


def _is_caught(before: list[Block], after: list[Block]) -> bool | None:
    """Whether the catchword starts the next page; None if there is no telling."""
    words = [b.text for b in before if b.role == page.CATCHWORD and b.text.count(" ") < 2]
    if not (words := [word for word in words if sum(map(str.isalpha, word)) > 1]):
        return None
    starts = [line for block in after for line in block.text[:300].split("\n", 3)[:3]]
    best = max(resemblance(word, start) for word in words for start in starts)
    return True if best >= 75 else None if best >= 45 else False
