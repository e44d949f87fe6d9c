"""The cells of one record of CSV or TSV, whose quotation marks may be syntax, text or a slip."""

import csv
import re
from collections.abc import Sequence


def read_record(
    lines: Sequence[str], start: int, separator: str, header: Sequence[str]
) -> tuple[list[str], int]:
    """The cells of the record at ``start``, and the number of lines that it takes."""
    plain, width = _evened(lines[start].rstrip("\n").split(separator), header), len(header)
    if '"' not in lines[start]:
        return plain, 1
    rest = (lines[index] for index in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
    # Spreadsheets quote their TSV; published sets do not, and a sentence may open with a quote.
    complete = separator == "\t" and len(plain) == width
    try:
        cells = _evened(next(reader), header)
    except csv.Error:
        if complete or (len(plain) == width and all(map(_is_typed, plain))):
            return plain, 1
        raise
    taken = lines[start : start + reader.line_num]
    swallowed = len(taken) > 1 and any(
        _holds_rows(cell, separator, lines[start - 1], width) for cell in cells
    )
    if complete and width > 1 and (swallowed or len(cells) != width):
        return plain, 1
    if swallowed:
        raise csv.Error(f"the cell runs on to line {start + len(taken)}, through other rows")
    return cells, len(taken)


def _is_typed(cell: str) -> bool:
    """Whether its quotation marks are part of the text, as in: "Io" is a moon."""
    cell = cell.strip()
    return cell.count('"') % 2 == 0 and not (cell.startswith('"') and cell.endswith('"'))


def _holds_rows(cell: str, separator: str, above: str, width: int) -> bool:
    """Whether a cell of several lines is rather rows between two stray quotation marks."""
    *upper, _ = cell.split("\n")
    if not upper or width < 2:
        return bool(upper and width) and all(part.rstrip().endswith(".") for part in upper)
    # Prose has a space after a comma, and a table has none, unless the line above was typed so.
    spaced = separator == "\t" or 0 < above.count(separator) == above.count(f"{separator} ")
    between = re.findall(re.escape(separator) + ("" if spaced else r"(?![ \n])"), cell)
    return len(between) >= min(width - 1, 2)


def _evened(cells: list[str], header: Sequence[str]) -> list[str]:
    """A row of GLUE's SNLI has one to five labellers' labels, and then the gold."""
    if tuple(header[-1:]) != ("gold_label",) or "label1" not in header:
        return cells
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    first = header.index("label1")
    if len(cells) <= first + 1 or any(" " in cell.strip() for cell in cells[first:]):
        return cells
    return [*(cells[:-1] + [""] * len(header))[: len(header) - 1], cells[-1]]
