"""The answer cache: every reply that was paid for, in SQLite, committed as it arrives."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any, NamedTuple, Self

import orjson

from famulus_pipeline.llm.locks import locks_in
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import FORMAT
from famulus_pipeline.project.folder import Project

_TABLES = ("answers", "results")
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS answers (
    key TEXT PRIMARY KEY, purpose TEXT, server TEXT, asked_model TEXT, question TEXT,
    text TEXT, finish TEXT, model TEXT, parameters TEXT, tokens_in INTEGER, tokens_out INTEGER,
    latency REAL, asks INTEGER, retries INTEGER, answered_at TEXT
);
CREATE TABLE IF NOT EXISTS results (purpose TEXT, key TEXT, text TEXT, PRIMARY KEY (purpose, key));
CREATE TABLE IF NOT EXISTS budget (day TEXT PRIMARY KEY, requests INTEGER);
PRAGMA user_version = {FORMAT};
"""


class Entry(NamedTuple):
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
    latency: float
    asks: int
    """How many replies there were."""
    retries: int
    answered_at: str


class AnswerCache:
    """A project's cache, for any number of threads and processes. Reading creates no file."""

    def __init__(self, project: Project) -> None:
        self.path = project.state / "answers.sqlite"
        self._database: sqlite3.Connection | None = None
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file. The next use opens it again."""
        with self._turn:
            if self._database:
                self._database.close()
                self._database = None

    def get(self, keys: Iterable[str]) -> dict[str, Entry]:
        """The entries that there are for these keys."""
        query = "SELECT * FROM answers WHERE key IN (SELECT value FROM json_each(?))"
        return {row[0]: Entry(*row) for row in self._read(query, orjson.dumps(list(keys)).decode())}

    def put(self, entry: Entry) -> None:
        """Keep a reply. Once this returns, killing the process cannot lose it."""
        self._write(f"REPLACE INTO answers VALUES ({','.join('?' * len(entry))})", entry)

    def get_results(self, purpose: str, keys: Iterable[str]) -> dict[str, str]:
        """The results that there are for these keys."""
        query = (
            "SELECT key, text FROM results"
            " WHERE purpose = ? AND key IN (SELECT value FROM json_each(?))"
        )
        return dict(self._read(query, purpose, orjson.dumps(list(keys)).decode()))

    def put_results(self, purpose: str, texts: Mapping[str, str]) -> None:
        """Keep short texts that a caller has derived from answers, under keys of its own."""
        statement = "REPLACE INTO results SELECT ?, key, value FROM json_each(?)"
        self._write(statement, [purpose, orjson.dumps(dict(texts)).decode()])

    def count(self, purpose: str) -> int:
        """How many answers and results are kept for this purpose."""
        queries = (f"SELECT count(*) FROM {table} WHERE purpose = ?" for table in _TABLES)
        return sum(count for query in queries for (count,) in self._read(query, purpose))

    def clear(self, purpose: str) -> int:
        """Forget the answers and results of one purpose, and tell how many there were."""
        if not self.path.exists():
            return 0
        return sum(self._write(f"DELETE FROM {t} WHERE purpose = ?", [purpose]) for t in _TABLES)

    def export(self, keys: Iterable[str]) -> list[dict[str, Any]]:
        """These answers as JSON objects, in the order of their keys. Unknown keys are left out."""
        return [
            entry._asdict() | {"parameters": orjson.loads(entry.parameters)}
            for _, entry in sorted(self.get(keys).items())
        ]

    def typical_tokens_out(self, asked_model: str, purpose: str | None) -> float | None:
        """The mean length of this model's latest answers, thinking included."""
        rows = self._read(
            "SELECT avg(tokens_out) FROM (SELECT tokens_out FROM answers"
            " WHERE asked_model = ? AND purpose = ? ORDER BY rowid DESC LIMIT 200)",
            asked_model,
            purpose,
        )
        return rows[0][0] if rows else None

    def spend(self, daily_budget: int) -> bool:
        """Count one request against today's budget, unless that is used up."""
        upsert = (
            "INSERT INTO budget VALUES (?, 1)"
            " ON CONFLICT (day) DO UPDATE SET requests = requests + 1 WHERE requests < ?"
        )
        return daily_budget > 0 and self._write(upsert, [str(date.today()), daily_budget]) > 0

    def refund(self) -> None:
        """Take back a request that never left this machine."""
        update = "UPDATE budget SET requests = requests - 1 WHERE day = ? AND requests > 0"
        self._write(update, [str(date.today())])

    def spent_today(self) -> int:
        """The requests counted against today's budget."""
        rows = self._read("SELECT requests FROM budget WHERE day = ?", str(date.today()))
        return rows[0][0] if rows else 0

    def check_writable(self) -> None:
        """Fail now, rather than with a paid reply in hand."""
        self._write(f"PRAGMA user_version = {FORMAT}", [])

    def _read(self, query: str, *values: object) -> list[Any]:
        if not self._database and not self.path.exists():
            return []
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    def _write(self, statement: str, values: Sequence[object]) -> int:
        with self._opened() as database:
            return database.execute(statement, values).rowcount

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._turn:
            try:
                self._database = self._database or self._connect()
                yield self._database
            except (sqlite3.Error, OSError) as error:
                raise FamulusError(
                    f"Cannot use the answer cache {self.path}: {error}. Check the disk's space "
                    "and permissions; if the file is damaged, restore it or move it away."
                ) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(
            self.path, timeout=60, isolation_level=None, check_same_thread=False
        )
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found == 0:
            # The switch to WAL does not wait for other processes as statements do.
            with locks_in(self.path.parent).holding("cache"):
                database.executescript(_SCHEMA)
        elif found != FORMAT:
            database.close()
            raise FamulusError(
                f"{self.path} has format {found}, not {FORMAT}. Upgrade famulus-logic."
            )
        database.execute("PRAGMA synchronous = NORMAL")
        return database
