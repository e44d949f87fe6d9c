"""Threads that put requests to one model, and cache each reply as it arrives."""

import resource
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import Any, TypeVar

import orjson

from famulus_pipeline.llm.allowance import Allowance
from famulus_pipeline.llm.batch_records import WAITING, BatchRecords
from famulus_pipeline.llm.cache import AnswerCache, CacheEntry
from famulus_pipeline.llm.connection import Connection
from famulus_pipeline.llm.dialects import Json, Prompt, Reply
from famulus_pipeline.llm.entries import Asked, answer_from, entry_after, is_settled, next_prompt
from famulus_pipeline.llm.faults import Adapted, Fault
from famulus_pipeline.llm.pacing import Slots, Throttle, backoff
from famulus_pipeline.llm.request import Answer, Request
from famulus_pipeline.llm.server import Server
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.llm.storage.locks import POLL
from famulus_pipeline.project.machines import machine_name

T = TypeVar("T")

#: Seconds for which a thread keeps its slot before it lets other processes have a turn.
_LEASE = 1.0
#: Faults that no single request causes. They are borne while any other request gets through.
_SHARED_FAULTS = ("unreachable", "rate_limit")


class Pool:
    """Requests on their way. ``answers`` lacks those that ``stop`` kept from being sent."""

    def __init__(
        self, server: Server, cache: AnswerCache, allowance: Allowance, workers: int
    ) -> None:
        self.answers: dict[str, Answer[Any]] = {}
        self.stop: Fault | None = None
        self.tokens = self.retries = 0
        self._server = server
        self._cache = cache
        self._allowance = allowance
        self._workers = workers
        self._locks = project_locks(cache.project)
        # In a cluster, each machine's localhost is a server of its own.
        apart = server.model.on_loopback and cache.project.settings.cluster
        machine = machine_name(cache.project) if apart else ""
        self._slots = Slots(self._locks, machine + server.model.server, workers)
        self._throttle = Throttle(workers)
        self._queue: deque[tuple[str, Request[Any]]] = deque()
        self._stopped = threading.Event()
        self._crash: BaseException | None = None
        self._replies = self._failures = 0

    def look(self) -> None:
        """Let the server be examined before any text goes to it. May raise ``Fault``."""
        with closing(self._server.connect()) as connection:
            self._retrying(lambda: self._server.look(connection), [])

    def run(self, requests: Mapping[str, Request[Any]], report: Callable[[], None]) -> None:
        """Work through the requests, calling ``report`` now and then from this thread."""
        self._queue.extend(requests.items())
        count = min(self._workers, len(requests))
        _allow_open_files(count + 256)
        # Daemons, so that Ctrl-C does not wait for the replies in flight.
        threads = [threading.Thread(target=self._work, args=[n], daemon=True) for n in range(count)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    report()
                    thread.join(0.1)
        finally:
            self._stopped.set()
        if self._crash:
            raise self._crash

    def _work(self, number: int) -> None:
        try:
            with closing(self._server.connect()) as connection:
                while self._has_work():
                    with self._slots.one(number, self._has_work) as held:
                        if held:
                            self._use_slot(connection)
        except BaseException as error:
            self._crash = self._crash or error
            self._stopped.set()

    def _has_work(self) -> bool:
        return bool(self._queue) and not self._stopped.is_set()

    def _use_slot(self, connection: Connection) -> None:
        until = time.monotonic() + _LEASE
        while not self._stopped.is_set() and time.monotonic() < until:
            try:
                # Requests that always fail head the next call's queue, and must not block it.
                key, request = self._queue.pop() if self._failures else self._queue.popleft()
            except IndexError:
                return
            if not self._locks.try_lock(key):
                # Another process is asking just this. Its answer will be in the cache.
                self._queue.append((key, request))
                time.sleep(POLL)
                return
            try:
                self._settle(connection, key, request)
            finally:
                self._locks.unlock(key)

    def _settle(self, connection: Connection, key: str, request: Request[Any]) -> None:
        """Ask until the reply is usable, the asks are spent, or a fault remains."""
        if self._server.model.has_batches and BatchRecords(self._cache).holding([key]):
            self.answers[key] = WAITING.answer(key)
            return
        entry = self._cache.get([key]).get(key)
        cached = True
        while not (
            entry and is_settled(answer := answer_from(request, entry, cached=cached), entry)
        ):
            met: list[Fault] = []
            try:
                entry, cached = self._ask(connection, key, request, entry, met), False
            except Fault as fault:
                self._fail(key, fault, retries=max(0, len(met) - 1))
                return
            if entry.purpose is not None:
                self._cache.put(entry)
        self.answers[key] = answer

    def _ask(
        self,
        connection: Connection,
        key: str,
        request: Request[Any],
        last: CacheEntry | None,
        met: list[Fault],
    ) -> CacheEntry:
        model = self._server.model
        prompt = next_prompt(model, request, last)
        reply, sent, latency = self._retrying(lambda: self._exchange(connection, prompt), met)
        self._replies += 1
        self._failures = 0
        self.tokens += (reply.tokens_in or 0) + (reply.tokens_out or 0)
        self.retries += bool(last)
        asked = Asked(key, request.purpose, request.user, orjson.dumps(sent).decode())
        return entry_after(last, model, asked, reply, latency, len(met))

    def _retrying(self, attempt: Callable[[], T], met: list[Fault]) -> T:
        """The result of the first try that succeeds. The faults on the way are added to ``met``."""
        tries, replies = 0, self._replies
        while True:
            try:
                return attempt()
            except Fault as fault:
                met.append(fault)
                if fault.kind in _SHARED_FAULTS and replies != self._replies:
                    tries, replies = min(tries, 1), self._replies
                tries += not isinstance(fault, Adapted)  # each adaptation happens once
                pause = backoff(fault, tries)
                if pause is None or self._stopped.wait(pause):
                    raise
                self.retries += 1

    def _exchange(self, connection: Connection, prompt: Prompt) -> tuple[Reply, Json, float]:
        began = self._throttle.enter(self._stopped)
        met = None
        try:
            if self._stopped.is_set():
                raise self.stop or Fault("interrupted", "stop", "The call was interrupted.")
            self._allowance.take(self._server.model)
            return *self._server.exchange(connection, prompt), time.monotonic() - began
        except Fault as fault:
            met = fault
            if fault.kind == "unreachable":
                self._allowance.give_back(self._server.model)
            raise
        finally:
            self._throttle.leave(began, met)

    def _fail(self, key: str, fault: Fault, retries: int) -> None:
        self.answers[key] = fault.answer(key, retries)
        self._failures += fault.kind != "too_long"
        # Every thread has failed, and then requests from the other end of the queue did too.
        hopeless = self._failures >= self._workers + 2
        if fault.reaction == "stop" or fault.kind in _SHARED_FAULTS or hopeless:
            self.stop = self.stop or fault
            self._stopped.set()


def _allow_open_files(count: int) -> None:
    """macOS starts a process with room for 256 files and sockets, but grants more on request."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (count, hard))
