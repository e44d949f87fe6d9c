"""JSON Lines files that are appended to, and that survive kills, full disks and git merges."""

import codecs
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic_core import from_json

from famulus_pipeline.project.errors import InputError

_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The whole lines that are not empty. As bytes, since a kill can cut inside a character."""
    content = path.read_bytes()
    for number, line in enumerate(content.removesuffix(_torn_end(content)).splitlines(), 1):
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if line.startswith(_CONFLICT_MARKERS):
            raise InputError(
                f"{path}, line {number}: a git merge has left conflict markers. Delete the lines "
                "that begin with <<<<<<<, |||||||, ======= or >>>>>>>, and keep all others."
            )
        if line:
            yield number, line


def append_lines(path: Path, lines: Sequence[bytes], *, torn_to: Path) -> None:
    """Add all of the lines or none. Half a line that a kill has left is moved to ``torn_to``."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        file.seek(0)
        content = file.readall()
        if torn := _torn_end(content):
            with torn_to.open("ab") as aside:
                aside.write(torn + b"\n")
            content = content.removesuffix(torn)
            file.truncate(len(content))
        # An editor may have saved the file without its last line break.
        rest = b"\n" if content and not content.endswith(b"\n") else b""
        rest += b"".join(line + b"\n" for line in lines)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(len(content))
            raise


def merge_by_union(path: Path) -> None:
    """Have git keep the lines of both sides in a merge, unless it has a rule for this file."""
    rules = path.with_name(".gitattributes")
    present = rules.read_bytes() if rules.exists() else b""
    if path.exists() and path.name.encode() not in present:
        with rules.open("ab") as file:
            file.write(b"\n" * bool(present) + f"/{path.name} merge=union\n".encode())


def _torn_end(content: bytes) -> bytes:
    """The start of a line whose writer was killed. Nobody was told that it had been saved."""
    end = content[max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 :]
    try:
        from_json(end)
    except ValueError as error:
        # Any other fault was made by hand, and the reader must name it.
        return end if str(error).startswith("EOF") else b""
    return b""
