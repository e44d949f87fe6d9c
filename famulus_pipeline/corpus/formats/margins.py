"""Marginal notes that a layout analysis took for lines of the text beside them."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

Line = TypeVar("Line")
_SAMPLE = 5


def in_margin(
    lines: Sequence[Line],
    texts: Sequence[str],
    extent: Callable[[Line], tuple[float, float] | None],
) -> set[int]:
    """The places of a region's short lines that stand wholly beside its long ones."""
    width = max(map(len, texts), default=0)
    short = [place for place, text in enumerate(texts) if 0 < len(text) < 0.5 * width]
    if not short:
        return set()
    long = [line for line, text in zip(lines, texts, strict=True) if len(text) > 0.7 * width]
    column = [found for line in long[:: len(long) // _SAMPLE + 1] if (found := extent(line))]
    if len(column) < 3:
        return set()
    left, right = min(left for left, _ in column), max(right for _, right in column)
    slack = 0.04 * median(end - start for start, end in column)
    return {
        place
        for place in short
        if (own := extent(lines[place])) and (own[1] < left + slack or own[0] > right - slack)
        if not left - slack < (own[0] + own[1]) / 2 < right + slack
    }
