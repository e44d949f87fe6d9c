"""The text of a user's table, whether it was saved as text or as a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from famulus_pipeline.project.errors import InputError

MAX_MEGABYTES = 200
MAX_CELLS = 10_000_000

#: What Excel writes, from the strictest: nearly any bytes are valid Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# What UTF-8 or a Mac's umlauts and accents look like when they are read as Windows-1252.
_GARBLED = re.compile("Ã[Ÿ„–œ\xa0-\xbf]|â€|Å¿|[a-z][ŠŽˆ]|[A-Za-z]Ÿ[a-z]|[A-Z]Š[a-z]|[a-z]§[a-z]")
_FENCED = re.compile(r"\s*+```[\w-]*+[ \t]*+(\n.*\n)```\s*+", re.DOTALL)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def table_texts(path: Path) -> dict[str, str]:
    """Each visible sheet of a workbook as tab-separated text, by name; or a text file's text.

    A Markdown code fence around it, as copied from a chat, is blanked, so lines keep their numbers.
    """
    try:
        _check_size(path, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if content.startswith((_ZIP, _OLD_EXCEL)):
        return _sheets(content, path)
    if (text := decoded_text(content)) is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252 throughout. "
            "Save it as UTF-8, or as an .xlsx workbook."
        )
    if fenced := _FENCED.fullmatch(text):
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    return {"": text}


def _check_size(path: Path, size: int, when: str = "") -> None:
    if size > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"{path} is larger than {MAX_MEGABYTES} MB{when}. Split it.")


def decoded_text(content: bytes) -> str | None:
    """With plain line ends; None unless it is UTF-8, UTF-16 or Windows-1252 throughout."""
    from charset_normalizer import from_bytes

    # Old spelling looks like a mess to the detector, so only its decoding is used.
    valid = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    match = next((m for name in _ENCODINGS for m in valid if name in m.could_be_from_charset), None)
    text = "" if match is None else str(match)
    if match is None or "\0" in text or (match.encoding == "cp1252" and _GARBLED.search(text)):
        return None
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()


def _sheets(content: bytes, path: Path) -> dict[str, str]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            _check_size(path, sum(part.file_size for part in parts), " when unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        if sum((s.total_height + 1) * (s.total_width + 1) for s in sheets) > MAX_CELLS:
            raise InputError(f"{path} spans more than {MAX_CELLS:,} cells. Delete unused ones.")
        return {sheet.name: _as_text(sheet.to_python(skip_empty_area=False)) for sheet in sheets}
    except (CalamineError, zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it as .xlsx, without a password."
        ) from error


def _as_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, r) for r in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    """On one line, so that a line's number is the row's. Excel keeps 2 as 2.0."""
    whole = isinstance(value, float) and value.is_integer()
    return re.sub(r"[\t\r\n]+", " ", f"{value:.0f}" if whole else str(value))
