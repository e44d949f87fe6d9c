"""An archive's root, which is a folder or a zip file. Nothing in it is written or unpacked."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from famulus_pipeline.corpus.file_names import SCANS, composed, ending_of, kind_of
from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.project.errors import FamulusError, InputError

if TYPE_CHECKING:
    from zipfile import ZipInfo

MAX_BYTES = 64 * 2**20
MAX_SCAN_BYTES = 512 * 2**20  # for PDFs and images
MAX_ZIP_FILES = 200_000
MAX_ZIP_BYTES = 16 * 2**30
MAX_ZIP_RATIO = 200
_LONGEST_ZIP_PATH = 32  # folders

#: A path from the root with forward slashes, a size and an mtime in nanoseconds.
File = tuple[str, int, int]


class Root:
    """A folder. Paths lead from it, and the empty path is the folder itself."""

    def __init__(self, path: Path) -> None:
        self.name = composed(path.resolve().name)
        self._path = str(path)

    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        """The name of each entry, and whether it is a folder."""
        try:
            with os.scandir(f"{self._path}/{folder}") as entries:
                for entry in entries:
                    # A link to a folder above would give its pages again and again.
                    if not (entry.is_symlink() and _leads_up(Path(entry))):
                        yield entry.name, entry.is_dir()
        except OSError as error:
            place = Path(self._path, folder)
            raise FamulusError(f"Cannot list {place}: {error.strerror}.") from error

    def file(self, path: str) -> File | None:
        """The file at this path, if there is one."""
        try:
            status = os.stat(f"{self._path}/{path}")  # noqa: PTH116
        except (OSError, ValueError):
            return None
        return path, status.st_size, status.st_mtime_ns

    def read(self, path: str, start: int | None = None) -> bytes:
        """The content of a file within the limit, or so many bytes from the ``start`` of any."""
        limit = MAX_SCAN_BYTES if ending_of(path) in ("pdf", *SCANS) else MAX_BYTES
        try:
            file, size = self._open(path)
            with file:
                if start is None and size > limit:
                    raise UnreadablePageError(f"larger than {limit >> 20} MB; split the file")
                return self._content(file, start, size)
        except OSError as error:
            raise UnreadablePageError(f"cannot be read ({error.strerror or error})") from error

    def _open(self, path: str) -> tuple[IO[bytes], int]:
        file = open(f"{self._path}/{path}", "rb", buffering=0)  # noqa: PTH123, SIM115
        return file, os.fstat(file.fileno()).st_size

    def _content(self, file: IO[bytes], start: int | None, size: int) -> bytes:
        return file.read(start or -1)


class ZipRoot(Root):
    """A zip file, as Transkribus and eScriptorium export one."""

    def __init__(self, path: Path) -> None:
        import zipfile

        self.name = composed(path.stem)
        try:
            self._zip = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{path} is damaged, or no zip file. Export it again.") from error
        except OSError as error:
            raise FamulusError(f"Cannot read {path}: {error.strerror}.") from error
        members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        _check_limits(path, members)
        self._members = {_path_of(member): member for member in members}
        self._folders: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for name in self._members:
            parts = name.split("/", _LONGEST_ZIP_PATH)
            for depth, part in enumerate(parts):
                self._folders["/".join(parts[:depth])][part] = depth < len(parts) - 1

    def entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        """The name of each entry, and whether it is a folder."""
        return iter(self._folders.get(folder, {}).items())

    def file(self, path: str) -> File | None:
        """The file at this path, if there is one."""
        if (member := self._members.get(path)) is None:
            return None
        seconds = 0
        with suppress(ValueError):
            seconds = int(datetime(*member.date_time, tzinfo=UTC).timestamp())
        # A zip keeps whole seconds. The checksum fills the rest, so that any change shows.
        return path, member.file_size, seconds * 10**9 + member.CRC % 10**9

    def _open(self, path: str) -> tuple[IO[bytes], int]:
        import zipfile

        if (member := self._members.get(path)) is None:
            raise UnreadablePageError("cannot be read (the zip does not hold it)")
        # With other methods, Python unpacks without a bound, whatever size the zip states.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadablePageError("packed by an unusual method; unpack the zip")
        try:
            return self._zip.open(member), member.file_size
        except (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError) as error:
            raise UnreadablePageError("damaged in the zip; export it again") from error

    def _content(self, file: IO[bytes], start: int | None, size: int) -> bytes:
        import zipfile
        import zlib

        try:
            return file.read(start or size)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UnreadablePageError("damaged in the zip; export it again") from error


def is_root(path: Path) -> bool:
    """Whether there is a folder or a zip file at this path."""
    return path.is_dir() or _is_zip(path)


def root_at(path: Path) -> Root:
    """The zip file or folder at this path. If there is neither, none of its files can be read."""
    if _is_zip(path):
        status = path.stat()
        return _zip_root(path, status.st_size, status.st_mtime_ns)
    return Root(path)


def within(folder: str, name: str) -> str:
    """The path of an entry of this folder."""
    return f"{folder}/{name}" if folder else name


def _leads_up(link: Path) -> bool:
    return link.is_dir() and link.parent.resolve().is_relative_to(link.resolve())


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


@lru_cache(maxsize=4)
def _zip_root(path: Path, size: int, mtime: int) -> ZipRoot:
    return ZipRoot(path)


def _path_of(member: "ZipInfo") -> str:
    name = member.filename
    # macOS writes names in UTF-8 without the flag that says so.
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return "/".join(part for part in name.replace("\\", "/").split("/") if part.strip("."))


def _check_limits(path: Path, members: list["ZipInfo"]) -> None:
    pages = [member for member in members if kind_of(member.filename)]
    size = sum(member.file_size for member in pages)
    if len(members) > MAX_ZIP_FILES:
        excess = f"holds more than {MAX_ZIP_FILES:,} files"
    elif size > MAX_ZIP_BYTES:
        excess = f"holds more than {MAX_ZIP_BYTES >> 30} GB of pages"
    elif size > max(MAX_BYTES, MAX_ZIP_RATIO * path.stat().st_size):
        excess = f"would unpack to more than {MAX_ZIP_RATIO} times its size"
    elif any(member.flag_bits & 1 for member in pages):
        excess = "needs a password"
    else:
        return
    raise InputError(f"{path} {excess}. If you trust it, unpack it and give the folder.")
