"""How long work tells of its progress, without knowing who listens."""

import time
from collections.abc import Callable
from typing import Protocol


class Progress(Protocol):
    """Called often and from any thread; the listener decides how often to show it."""

    def __call__(self, task: str, done: int, total: int, detail: str = "") -> None: ...


def silent(task: str, done: int, total: int, detail: str = "") -> None:
    """The listener for callers that want no progress."""


def occasionally(write: Callable[[str], object], seconds: float = 5) -> Progress:
    """A listener for logs: a line with rate and time left every few seconds."""
    starts: dict[str, tuple[float, int]] = {}
    last = time.monotonic()

    def report(task: str, done: int, total: int, detail: str = "") -> None:
        nonlocal last
        now = time.monotonic()
        start, done_at_start = starts.setdefault(task, (now, done))
        if now - max(start, last) >= seconds and done_at_start < done < total:
            last = now
            rate = (done - done_at_start) / (now - start)
            left = (total - done) / rate
            write(f"{task}: {done}/{total}, {rate:.1f}/s, {left:.0f} s left. {detail}".strip())

    return report
