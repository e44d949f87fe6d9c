"""Tables as users save them: CSV, TSV or JSON Lines, told apart by their content."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text

MAX_MEGABYTES = 200

# The earlier wins a tie, so that a table of one column keeps the commas in its text.
_SEPARATORS = "\t;,|"
_MAX_TITLE_LINES = 50
_FENCED = re.compile(r"\s*+```[\w-]*+[ \t]*+(\n.*\n)```\s*+", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Row:
    """One record and the line that it starts on. Its keys are spelt as by ``keyword``."""

    path: Path
    line: int
    values: Mapping[str, Any]
    """Strings, or in JSON Lines any JSON value."""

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
        return InputError(f"{self.path}, line {self.line}: {cause}")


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
    return parse_sheet(read_limited(path), path, [columns]).rows


def read_limited(path: Path) -> str:
    """The text of a user's file, if it is within the size limit.

    A Markdown code fence around it, as copied from a chat, is blanked, so lines keep their numbers.
    """
    if path.is_file() and path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"{path} is larger than {MAX_MEGABYTES} MB. Split it.")
    text = read_text(path)
    if fenced := _FENCED.fullmatch(text):
        return "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    return text


def parse_sheet(
    text: str, path: Path, layouts: Sequence[Sequence[str]], *, unnamed: Sequence[str] = ()
) -> Sheet:
    """The table in ``text``, which must have the columns of one of the layouts.

    With ``unnamed``, a table of exactly those columns needs no header.
    """
    # Not splitlines(): a sentence may hold a form feed or U+2028.
    lines = list(io.StringIO(text))
    if re.match(r"\s*(\{|\[\s*\{)", text):
        return _json_sheet(lines, path, layouts)
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            header = [keyword(name.strip().strip('"')) for name in line.split(separator)]
            if layout := _layout_of(header, layouts):
                return Sheet(layout, list(_rows(lines, number - 1, separator, path)))
    if unnamed and (separator := _separator_giving(len(unnamed), lines)):
        return Sheet(None, list(_rows(lines, 0, separator, path, unnamed)))
    raise InputError(f"{path} has no header row with the columns {', '.join(layouts[0])}. Add one.")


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
            cells, length = _record(lines, start, separator, len(header))
        except csv.Error as error:
            raise InputError(
                f"{path}, line {start + 1}: broken quotation marks or an overlong cell ({error}). "
                'Put the whole cell in "..." and double each " inside it.'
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


def _record(lines: Sequence[str], start: int, separator: str, width: int) -> tuple[list[str], int]:
    """The cells of the record at ``start``, and the number of lines that it takes."""
    plain = lines[start].rstrip("\n").split(separator)
    if '"' not in lines[start]:
        return plain, 1
    rest = (lines[index] for index in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
    # Spreadsheets quote their TSV; published sets do not, and a sentence may open with a quote.
    complete = separator == "\t" and len(plain) == width
    try:
        cells = next(reader)
    except csv.Error:
        if complete:
            return plain, 1
        raise
    taken = lines[start : start + reader.line_num]
    whole_rows = len(taken) > 1 and all(line.count("\t") + 1 == width for line in taken)
    return (plain, 1) if complete and (whole_rows or len(cells) != width) else (cells, len(taken))


def _json_sheet(lines: Sequence[str], path: Path, layouts: Sequence[Sequence[str]]) -> Sheet:
    rows = [_json_row(line, path, number) for number, line in enumerate(lines, 1) if line.strip()]
    preamble: Mapping[str, Any] = {}
    if "format" in rows[0].values and not rows[0].values.keys() & set(layouts[0]):
        preamble = rows.pop(0).values
    layout = _layout_of(list(rows[0].values), layouts) if rows else layouts[0]
    if layout is None:
        raise rows[0].error(f"each object needs the keys {', '.join(layouts[0])}.")
    return Sheet(layout, rows, preamble)


def _json_row(line: str, path: Path, number: int) -> Row:
    remedy = "JSON Lines has one whole object, in braces, on each line."
    try:
        content = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {number}: not JSON ({error.msg}). {remedy}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}, line {number}: not an object. {remedy}")
    return Row(path, number, {keyword(key): value for key, value in content.items()})
