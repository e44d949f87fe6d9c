"""The answer cache: every reply that was paid for, committed as it arrives."""

import threading
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple, Self

import orjson

from famulus_pipeline.llm.storage.backend import open_database
from famulus_pipeline.llm.storage.database import Database, marks
from famulus_pipeline.project.folder import Project

_TABLES = ("answers", "results")


class CacheEntry(NamedTuple):
    """The last reply to a request, with the tokens and time of all replies to it."""

    key: str
    purpose: str | None
    server: str
    asked_model: str
    question: str
    """The user message."""
    text: str
    finish: str
    model: str | None
    """The model that answered."""
    parameters: str
    """As sent, in JSON."""
    tokens_in: int | None
    tokens_out: int | None
    latency: float | None
    """None for a reply that came in a batch."""
    asks: int
    """How many replies there were."""
    retries: int
    answered_at: str
    billed: str | None
    """The tokens by their price, in JSON. Release 0.1.0 did not record this."""


#: Stores a ``CacheEntry``.
PUT = (
    f"INSERT INTO answers VALUES ({marks(CacheEntry._fields)}) ON CONFLICT (key) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in CacheEntry._fields[1:])
)


class AnswerCache:
    """A project's cache, for any number of threads, processes and machines."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._database: Database | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def database(self) -> Database:
        """SQLite, or Postgres under ``[cluster]``."""
        with self._opening:
            self._database = self._database or open_database(self.project)
            return self._database

    def close(self) -> None:
        """Let go of the database. The next use opens it again."""
        if self._database:
            self._database.close()

    def get(self, keys: Iterable[str]) -> dict[str, CacheEntry]:
        """The entries that there are for these keys."""
        rows = self.database.read_among("SELECT * FROM answers WHERE key IN", keys)
        return {row[0]: CacheEntry(*row) for row in rows}

    def put(self, entry: CacheEntry) -> None:
        """Keep a reply. Once this returns, killing the process cannot lose it."""
        self.database.write(PUT, *entry)

    def get_results(self, purpose: str, keys: Iterable[str]) -> dict[str, str]:
        """The results that there are for these keys."""
        query = "SELECT key, text FROM results WHERE purpose = ? AND key IN"
        return dict(self.database.read_among(query, keys, purpose))

    def put_results(self, purpose: str, texts: Mapping[str, str]) -> None:
        """Keep short texts that a caller has derived from answers, under keys of its own."""
        upsert = (
            "INSERT INTO results VALUES (?, ?, ?)"
            " ON CONFLICT (purpose, key) DO UPDATE SET text = excluded.text"
        )
        rows = [(purpose, *item) for item in texts.items()]
        self.database.write_all((upsert, rows), durable=False)

    def count(self, purpose: str) -> int:
        """How many answers and results are kept for this purpose."""
        queries = (f"SELECT count(*) FROM {table} WHERE purpose = ?" for table in _TABLES)
        return sum(count for query in queries for (count,) in self.database.read(query, purpose))

    def clear(self, purpose: str) -> int:
        """Forget the answers and results of one purpose, and tell how many there were."""
        if count := self.count(purpose):
            deletions = (f"DELETE FROM {table} WHERE purpose = ?" for table in _TABLES)
            self.database.write_all(*((each, [[purpose]]) for each in deletions))
        return count

    def export(self, keys: Iterable[str]) -> list[dict[str, Any]]:
        """These answers as JSON objects, in the order of their keys. Unknown keys are left out."""
        return [
            entry._asdict()
            | {"parameters": orjson.loads(entry.parameters)}
            | {"billed": entry.billed and orjson.loads(entry.billed)}
            for _, entry in sorted(self.get(keys).items())
        ]

    def typical_tokens_out(self, asked_model: str, purpose: str | None) -> float | None:
        """The mean length of this model's latest answers, thinking included."""
        rows = self.database.read(
            "SELECT avg(tokens_out) FROM (SELECT tokens_out FROM answers WHERE asked_model = ?"
            " AND purpose = ? ORDER BY answered_at DESC LIMIT 200) AS latest",
            asked_model,
            purpose,
        )
        return float(rows[0][0]) if rows and rows[0][0] else None

    def first_release_parameters(self, asked_model: str) -> list[dict[str, Any]]:
        """Each set of parameters with which release 0.1.0 asked this model."""
        query = "SELECT DISTINCT parameters FROM answers WHERE asked_model = ? AND billed IS NULL"
        return [orjson.loads(text) for (text,) in sorted(self.database.read(query, asked_model))]

    def spend(self, limit: int, account: str | None = None) -> bool:
        """Count one request on an account, by default today's budget, unless it is at its limit."""
        upsert = (
            "INSERT INTO budget VALUES (?, 1) ON CONFLICT (day)"
            " DO UPDATE SET requests = budget.requests + 1 WHERE budget.requests < ?"
        )
        return limit > 0 and self.database.write(upsert, account or _today(), limit) > 0

    def refund(self, count: int, account: str | None = None) -> None:
        """Take back requests that reached no model."""
        update = "UPDATE budget SET requests = requests - ? WHERE day = ? AND requests >= ?"
        self.database.write(update, count, account or _today(), count)

    def spent_today(self) -> int:
        """The requests counted against today's budget."""
        return self.spent(_today())

    def spent(self, account: str) -> int:
        """The requests counted on an account."""
        rows = self.database.read("SELECT requests FROM budget WHERE day = ?", account)
        return rows[0][0] if rows else 0

    def close_account(self, account: str) -> None:
        """Forget its count."""
        self.database.write("DELETE FROM budget WHERE day = ?", account)

    def check_writable(self) -> None:
        """Fail now, rather than with a paid reply in hand."""
        self.database.write(
            "INSERT INTO budget VALUES (?, 0)"
            " ON CONFLICT (day) DO UPDATE SET requests = budget.requests",
            _today(),
        )


def _today() -> str:
    return str(date.today())
