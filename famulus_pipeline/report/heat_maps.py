"""Error matrices and trap rates as grids of shaded cells."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from famulus_pipeline.report.board_tables import shown_name
from famulus_pipeline.report.drawing import (
    BLUE,
    HEAD,
    INK,
    MUTED,
    ORANGE,
    Drawing,
    text_width,
    tint,
)
from famulus_pipeline.report.matrix_table import class_name
from famulus_pipeline.report.standings import Entry
from famulus_pipeline.report.table import Figure
from famulus_pipeline.report.wording import Wording

_WIDTH, _HEIGHT, _GAP = 60, 36, 2
_SLANT = 35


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
    names = [class_name(labels) for labels in matrix["labels"]]
    columns = [*names, words("unanswered")] if any(matrix["unanswered"]) else names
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
    title = words(f"{kind}_map", name=shown_name(entry, words))
    return _heat_map(kind.replace("_", "-"), title, words("matrix_axes"), names, columns, cells)


def trap_map(entries: Sequence[Entry], words: Wording) -> Drawing | None:
    """The trap rate of each classifier for each kind of near miss; None without near misses."""
    kinds = entries[0]["metrics"]["slices"]["near_miss"] if entries else {}
    if not kinds:
        return None
    rates = [[entry["metrics"]["trap_rate_by_kind"][kind] for kind in kinds] for entry in entries]
    return _heat_map(
        "traps",
        words("trap_map"),
        words("trap_axes"),
        [shown_name(entry, words) for entry in entries],
        [f"{kind} ({words.number(of['pairs'])})" for kind, of in kinds.items()],
        [
            [_Cell(Figure(rate, digits=2).number(words), rate or 0, ORANGE) for rate in row]
            for row in rates
        ],
    )


def _heat_map(
    name: str,
    title: str,
    subtitle: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[_Cell]],
) -> Drawing:
    across, down = math.cos(math.radians(_SLANT)), math.sin(math.radians(_SLANT))
    left = max(map(text_width, rows)) + 8
    top = HEAD + max(map(text_width, columns)) * down
    middles = [left + (n + 0.5) * _WIDTH for n in range(len(columns))]
    ends = (x + text_width(label) * across for x, label in zip(middles, columns, strict=True))
    right = max(middles[-1] + _WIDTH / 2, *ends)
    drawing = Drawing(name, title, subtitle, right, top + len(rows) * _HEIGHT)
    for x, label in zip(middles, columns, strict=True):
        drawing.text(
            x - 8, top - 9, label, transform=f"rotate(-{_SLANT} {x - 8:.1f} {top - 9:.1f})"
        )
    for n, (label, row) in enumerate(zip(rows, cells, strict=True)):
        y = top + (n + 0.5) * _HEIGHT
        drawing.text(left - 8, y, label, text_anchor="end")
        for x, cell in zip(middles, row, strict=True):
            _draw_cell(drawing, x, y, cell)
    return drawing


def _draw_cell(drawing: Drawing, x: float, y: float, cell: _Cell) -> None:
    group = drawing.add("g", None, **cell.attributes)
    width, height = _WIDTH - _GAP, _HEIGHT - _GAP
    # The root keeps small shares visible beside a full diagonal.
    strength = math.sqrt(cell.share)
    fill = tint(cell.colour, strength)
    drawing.add(
        "rect",
        group,
        x=x - width / 2,
        y=y - height / 2,
        width=width,
        height=height,
        rx=3,
        fill=fill,
    )
    ink = "#fff" if strength > 0.72 else INK
    drawing.text(x, y, cell.text, group, text_anchor="middle", fill=ink)
