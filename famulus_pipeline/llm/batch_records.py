"""Which requests wait in which batch. A batch is on record before it leaves this machine."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from famulus_pipeline.llm.cache import PUT, AnswerCache, CacheEntry
from famulus_pipeline.llm.entries import Asked
from famulus_pipeline.llm.faults import Fault

#: The answer to a request that waits.
WAITING = Fault(
    "batch",
    "skip",
    "The provider is working on a batch, which takes up to a day. Call again or run refresh "
    "later: collecting the answers costs nothing more.",
)


class Batch(NamedTuple):
    """A batch that has not been collected."""

    id: str
    model: str
    server: str
    size: int = 0
    sent_at: float | None = None
    """When it began to leave; None if it never did."""
    provider_id: str | None = None
    """None until the provider's reply is on record, which a kill can prevent."""


class BatchRecords:
    """The batches of a project, in the database of its answer cache."""

    def __init__(self, cache: AnswerCache) -> None:
        self._database = cache.database

    def all(self) -> dict[str, Batch]:
        """The batches by id."""
        return {row[0]: Batch(*row) for row in self._database.read("SELECT * FROM batches")}

    def holding(self, keys: Iterable[str]) -> dict[str, str]:
        """For those of these requests that wait, the id of their batch."""
        return dict(self._database.read_among("SELECT key, batch FROM batched WHERE key IN", keys))

    def requests(self, batch: Batch) -> Mapping[Asked, int]:
        """The requests of a batch, each with the number of replies that it had before."""
        query = "SELECT key, purpose, question, parameters, asks FROM batched WHERE batch = ?"
        return {Asked(*row[:-1]): row[-1] for row in self._database.read(query, batch.id)}

    def reserve(self, batch: Batch, requests: Mapping[Asked, int]) -> None:
        """Record a new batch, with those of the requests that no other batch holds."""
        rows = [(asked.key, batch.id, *asked[1:], asks) for asked, asks in requests.items()]
        self._database.write_all(
            ("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", [batch]),
            ("INSERT INTO batched VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", sorted(rows)),
        )

    def update(self, batch: Batch, without: Iterable[str] = ()) -> None:
        """Record how far a batch has come, and take these requests out of it."""
        update = "UPDATE batches SET size = ?, sent_at = ?, provider_id = ? WHERE id = ?"
        self._database.write_all(
            (update, [(batch.size, batch.sent_at, batch.provider_id, batch.id)]),
            ("DELETE FROM batched WHERE key = ? AND batch = ?", [(k, batch.id) for k in without]),
        )

    def close(self, batch: Batch, entries: Iterable[CacheEntry] = ()) -> None:
        """Store a batch's replies and forget the batch, in one step."""
        self._database.write_all(
            (PUT, list(entries)),
            ("DELETE FROM batched WHERE batch = ?", [[batch.id]]),
            ("DELETE FROM batches WHERE id = ?", [[batch.id]]),
        )
