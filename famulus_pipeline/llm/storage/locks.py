"""Named locks between the processes of a project, which die with their process."""

import errno
import fcntl
import hashlib
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

#: Seconds between two tries for a lock that is taken.
POLL = 0.02


class Locks(ABC):
    """The system or the database keeps processes apart, and this object threads."""

    def __init__(self) -> None:
        self._held: dict[str, object] = {}

    def try_lock(self, name: str) -> bool:
        """Take a lock if it is free."""
        token, taken = object(), False
        if self._held.setdefault(name, token) is token:
            try:
                taken = self._take(_number(name))
            finally:
                if not taken:
                    del self._held[name]
        return taken

    def unlock(self, name: str) -> None:
        """Give up a lock."""
        try:
            self._release(_number(name))
        finally:
            del self._held[name]

    @contextmanager
    def holding(self, name: str, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Hold a lock for the block. If it is taken, call ``waiting`` once and wait for it."""
        if not self.try_lock(name):
            waiting()
            while not self.try_lock(name):
                time.sleep(POLL)
        try:
            yield
        finally:
            self.unlock(name)

    @abstractmethod
    def _take(self, number: int) -> bool: ...

    @abstractmethod
    def _release(self, number: int) -> None: ...


class FileLocks(Locks):
    """Each lock is one byte of a single file.

    A file for each, as ``filelock`` has it, would take two more descriptors for every request in
    flight, and macOS grants a process 256.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)

    def _take(self, number: int) -> bool:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, number)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return False
        return True

    def _release(self, number: int) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, number)


# Closing any descriptor of a file drops all of the process's locks on it, so each is opened once.
_open_files: dict[tuple[int, int], Locks] = {}
_opening = threading.Lock()


def locks_in(folder: Path) -> Locks:
    """The locks of the project whose state is kept in this folder, on this machine."""
    path = folder / "requests.lock"
    with _opening:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            path.touch()
        found = path.stat()
        if (inode := (found.st_dev, found.st_ino)) not in _open_files:
            _open_files[inode] = FileLocks(path)
        return _open_files[inode]


def _number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
