"""Tables as users save them: CSV, TSV, JSON or a workbook, told apart by their content."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.table_cells import read_record
from famulus_pipeline.project.table_text import table_texts

# The earlier wins a tie, so that a table of one column keeps the commas in its text.
_SEPARATORS = "\t;,|"
_MAX_TITLE_LINES = 50
_LINES_BELOW_A_TITLE = 3
_JSON_FORMS = "Write one whole object, in braces, on each line, or one array of objects."


@dataclass(frozen=True, slots=True)
class Row:
    """One record and the line that it starts on. Its keys are spelt as by ``keyword``."""

    path: Path
    line: int
    values: Mapping[str, Any]
    """Strings, or in JSON any JSON value."""
    unit: str = "line"
    """What ``line`` counts: in a JSON array, each record."""

    def text(self, column: str) -> str:
        """The value without the space around it; empty if it is missing or null."""
        value = self.values.get(column)
        if isinstance(value, dict | list):
            raise self.error(f"{column} must be text, not a list or an object.")
        return "" if value is None else str(value).strip()

    def required(self, column: str) -> str:
        """The same, for a value that must be there."""
        if text := self.text(column):
            return text
        raise self.error(f"{column} is empty. Fill it in, or delete the row.")

    def error(self, cause: str) -> InputError:
        """An error that names this row."""
        return InputError(f"{self.path}, {self.unit} {self.line}: {cause}")


@dataclass(frozen=True)
class Sheet:
    """The rows of a file, without the empty ones."""

    layout: Sequence[str] | None
    """The first of the layouts asked for that the file has; None if it has no header."""
    rows: list[Row]
    preamble: Mapping[str, Any] = field(default_factory=dict)
    """A first line of JSON that has a ``format`` number and none of the columns."""


@lru_cache(maxsize=1024)
def keyword(text: str) -> str:
    """A column's name or a label, however it was typed: ``Near miss`` gives ``near_miss``."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def read_rows(path: Path, *columns: str) -> list[Row]:
    """The rows of a table that has at least these columns."""
    return parse_sheet(read_limited(path, [columns]), path, [columns]).rows


def read_limited(path: Path, layouts: Sequence[Sequence[str]] = ()) -> str:
    """The text of a user's file, if it is within the size limit.

    Of a workbook, that is the one sheet which has the columns of one of the layouts.
    """
    sheets = {name: text for name, text in table_texts(path).items() if text.strip()}
    if len(sheets) > 1:
        headed = [name for name, text in sheets.items() if _find_header(_opening(text), layouts)]
        if len(headed) != 1:
            raise InputError(
                f"{path} has the sheets {', '.join(headed or sheets)}, and it is not clear which "
                "one is meant. Hide the others, or save that one as a file of its own."
            )
        return sheets[headed[0]]
    return next(iter(sheets.values()), "")


def is_table(text: str, layouts: Sequence[Sequence[str]]) -> bool:
    """Whether a text that may also be a plain list of sentences is a table of these layouts."""
    if text.lstrip().startswith('{"'):
        return True
    if not (found := _find_header(lines := _opening(text), layouts)):
        return False
    *titles, line = (line.strip() for line in lines[: found.start + 1])
    # A lone word below sentences is a heading within a list, and must not hide those above it.
    below_sentences = found.words < 2 and any(title.endswith(".") for title in titles)
    return not (line.endswith(".") or below_sentences) and (
        found.words > 1 or not titles or " " not in line
    )


def parse_sheet(
    text: str, path: Path, layouts: Sequence[Sequence[str]], *, unnamed: Sequence[str] = ()
) -> Sheet:
    """The table in ``text``, which must have the columns of one of the layouts.

    With ``unnamed``, a table of exactly those columns needs no header.
    """
    if re.match(r"\s*(\{|\[\s*\{)", text):
        return _json_sheet(text, path, layouts)
    # Not splitlines(): a sentence may hold a form feed or U+2028.
    lines = list(io.StringIO(text))
    if found := _find_header(lines[:_MAX_TITLE_LINES], layouts):
        return Sheet(found.layout, list(_rows(lines, found.start, found.separator, path)))
    if unnamed and (separator := _separator_giving(len(unnamed), lines)):
        return Sheet(None, list(_rows(lines, 0, separator, path, unnamed)))
    raise InputError(f"{path} has no header row with the columns {', '.join(layouts[0])}. Add one.")


class _Header(NamedTuple):
    start: int
    separator: str
    layout: Sequence[str]
    words: int
    """How many of its cells are a single word, as names of columns mostly are."""


