"""Telling live runs from killed ones: a process holds an OS lock, which dies with it."""

from pathlib import Path

from filelock import FileLock, Timeout


class RunLocks:
    """A lock file for each run that some process answers for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, FileLock] = {}

    def hold(self, run_id: str) -> None:
        """Show from now on that this run's process lives."""
        if run_id not in self._held:
            self._held[run_id] = FileLock(self._folder / run_id, thread_local=False)
            self._held[run_id].acquire()

    def release(self, run_id: str) -> None:
        """Give the run up, if this process has it."""
        if lock := self._held.pop(run_id, None):
            (self._folder / run_id).unlink(missing_ok=True)
            lock.release()

    def release_all(self) -> None:
        """Give up the runs whose end could not be written."""
        for run_id in list(self._held):
            self.release(run_id)

    def take_over(self, run_id: str) -> bool:
        """Hold the run, unless a live process does."""
        lock = FileLock(self._folder / run_id, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._held[run_id] = lock
        return True
