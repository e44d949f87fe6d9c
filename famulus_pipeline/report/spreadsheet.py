"""Tables as CSV."""

import csv
import io

from famulus_pipeline.project.text import printable
from famulus_pipeline.report.table import Cell, Figure, Table

_FORMULA_STARTS = ("=", "+", "-", "@")


def table_csv(table: Table) -> str:
    """A table with its numbers in full, and each interval in two columns of its own."""
    columns: list[list[object]] = []
    for n, title in enumerate(table.header):
        cells = [row[n] for row in table.rows]
        columns.append([_spreadsheet_value(cell) for cell in (title, *cells)])
        intervals = [cell.interval if isinstance(cell, Figure) else None for cell in cells]
        if any(intervals):
            for end, word in enumerate(("low", "high")):
                heading = _spreadsheet_value(f"{title} {word}")
                columns.append([heading, *(bounds and bounds[end] for bounds in intervals)])
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    # Without the byte order mark, Excel misreads umlauts.
    return f"\ufeff{text.getvalue()}"


def _spreadsheet_value(cell: Cell) -> object:
    if isinstance(cell, Figure):
        return cell.value
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
