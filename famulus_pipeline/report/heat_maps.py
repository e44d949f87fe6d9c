"""Error matrices and trap rates as grids of shaded cells."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from famulus_pipeline.report.board_tables import shown_name
from famulus_pipeline.report.drawing import (
    BLUE,
    GRID,
    INK,
    LINE,
    MUTED,
    ORANGE,
    PAPER,
    WIDTH,
    Drawing,
    text_width,
    wrapped,
)
from famulus_pipeline.report.matrix_table import class_name
from famulus_pipeline.report.plot_key import RADIUS, PlotKey
from famulus_pipeline.report.standings import Entry
from famulus_pipeline.report.table import Figure
from famulus_pipeline.report.wording import Wording

_GAP, _WIDEST_CELL, _CLASS_LABEL = 2, 64, 115


@dataclass(frozen=True)
class _Cell:
    text: str
    share: float
    colour: str
    attributes: Mapping[str, object] = field(default_factory=dict)


def matrix_map(entry: Entry, kind: str, words: Wording) -> Drawing:
    """A ``matrix`` or ``coarse_matrix``, shaded by the share of each row.

    A cell that holds pairs names its row and column, by which the page finds them.
    """
    matrix = entry["metrics"][kind]
    names = [wrapped(class_name(labels), _CLASS_LABEL) for labels in matrix["labels"]]
    columns = [*names, [words("unanswered")]] if any(matrix["unanswered"]) else names
    cells = []
    for row, counts in enumerate(matrix["counts"]):
        counts = [*counts, matrix["unanswered"][row]][: len(columns)]
        cells.append(
            [
                _Cell(
                    words.number(count) if count else "",
                    count / (sum(counts) or 1),
                    BLUE if row == column else ORANGE if column < len(names) else MUTED,
                    {"data_cell": f"{kind} {row} {column}"} if count else {},
                )
                for column, count in enumerate(counts)
            ]
        )
    edges = _edges(names, cells, [LINE * len(lines) + 10 for lines in columns])
    title = words(f"{kind}_map", name=shown_name(entry, words))
    drawing = Drawing(kind.replace("_", "-"), title, words("matrix_axes"), edges[-1])
    drawing.height += max(text_width(line) for lines in columns for line in lines) * 0.9 + 4
    for n, lines in enumerate(columns):
        for line, x in _spread(lines, (edges[n] + edges[n + 1]) / 2):
            y = drawing.height - 5
            drawing.text(x, y, line, transform=f"rotate(-90 {x:.1f} {y:.1f})")
    _draw_rows(drawing, names, cells, edges)
    if unclassed := entry["metrics"]["unclassed"]:
        pairs = entry["metrics"]["pairs"]
        drawing.paragraph(words("note_unclassed", count=unclassed, pairs=pairs), fill=MUTED)
    return drawing


def trap_map(entries: Sequence[Entry], key: PlotKey) -> Drawing | None:
    """The trap rate of each classifier for each kind of near miss; None without near misses."""
    words, kinds = key.words, entries[0]["metrics"]["slices"]["near_miss"] if entries else {}
    if not kinds:
        return None
    names = [[f"{kind} ({words.number(of['pairs'])})"] for kind, of in kinds.items()]
    rates = [[entry["metrics"]["trap_rate_by_kind"][kind] for entry in entries] for kind in kinds]
    cells = [
        [_Cell(Figure(rate, digits=2).number(words), rate or 0, ORANGE) for rate in row]
        for row in rates
    ]
    edges = _edges(names, cells, [2 * RADIUS] * len(entries))
    drawing = Drawing("traps", words("trap_map"), words("trap_axes"), edges[-1])
    for n, entry in enumerate(entries):
        key.mark(drawing, (edges[n] + edges[n + 1]) / 2, drawing.height + RADIUS, entry)
    drawing.height += 2 * RADIUS + 4
    _draw_rows(drawing, names, cells, edges)
    for entry in entries:
        key.explain(drawing, entry)
    return drawing


def _edges(
    labels: Sequence[list[str]], cells: Sequence[Sequence[_Cell]], least: Sequence[float]
) -> list[float]:
    """Where the columns begin and end. They take what their texts need, and share what is left."""
    left = max(text_width(line) for lines in labels for line in lines) * 0.9 + 12
    widths = [
        max(width, *(text_width(row[n].text) + 5 for row in cells)) for n, width in enumerate(least)
    ]
    spare = max(WIDTH - left - sum(widths), 0) / len(widths)
    return [*accumulate((max(w, min(w + spare, _WIDEST_CELL)) for w in widths), initial=left)]


def _spread(lines: Sequence[str], middle: float) -> list[tuple[str, float]]:
    return [(line, middle + (n - (len(lines) - 1) / 2) * LINE) for n, line in enumerate(lines)]


def _draw_rows(
    drawing: Drawing,
    labels: Sequence[list[str]],
    cells: Sequence[Sequence[_Cell]],
    edges: Sequence[float],
) -> None:
    for lines, row in zip(labels, cells, strict=True):
        top, height = drawing.height, LINE * len(lines) + 11
        for line, y in _spread(lines, top + height / 2):
            drawing.text(edges[0] - 6, y, line, text_anchor="end")
        for cell, left, right in zip(row, edges, edges[1:], strict=False):
            group = drawing.add("g", None, **cell.attributes)
            # The root keeps small shares visible beside a full diagonal.
            strength = math.sqrt(cell.share)
            box = {"x": left, "y": top, "width": right - left - _GAP, "height": height - _GAP}
            fill, opacity = (cell.colour, strength) if strength else (GRID, 0.25)
            drawing.add("rect", group, **box, rx=3, fill=fill, fill_opacity=opacity)
            middle = (left + right - _GAP) / 2, top + (height - _GAP) / 2
            ink = PAPER if strength > 0.7 else INK
            drawing.text(*middle, cell.text, group, text_anchor="middle", fill=ink)
        drawing.height += height
    drawing.height += 6
