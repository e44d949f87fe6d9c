"""Submitting requests as a batch, exactly once, and collecting its replies in any later call."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import orjson

from famulus_pipeline.llm.allowance import Allowance
from famulus_pipeline.llm.batch_apis import Results, batch_api
from famulus_pipeline.llm.batch_records import WAITING, Batch, BatchRecords
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.dialects import Json
from famulus_pipeline.llm.entries import Asked, answer_from, entry_after, is_settled, next_prompt
from famulus_pipeline.llm.faults import Fault, wrong_address
from famulus_pipeline.llm.request import Request
from famulus_pipeline.llm.server import Server
from famulus_pipeline.llm.storage.backend import project_locks

#: Well within both providers' limits, and quick enough to upload.
MOST_REQUESTS, MOST_BYTES = 10_000, 50_000_000
#: Seconds after which a batch that the provider does not list is known never to have arrived.
ARRIVAL = 600
#: Seconds for which the providers keep results.
RETENTION = 31 * 24 * 3600

#: A request as it is recorded, the replies that it has had, and its body.
_Line = tuple[Asked, int, Json]


class Batches:
    """The batches of one model. Close it after use."""

    def __init__(self, server: Server, cache: AnswerCache) -> None:
        self._server, self._model, self._cache = server, server.model, cache
        self._records = BatchRecords(cache)
        self._locks = project_locks(cache.project)
        self._connection = server.connect()
        self._api = batch_api(server, self._connection)

    def close(self) -> None:
        """Hang up."""
        self._connection.close()

    def submit(self, requests: Mapping[str, Request[Any]], allowance: Allowance) -> None:
        """Submit what the allowance admits and no other call is asking. May raise ``Fault``."""
        for lines in self._portions(requests):
            batch = Batch(os.urandom(8).hex(), self._model.name, self._model.server)
            with self._locks.holding(f"batch {batch.id}"):
                self._records.reserve(batch, {asked: asks for asked, asks, _ in lines})
                keys = self._ours(batch)
                keys = keys[: allowance.take_up_to(self._model, len(keys))]
                if not keys:
                    self._records.close(batch)
                    continue
                bodies = {asked.key: body for asked, _, body in lines}
                batch = batch._replace(size=len(keys))
                self._records.update(batch, without=bodies.keys() - keys)
                self._send(batch, {_id(batch, key): bodies[key] for key in keys}, allowance)

    def collect(self, batch_id: str) -> dict[str, Fault | float]:
        """Store a batch's replies, if it has ended.

        Gives for each request why it has no reply, or else its share of the batch's seconds.
        Requests of a batch that never arrived are left out, and free to be sent again.
        """
        with self._locks.holding(f"batch {batch_id}"):
            if not (batch := self._records.all().get(batch_id)):
                return {}
            try:
                with self._expected_shape():
                    ended = self._ended(batch)
            except Fault as fault:
                return {asked.key: fault for asked in self._records.requests(batch)}
            if ended is None:
                self._records.close(batch)
                return {}
            return self._store(batch, *ended)

    def _portions(self, requests: Mapping[str, Request[Any]]) -> Iterator[list[_Line]]:
        entries = self._cache.get(requests)
        lines: list[_Line] = []
        size = 0
        for key, request in requests.items():
            last = entries.get(key)
            if last and is_settled(answer_from(request, last, cached=True), last):
                continue
            draft = self._server.draft(next_prompt(self._model, request, last))
            draft.parameters.pop("service_tier", None)  # a batch is a tier of its own
            body = self._server.body(draft)
            asked = Asked(key, request.purpose, request.user, orjson.dumps(draft.recorded).decode())
            lines.append((asked, last.asks if last else 0, body))
            size += len(orjson.dumps(body))
            if len(lines) >= MOST_REQUESTS or size >= MOST_BYTES:
                yield lines
                lines, size = [], 0
        if lines:
            yield lines

    def _ours(self, batch: Batch) -> list[str]:
        """The reserved requests that nobody is asking or has answered since.

        A call that asks at once claims its request first and looks for a batch second. We do the
        reverse, so one of the two always sees the other.
        """
        reserved = {}
        for asked, asks in self._records.requests(batch).items():
            if self._locks.try_lock(asked.key):
                self._locks.unlock(asked.key)
                reserved[asked.key] = asks
        now = {key: entry.asks for key, entry in self._cache.get(reserved).items()}
        return [key for key, asks in reserved.items() if now.get(key, 0) == asks]

    def _send(self, batch: Batch, bodies: Mapping[str, Json], allowance: Allowance) -> None:
        may_have_arrived = False
        try:
            with self._expected_shape():
                prepared = self._api.prepare(batch, bodies)
                self._records.update(batch := batch._replace(sent_at=time.time()))
                may_have_arrived = True
                response = self._api.create(prepared)
                if response.status != 200:
                    may_have_arrived = response.status >= 500 or response.status == 408
                    raise self._server.fault(self._connection, response)
                self._records.update(batch._replace(provider_id=str(response.json()["id"])))
        except Fault as fault:
            if not may_have_arrived or fault.kind == "unreachable":
                self._records.close(batch)
                allowance.give_back(self._model, batch.size)
            raise Fault(fault.kind, "stop", f"Submitting a batch failed. {fault}") from None

    def _ended(self, batch: Batch) -> tuple[Results, Fault] | None:
        """The results; None if there will never be any; ``Fault`` if there are none yet."""
        if batch.sent_at is None:
            return None
        age = time.time() - batch.sent_at
        try:
            return self._look_for(batch, age)
        except Fault as fault:
            if fault.kind != "unknown_model":  # that is, 404
                raise
            if age > RETENTION:
                return None
            cause = f"{self._model.address} does not know the batch {batch.provider_id or ''}"
            remedy = f"Set {self._model.provider.key_variable} to the key that submitted it."
            raise Fault("batch", "skip", f"{cause.strip()}. {remedy}") from None

    def _look_for(self, batch: Batch, age: float) -> tuple[Results, Fault] | None:
        others = {each.provider_id for each in self._records.all().values()}
        ids = [batch.provider_id] if batch.provider_id else self._api.candidates(batch)
        running = False
        for provider_id in (id_ for id_ in ids if batch.provider_id or id_ not in others):
            ended = self._api.results(provider_id)
            if ended and all(id_.startswith(batch.id) for id_ in ended[0]):
                return ended
            running |= ended is None
        if running:
            raise Fault(WAITING.kind, "skip", str(WAITING))
        if age < ARRIVAL:
            cause = "A batch was cut off as it left, and may yet arrive."
            raise Fault("batch", "skip", f"{cause} Call again in {ARRIVAL // 60} minutes.")
        return None

    def _store(self, batch: Batch, results: Results, missing: Fault) -> dict[str, Fault | float]:
        requests = self._records.requests(batch)
        earlier = self._cache.get(asked.key for asked in requests)
        share = (time.time() - (batch.sent_at or 0)) / max(len(requests), 1)
        outcomes: dict[str, Fault | float] = {}
        entries = []
        for asked, asks in requests.items():
            last = earlier.get(asked.key)
            if (last.asks if last else 0) != asks:
                continue  # a copy of this cache has collected it already
            result = results.get(_id(batch, asked.key), missing)
            try:
                if isinstance(result, Fault):
                    raise result
                reply = replace(self._server.read(self._connection, result, {}), tier="batch")
            except Fault as fault:
                outcomes[asked.key] = fault.with_traceback(None)
            else:
                entries.append(entry_after(last, self._model, asked, reply))
                outcomes[asked.key] = share
        self._records.close(batch, entries)
        return outcomes

    @contextmanager
    def _expected_shape(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError):
            cause = f"{self._model.address} does not answer as a batch API does."
            raise wrong_address(self._model, cause) from None


def _id(batch: Batch, key: str) -> str:
    return f"{batch.id}-{key}"
