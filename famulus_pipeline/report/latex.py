"""Tables for papers. They are set at 8 pt and never scaled: what does not fit is continued."""

import math
from collections.abc import Iterator, Sequence

from famulus_pipeline.report.latex_text import (
    GLYPHS_MACRO,
    WIDEST_WORD,
    latex,
    text_width,
    widest_word,
)
from famulus_pipeline.report.table import Cell, Figure, Table

#: In points: the line of the plain ``article`` class, which few journals undercut.
_LINE_WIDTH = 345
_GUTTER = 6
#: Lines of a table that fit on a page beside its caption and notes, and the most for one cell.
_PAGE_LINES, _CELL_LINES = 40, 30
#: The share of a line that text fills where it is not hyphenated.
_FILL = 0.85


def table_latex(table: Table, caption: str, note: str) -> str:
    """One floating table, or several if it is too wide or too long for a page.

    Parameters
    ----------
    table
        The table.
    caption
        For the first float.
    note
        It is set under the last float, before the table's own notes.

    Returns
    -------
    str
        LaTeX for ``\\input``, which needs no package but booktabs.
    """
    least = [_least_width(table, n) + _GUTTER for n in range(len(table.header))]
    floats = [
        lines
        for columns in table.parts(least, _LINE_WIDTH)
        for lines in _tabulars(table, _widths(table, columns))
    ]
    floats[-1].append(rf"\par\smallskip\raggedright {latex(' '.join([note, *table.notes]))}")
    text = [r"% Needs \usepackage{booktabs} and, with pdfLaTeX, \usepackage[T1]{fontenc}."]
    for number, lines in enumerate(floats):
        title = rf"\caption{{{latex(caption, plain=True)}}}\smallskip"
        text += [
            r"\begin{table}[htbp]",
            *([GLYPHS_MACRO] if any("famulusglyphs" in line for line in lines) else []),
            r"\centering",
            rf"\tablename~\thetable, {table.words('continued')}\par\smallskip" if number else title,
            rf"\fontsize{{8}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{_GUTTER / 2}pt}}",
            *lines,
            r"\end{table}",
        ]
    return "\n".join(text) + "\n"


def _least_width(table: Table, n: int) -> float:
    """Of a column whose words and intervals each stay whole."""
    widths = [widest_word(table.header[n])]
    for cell in (row[n] for row in table.rows):
        if isinstance(cell, Figure):
            widths += map(text_width, (cell.number(table.words), cell.bounds(table.words)))
        else:
            widths.append(min(text_width(cell), WIDEST_WORD))
    return max(widths)


def _widths(table: Table, columns: Sequence[int]) -> dict[int, float]:
    """The spare room goes to the columns of text, and then to intervals and headings."""
    widths = {n: _least_width(table, n) for n in columns}
    texts, numeric = table.texts(), table.numeric()
    cells = {n: max(text_width(row[n]) for row in texts) for n in columns}
    for wanted in (
        {n: cells[n] for n in columns if not numeric[n]},
        cells,
        {n: text_width(table.header[n]) for n in columns},
    ):
        lacking = {n: width - widths[n] for n, width in wanted.items() if width > widths[n]}
        spare = _LINE_WIDTH - sum(widths.values()) - _GUTTER * len(columns)
        for n, more in lacking.items():
            # Text gains by any room; a figure only if its interval then fits beside it.
            share = spare / sum(lacking.values())
            widths[n] += more if share >= 1 else 0 if numeric[n] else more * max(share, 0)
    return widths


def _tabulars(table: Table, widths: dict[int, float]) -> Iterator[list[str]]:
    """These columns, with as many rows in each tabular as a page holds."""
    numeric = table.numeric()

    def line(cells: Sequence[Cell]) -> tuple[str, int]:
        parts, height = [], 1
        for n, width in widths.items():
            text, lines = _cell(table, cells[n], width)
            parts.append((r"\raggedleft " if numeric[n] else r"\raggedright ") + text)
            height = max(height, lines)
        return " & ".join(parts) + r" \tabularnewline", height

    header, header_lines = line(table.header)
    pages: list[list[str]] = [[]]
    used = header_lines
    for text, height in map(line, table.rows):
        if pages[-1] and used + height > _PAGE_LINES:
            pages.append([])
            used = header_lines
        pages[-1].append(text + r"\addlinespace[2pt]" * (height > 1))
        used += height
    columns = "".join(rf"p{{{width / _LINE_WIDTH:.3f}\linewidth}}" for width in widths.values())
    for rows in pages:
        start = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", header, r"\midrule"]
        yield [*start, *rows, r"\bottomrule", r"\end{tabular}"]


def _cell(table: Table, cell: Cell, width: float) -> tuple[str, int]:
    """A cell's LaTeX, and about how many lines it takes."""
    if isinstance(cell, Figure):
        number, bounds = cell.number(table.words), cell.bounds(table.words)
        lines = 1 if text_width(f"{number} {bounds}".strip()) <= width else 2
        return number + (rf" \mbox{{{bounds}}}" if bounds else ""), lines
    if text_width(cell) <= width:
        return latex(cell), 1
    lines = math.ceil(text_width(cell) / (width * _FILL))
    if lines > _CELL_LINES:
        cell = f"{cell[: len(cell) * _CELL_LINES // lines]} […]"
    return latex(cell), min(lines, _CELL_LINES)