def _opening(text: str) -> list[str]:
    return list(islice(io.StringIO(text), _MAX_TITLE_LINES))


def _find_header(lines: Sequence[str], layouts: Sequence[Sequence[str]]) -> _Header | None:
    """The first line that names a layout's columns, unless it is a title, such as "Claim"."""
    best, below = None, 0
    for index, line in enumerate(lines):
        below += bool(best and line.strip(_SEPARATORS + " \n"))
        if below > _LINES_BELOW_A_TITLE:
            break
        for separator in _SEPARATORS:
            cells = [cell.strip().strip('"') for cell in line.split(separator)]
            if layout := _layout_of([keyword(cell) for cell in cells], layouts):
                words = sum(cell.isidentifier() for cell in cells)
                if not best or (words > best.words and not any(c.endswith(".") for c in cells)):
                    best = _Header(index, separator, layout, words)
                break
    return best


def _layout_of(names: Sequence[str], layouts: Sequence[Sequence[str]]) -> Sequence[str] | None:
    return next((layout for layout in layouts if set(layout) <= set(names)), None)


def _separator_giving(width: int, lines: Sequence[str]) -> str:
    """The separator that gives most of the opening lines this many cells; empty if none does."""

    def fitting(separator: str) -> int:
        opening = (line[: csv.field_size_limit()] for line in lines[:_MAX_TITLE_LINES])
        records = (next(csv.reader([line], delimiter=separator), []) for line in opening)
        return sum(sum(bool(cell.strip()) for cell in cells) == width for cells in records)

    best = max(_SEPARATORS, key=fitting)
    return best if fitting(best) else ""


def _rows(
    lines: Sequence[str], start: int, separator: str, path: Path, header: Sequence[str] = ()
) -> Iterator[Row]:
    """The rows from ``start`` on. Unless a header is given, the first record is it."""
    while start < len(lines):
        try:
            cells, length = read_record(lines, start, separator, header)
        except csv.Error as error:
            raise InputError(
                f"{path}, line {start + 1}: broken quotation marks or an overlong cell ({error}). "
                'Delete a stray ", or put the whole cell in "..." and double each " inside it.'
            ) from error
        row = Row(path, start + 1, dict(zip(header, cells, strict=False)))
        start += length
        if not header:
            header = _header(cells, row)
        elif any(cell.strip() for cell in cells[len(header) :]):
            raise row.error(
                f"{len(cells)} cells, but {len(header)} columns. "
                f'Put a cell that holds {separator!r} in "...".'
            )
        elif any(cell.strip() for cell in cells) and not _repeats(header, cells):
            yield row


def _header(cells: Sequence[str], row: Row) -> list[str]:
    names = [keyword(cell) for cell in cells]
    seen: set[str] = set()
    for name in filter(None, names):
        if name in seen:
            raise row.error(f"two columns are named {name!r}. Rename or delete one.")
        seen.add(name)
    return names


def _repeats(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether this is the header once more, as in files that were joined end to end."""
    return len(cells) == len(header) and all(
        keyword(cell.lstrip("\ufeff")) == name for cell, name in zip(cells, header, strict=True)
    )


def _json_sheet(text: str, path: Path, layouts: Sequence[Sequence[str]]) -> Sheet:
    if text.lstrip().startswith("["):
        records = enumerate(_json(text, path, 1), 1)
        rows = [_json_row(Row(path, number, record, "record")) for number, record in records]
    else:
        lines = ((n, line) for n, line in enumerate(io.StringIO(text), 1) if line.strip())
        rows = [_json_row(Row(path, n, _json(line.rstrip(), path, n))) for n, line in lines]
    preamble: Mapping[str, Any] = {}
    if (
        "format" in rows[0].values
        and not _layout_of(list(rows[0].values), layouts)
        and not rows[0].values.keys() & set(layouts[0])
    ):
        preamble = rows.pop(0).values
    layout = _layout_of(list(rows[0].values), layouts) if rows else layouts[0]
    if layout is None:
        raise rows[0].error(f"each object needs the keys {', '.join(layouts[0])}.")
    return Sheet(layout, rows, preamble)


def _json(text: str, path: Path, first_line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: not JSON ({error.msg}). {_JSON_FORMS}") from error


def _json_row(row: Row) -> Row:
    if not isinstance(row.values, dict):
        raise row.error(f"not an object. {_JSON_FORMS}")
    return replace(row, values={keyword(key): value for key, value in row.values.items()})
