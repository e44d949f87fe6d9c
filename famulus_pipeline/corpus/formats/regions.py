"""From the regions and lines of a layout analysis to blocks.

Their places on the page show what the file leaves unsaid: lines out of order, marginal notes,
footnotes in small type and catchwords.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import Any, NamedTuple

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import Block, Box, around, is_closed

#: Stands for a formula that is only a picture.
UNREAD_FORMULA = f"{page.MATH}{page.GAP}{page.END_MATH}"

_LONGEST_MOVE = 200  # lines; bounds the work on a page in no order at all
_SMALL_TYPE = 0.87  # width of a letter, against that of the text
_MEASURABLE = 30  # characters of a line whose letters can be measured
_LARGEST = 10**9


class Line(NamedTuple):
    """A line of the page. Its text is empty if it was not transcribed."""

    text: str
    box: Box | None
    role: str = page.TEXT


class Region(NamedTuple):
    """A paragraph, column or other group of lines."""

    path: str
    lines: list[Line]
    placed: bool = True
    """Whether its place among the regions is stated, and not merely that in the file."""
    numbered: bool = True
    """The same for the order of its lines."""
    typed: bool = False
    """Whether its role is stated, so that nothing is to be guessed."""


def box_of(values: Iterable[Any]) -> Box | None:
    """Left, top, right and bottom as a box, if they are four numbers."""
    try:
        left, top, right, bottom = map(int, map(float, values))
    except (TypeError, ValueError, OverflowError):
        return None
    sound = -_LARGEST < left <= right < _LARGEST and -_LARGEST < top <= bottom < _LARGEST
    return (left, top, right, bottom) if sound else None


def size_of(width: str | float | None, height: str | float | None) -> tuple[int, int] | None:
    """The size of a page, if these are two positive numbers."""
    box = box_of((0, 0, width, height))
    return box[2:] if box and all(box[2:]) else None


def blocks_of(regions: Iterable[Region]) -> list[Block]:
    """The blocks of a page with these regions."""
    found = [_with_lines_in_place(region) for region in regions if region.lines]
    is_placed = all(region.placed for region in found)
    if not is_placed and not _descend(region.lines[0].box for region in found):
        boxes = [around([line.box for line in region.lines]) for region in found]
        found = [found[n] for n in _top_down(boxes, [not region.placed for region in found])]
    if not any(region.typed for region in found):
        _mark_foot(found)
    return [block for region in found for block in _blocks(region)]


def _with_lines_in_place(region: Region) -> Region:
    lines = region.lines
    if not region.numbered and not _descend(boxes := [line.box for line in lines]):
        lines = [lines[n] for n in _top_down(boxes, [True] * len(lines))]
    if not region.typed and len(lines) > 3:
        for place in _in_margin(lines):
            lines[place] = lines[place]._replace(role=page.NOTE)
    return region if lines is region.lines else region._replace(lines=lines)


def _descend(boxes: Iterable[Box | None]) -> bool:
    tops = [box[1] for box in boxes if box]
    return tops == sorted(tops)


def _top_down(boxes: Sequence[Box | None], movable: Sequence[bool]) -> list[int]:
    """The order in which a box that was appended out of turn stands where its column has it."""
    order: list[int] = []
    for place, box in enumerate(boxes):
        start, shared = place, 0
        while box and movable[place] and start and place - start < _LONGEST_MOVE:
            other = boxes[order[start - 1]]
            if not other or 2 * other[1] <= box[1] + box[3]:
                break
            shared += other[0] < box[2] and box[0] < other[2]
            start -= 1
        # The top of the next column lies above many boxes too, but beside them.
        order.insert(start if 2 * shared > place - start else place, place)
    return order


def _in_margin(lines: Sequence[Line]) -> list[int]:
    """The places of a region's short lines that stand wholly beside its long ones."""
    lengths = [len(line.text) for line in lines]
    width = max(lengths)
    short = [(lines[n].box, n) for n, length in enumerate(lengths) if length < 0.5 * width]
    column = [line.box for line in lines if short and line.box and len(line.text) > 0.7 * width]
    if len(column) < 3:
        return []
    left, right = min(box[0] for box in column), max(box[2] for box in column)
    slack = 0.04 * median(box[2] - box[0] for box in column)
    return [
        place
        for box, place in short
        if box and lines[place].role == page.TEXT
        if (box[0] < left - slack and box[2] < left + slack)
        or (box[0] > right - slack and box[2] > right + slack)
    ]


def _mark_foot(regions: list[Region]) -> None:
    """Give their roles to a catchword and to footnotes that have no mark."""
    places = [
        (region.lines, place, text, box)
        for region in regions
        for place, (text, box, role) in enumerate(region.lines)
        if box and text and role == page.TEXT
    ]
    texts, boxes = [place[2] for place in places], [place[3] for place in places]
    roles = dict.fromkeys(range(_footnote_start(texts, boxes), len(places)), page.NOTE)
    if len(places) > 4 and _is_catchword(texts[-1], boxes[-1], boxes[-5:-1]):
        roles[len(places) - 1] = page.CATCHWORD
    for number, role in roles.items():
        lines, place, _, _ = places[number]
        lines[place] = lines[place]._replace(role=role)


def _is_catchword(text: str, box: Box, above: Sequence[Box]) -> bool:
    left, right = min(other[0] for other in above), max(other[2] for other in above)
    at_right = left + 0.6 * (right - left) < box[0] < right and box[1] > above[-1][1]
    return at_right and text.count(" ") < 3 and text[0].isalpha() and not is_closed(text)


def _footnote_start(texts: Sequence[str], boxes: Sequence[Box]) -> int:
    """The first line after a wide space, below which all type is smaller than above."""
    letters = {
        place: (box[2] - box[0]) / len(text)
        for place, (text, box) in enumerate(zip(texts, boxes, strict=True))
        if len(text) >= _MEASURABLE
    }
    start = len(texts)
    if len(letters) < 6:
        return start
    widths = list(letters.values())
    usual = median(widths[: len(widths) // 2])
    if widths[-1] > _SMALL_TYPE * usual:
        return start
    step = median(below[3] - above[3] for above, below in pairwise(boxes))
    first = max(place for place, width in letters.items() if width > 0.95 * usual) + 1
    for place in range(first, max(letters) + 1):
        if boxes[place][3] - boxes[place - 1][3] > 1.2 * step:
            below = [width for number, width in letters.items() if number >= place]
            return place if median(below) <= _SMALL_TYPE * usual else start
    return start


def _blocks(region: Region) -> Iterator[Block]:
    lines = region.lines
    if not all(line.text for line in lines):
        lines = list(_with_gaps(lines))
    for role, run in groupby(lines, attrgetter("role")):
        texts, boxes, _ = zip(*run, strict=True)
        text = "" if role == page.MISSING else "\n".join(texts)
        if text.count("\n") >= len(texts):  # A transcriber broke a line in two.
            text = "\n".join(" ".join(one.split()) for one in texts)
        yield Block(role, text, region.path, boxes=boxes if any(boxes) else ())


def _with_gaps(lines: Sequence[Line]) -> Iterator[Line]:
    """A wide line without text was not transcribed; a narrow one is a speck or an ornament."""
    widest = max((line.box[2] - line.box[0] for line in lines if line.box), default=0)
    written = any(line.text for line in lines)
    for line in lines:
        is_wide = line.box and line.box[2] - line.box[0] > widest / 2
        if line.text:
            yield line
        elif is_wide and line.role == page.TEXT and (written or len(lines) > 1):
            yield line._replace(role=page.MISSING)
