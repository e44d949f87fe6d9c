"""Files that are whole or absent, and JSON that carries its format number."""

import os
import platform
import re
import time
import unicodedata
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.hashing import short_id

#: The version of every stored format; see docs/formats.md.
FORMAT = 1

_HOST = short_id(platform.node())[:8]
_DAY = 24 * 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path beside ``path``, and rename it over ``path`` once the block has filled it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{os.getpid()}-{_HOST}-{uuid.uuid4().hex}.partial")
    try:
        yield aside
        with aside.open("rb") as file:
            os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
        aside.with_name(f"{aside.name}.wal").unlink(missing_ok=True)  # of a database that failed


def sweep_partial_files(*folders: Path) -> None:
    """Delete what killed processes were writing under these folders."""
    for path in (path for folder in folders for path in folder.rglob(".[0-9]*-*.partial*")):
        with suppress(FileNotFoundError):  # Its process has just finished it.
            if _is_abandoned(path):
                path.unlink()


def _is_abandoned(path: Path) -> bool:
    process, *host, _ = path.name[1:].partition(".")[0].split("-")
    if host not in ([], [_HOST]):  # A process id says nothing about another machine.
        return time.time() - path.stat().st_mtime > _DAY
    try:
        os.kill(int(process), 0)
    except ProcessLookupError:
        return True
    except PermissionError:  # It lives, under another user.
        pass
    return False


def write_text(path: Path, text: str) -> None:
    """Replace a file by this text."""
    with replacing(path) as aside:
        aside.write_text(text, encoding="utf-8")


def read_text(path: Path) -> str:
    """The text of a file that a user wrote or saved."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def json_bytes(content: Mapping[str, Any]) -> bytes:
    """An object as it is stored, with the format number first."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps({"format": FORMAT, **content}, option=options)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Replace a file by this object."""
    with replacing(path) as aside:
        aside.write_bytes(json_bytes(content))


def read_json(path: Path) -> dict[str, Any]:
    """The object in a JSON file, without its format number."""
    try:
        content = orjson.loads(read_text(path))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg}).") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold one JSON object, in braces.")
    if (found := content.pop("format", FORMAT)) != FORMAT:
        raise InputError(f"{path} has format {found!r}, not {FORMAT}. Upgrade famulus-logic.")
    return content


def file_name(key: str) -> str:
    """A name for ``key`` that stays distinct where case and composed letters are not."""
    key = unicodedata.normalize("NFC", key)
    plain = re.sub(r"[^a-z0-9_-]+", "-", key.lower())[:80]
    return plain if plain == key else f"{plain.strip('-')}-{short_id(key)[:8]}"
