"""A ZIP file whose members are listed with their checksums, as ``shasum -a 256`` would."""

import hashlib
import re
import time
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.project.errors import FamulusError, InputError

CHECKSUMS = "SHA256SUMS"
MAX_MEMBERS, MAX_BYTES, MAX_LIST_BYTES = 100_000, 8 * 2**30, 32 * 2**20

#: A file's name, and its content whole or in pieces.
Member = tuple[str, bytes | Iterable[bytes]]

# No dot starts a part, so no name can lead out of the folder that it is unpacked in.
_LINE = re.compile(r"([0-9a-f]{64})  ((?:[\w-][\w.-]{0,200}/){0,4}[\w-][\w.-]{0,200})", re.ASCII)
_CHUNK = 2**20


def pack(path: Path, members: Iterable[Member]) -> None:
    """Write these files and the list of their checksums."""
    lines = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            hasher, member = hashlib.sha256(), zipfile.ZipInfo(name, time.localtime()[:6])
            # Parquet is compressed already.
            packed = name.endswith(".parquet")
            member.compress_type = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                for chunk in [content] if isinstance(content, bytes) else content:
                    hasher.update(chunk)
                    file.write(chunk)
            lines.append(f"{hasher.hexdigest()}  {name}\n")
        archive.writestr(CHECKSUMS, "".join(lines))


def json_lines(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """The content of a JSON Lines file."""
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def unpack(path: Path, folder: Path) -> set[str]:
    """Write the listed files into ``folder`` and return their names, if every checksum holds."""
    try:
        with zipfile.ZipFile(path) as archive:
            checksums = _checksums(archive, path)
            present = {member.filename for member in archive.infolist() if not member.is_dir()}
            faults = [f"{name!r} was added" for name in present - {CHECKSUMS, *checksums}]
            for name, checksum in checksums.items():
                if name not in present:
                    faults.append(f"{name} is missing")
                elif _extract(archive, name, folder / name) != checksum:
                    faults.append(f"{name} was changed")
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise InputError(f"{path} is no whole archive of `famulus-logic freeze`.") from error
    if faults:
        more = f", and {len(faults) - 3} more" if len(faults) > 3 else ""
        raise FamulusError(
            f"A checksum fails in {path}: {', '.join(sorted(faults)[:3])}{more}. "
            "Its figures cannot be trusted; get a new copy."
        )
    return set(checksums)


def _checksums(archive: zipfile.ZipFile, path: Path) -> dict[str, str]:
    members = archive.infolist()
    if (
        len(members) > MAX_MEMBERS
        or sum(member.file_size for member in members) > MAX_BYTES
        or archive.getinfo(CHECKSUMS).file_size > MAX_LIST_BYTES
    ):
        raise InputError(f"{path} holds over {MAX_MEMBERS:,} files or {MAX_BYTES >> 30} GiB.")
    checksums = {}
    for number, line in enumerate(archive.read(CHECKSUMS).decode("latin-1").splitlines(), 1):
        if not (match := _LINE.fullmatch(line)):
            raise FamulusError(f"A checksum fails in {path}: line {number} of their list is bad.")
        checksums[match[2]] = match[1]
    return checksums


def _extract(archive: zipfile.ZipFile, name: str, target: Path) -> str | None:
    """Copy a member's bytes, never its mode or a link, and return their checksum."""
    hasher = hashlib.sha256()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with archive.open(name) as source, target.open("wb") as copy:
            while chunk := source.read(_CHUNK):
                hasher.update(chunk)
                copy.write(chunk)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return None
    return hasher.hexdigest()
