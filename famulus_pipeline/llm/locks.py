"""Named locks between the processes of a project, which die with their process.

Each is one byte of a single file. A file for each, as ``filelock`` has it, would take two more
descriptors for every request in flight, and macOS grants a process 256.
"""

import errno
import fcntl
import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

#: Seconds between two tries for a lock that is taken.
POLL = 0.02


class Locks:
    """The locks in one file. The system keeps processes apart, and this object threads."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        self._held: dict[str, object] = {}

    def try_lock(self, name: str) -> bool:
        """Take a lock if it is free."""
        token = object()
        if self._held.setdefault(name, token) is not token:
            return False
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _byte(name))
        except OSError as error:
            del self._held[name]
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return False
        return True

    def unlock(self, name: str) -> None:
        """Give up a lock."""
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, _byte(name))
        del self._held[name]

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Wait for a lock, and hold it for the block."""
        while not self.try_lock(name):
            time.sleep(POLL)
        try:
            yield
        finally:
            self.unlock(name)


# Closing any descriptor of a file drops all of the process's locks on it, so each is opened once.
_open_files: dict[tuple[int, int], Locks] = {}
_opening = threading.Lock()


def locks_in(folder: Path) -> Locks:
    """The locks of the project whose state is kept in this folder."""
    path = folder / "requests.lock"
    with _opening:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            path.touch()
        found = path.stat()
        if (inode := (found.st_dev, found.st_ino)) not in _open_files:
            _open_files[inode] = Locks(path)
        return _open_files[inode]


def _byte(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
