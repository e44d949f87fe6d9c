"""Tables for spreadsheets and papers, and the folder that holds them."""

import csv
import io
from collections.abc import Iterable

from famulus_pipeline.project.text import printable
from famulus_pipeline.report.table import Cell, Figure, Table

_FORMULA_STARTS = ("=", "+", "-", "@")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "–": "--",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)
#: A column whose texts have more words than this is set in paragraphs.
_PROSE = 5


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


def table_latex(table: Table, caption: str) -> str:
    """A floating table that shrinks to the line's width if it must."""
    rows = table.texts()
    prose = [any(len(row[n].split()) > _PROSE for row in rows) for n in range(len(table.header))]
    paragraph = rf"p{{{0.7 / max(sum(prose), 2):.2f}\linewidth}}"
    columns = (
        "r" if numeric else paragraph if long else "l"
        for numeric, long in zip(table.numeric(), prose, strict=True)
    )
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and, with pdfLaTeX, \usepackage[T1]{fontenc}.",
        r"\begin{table}",
        r"\centering\footnotesize",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        r"\toprule",
        _latex_row(table.header),
        r"\midrule",
        *map(_latex_row, rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{_latex(caption)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _spreadsheet_value(cell: Cell) -> object:
    if isinstance(cell, Figure):
        return cell.value
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"
