"""How many requests may be in flight: by the user's limit, and by what the server can take."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.storage.locks import POLL, Locks

#: Tries for one request, by the kind of fault. A timeout may have been paid for.
_TRIES = {"rate_limit": 9, "unreachable": 3, "timeout": 2}
_USUAL_TRIES = 5
_LONGEST_BACKOFF = 30


def backoff(fault: Fault, tries: int) -> float | None:
    """Seconds to wait after this many failed tries, or None to give up."""
    if fault.reaction != "retry" or tries >= _TRIES.get(fault.kind, _USUAL_TRIES):
        return None
    if fault.pause is not None:
        return fault.pause * random.uniform(1, 1.2)
    return min(2.0 ** (tries - 3), _LONGEST_BACKOFF) * random.uniform(0.75, 1.25)


class Slots:
    """The places in flight at one server, shared by all processes of the project."""

    def __init__(self, locks: Locks, server: str, count: int) -> None:
        self._locks = locks
        self._gate = f"gate {server}"
        self._names = [f"slot {number} {server}" for number in range(count)]
        self._queue = threading.Lock()

    @contextmanager
    def one(self, preferred: int, wanted: Callable[[], bool]) -> Iterator[bool]:
        """Hold a place for the block. Yields False if none came free while it was wanted."""
        order = self._names[preferred:] + self._names[:preferred]
        name = None
        # Whoever waits holds the gate, so a busy process cannot take back what it just freed.
        with self._queue:
            if self._first_free([self._gate], wanted):
                name = self._first_free(order, wanted)
                self._locks.unlock(self._gate)
        try:
            yield name is not None
        finally:
            if name:
                self._locks.unlock(name)

    def _first_free(self, names: list[str], wanted: Callable[[], bool]) -> str | None:
        while wanted():
            if name := next(filter(self._locks.try_lock, names), None):
                return name
            time.sleep(POLL)
        return None


class Throttle:
    """Halves the requests in flight when the server is strained, and lets them grow back."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._lowered_at = self._resume_at = 0.0
        self._change = threading.Condition()

    def enter(self, stopped: threading.Event) -> float:
        """Wait for a turn, and tell when it began."""
        with self._change:
            while not stopped.is_set():
                pause = self._resume_at - time.monotonic()
                if pause <= 0 and self._in_flight < int(self._limit):
                    break
                self._change.wait(min(pause, 0.2) if pause > 0 else 0.2)
            self._in_flight += 1
        return time.monotonic()

    def leave(self, began: float, fault: Fault | None) -> None:
        """End a turn."""
        with self._change:
            if fault is None:
                self._limit = min(self._most, self._limit + max(1 / self._limit, 0.05))
            elif fault.reaction == "retry" and fault.kind in ("rate_limit", "server", "timeout"):
                now = time.monotonic()
                # Requests that left before the last cut say nothing of the new limit.
                if began > self._lowered_at:
                    self._limit, self._lowered_at = max(1, self._limit / 2), now
                self._resume_at = max(self._resume_at, now + (fault.pause or 0))
            self._in_flight -= 1
            self._change.notify(2)
