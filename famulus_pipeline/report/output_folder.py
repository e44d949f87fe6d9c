"""Folders in which our files lie beside the user's. Only what we wrote is ever deleted.

A list in the folder has the checksum of each file that we wrote. A file that no longer fits its
checksum has been edited, and is the user's from then on.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import orjson

from famulus_pipeline.project.files import replacing, write_text
from famulus_pipeline.project.folder import Project

REPORT_FILE = "report.html"
RESULTS_FILE = "famulus-results.md"

_LIST = ".famulus-files"
# No part of a name starts with a dot, so none leads out of the folder.
_LINE = re.compile(r"^([0-9a-f]{64})  ((?:[\w-]+/)?[\w-][\w.-]*)$", re.MULTILINE)
#: A checksum and a file's name.
_Written = set[tuple[str, str]]


@dataclass(frozen=True)
class OutputFolder:
    """One such folder."""

    path: Path
    unlisted: Callable[[], Mapping[str, bytes]]
    """What release 0.1.0, which kept no list, wrote here."""

    def own_files(self) -> list[Path]:
        """The files that are still as we wrote them."""
        written = self._written()
        names = sorted({name for _, name in written if (self.path / name).is_file()})
        return [self.path / name for name in names if self._entry(name) in written]

    def replace(self, texts: Mapping[str, str]) -> list[Path]:
        """Write these files by name, delete our others, and return the paths of the new.

        A user's file that is in the way is renamed, as ``ranking.tex`` to ``ranking.edited.tex``.
        """
        before, own = self._written(), set(self.own_files())
        # Without any record of what we wrote, the files that have our names are taken for ours.
        recorded = bool(before) or (self.path / _LIST).exists()
        contents = {name: text.encode() for name, text in texts.items()}
        # Both versions count as ours meanwhile, so that a kill leaves none to pass for the user's.
        self._list(before | _entries(contents))
        for name, content in contents.items():
            if (path := self.path / name).exists():
                if path.read_bytes() == content:
                    continue
                if recorded and path not in own:
                    _set_aside(path)
            with replacing(path) as aside:
                aside.write_bytes(content)
        paths = [self.path / name for name in contents]
        for path in own.difference(paths):
            path.unlink()
            with suppress(OSError):  # The folder has other files.
                path.parent.rmdir()
        self._list(_entries(contents))
        return paths

    def _entry(self, name: str) -> tuple[str, str]:
        return _entries({name: (self.path / name).read_bytes()}).pop()

    def _written(self) -> _Written:
        if (path := self.path / _LIST).exists():
            return set(_LINE.findall(path.read_text(encoding="utf-8")))
        return set(_LINE.findall(_lines(_entries(self.unlisted()))))

    def _list(self, written: _Written) -> None:
        write_text(self.path / _LIST, _lines(written))


def exports_folder(project: Project) -> OutputFolder:
    """``runs/exports/``. Change it before the report, which tells what 0.1.0 wrote there."""
    folder, report = project.runs / "exports", project.runs / REPORT_FILE

    def in_the_report() -> dict[str, bytes]:
        page = report.read_text(encoding="utf-8") if report.exists() else ""
        figures = re.findall(r'(<svg.*</svg>).*\s*<button data-save="(.*?)"', page)
        texts = {name: svg for svg, name in figures}
        for data in re.findall(r'id="data">(.*)</script>', page):
            texts |= orjson.loads(data)["files"]
        return {name: text.encode() for name, text in texts.items()}

    return OutputFolder(folder, in_the_report)


def docs_folder(project: Project) -> OutputFolder:
    """``docs/tables/``."""
    folder = project.home / "docs" / "tables"

    def in_the_results() -> dict[str, bytes]:
        if not (results := folder / RESULTS_FILE).exists():
            return {}
        names = re.findall(r"\(tables/(famulus-figure-[\w-]+\.svg)\)", results.read_text("utf-8"))
        names += [f"famulus-{name}.md" for name in ("relations", "examples", "near-misses")]
        paths = [results, *(folder / name for name in names)]
        return {path.name: path.read_bytes() for path in paths if path.exists()}

    return OutputFolder(folder, in_the_results)


def _entries(contents: Mapping[str, bytes]) -> _Written:
    return {(hashlib.sha256(content).hexdigest(), name) for name, content in contents.items()}


def _lines(written: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{checksum}  {name}\n" for checksum, name in sorted(written))


def _set_aside(path: Path) -> None:
    free = (path.with_stem(f"{path.stem}.edited{f'-{n}' * (n > 1)}") for n in count(1))
    path.rename(next(name for name in free if not name.exists()))
