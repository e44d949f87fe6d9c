"""The tables of the answer cache, in SQL that SQLite and Postgres both take."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import FORMAT

Row = Sequence[Any]
#: A statement with ``?`` for its values, and a row of values for each time that it is to run.
Statement = tuple[str, Sequence[Row]]

SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (
    key TEXT PRIMARY KEY, purpose TEXT, server TEXT, asked_model TEXT, question TEXT,
    text TEXT, finish TEXT, model TEXT, parameters TEXT, tokens_in BIGINT, tokens_out BIGINT,
    latency DOUBLE PRECISION, asks INTEGER, retries INTEGER, answered_at TEXT, billed TEXT
);
CREATE INDEX IF NOT EXISTS unbilled ON answers (asked_model) WHERE billed IS NULL;
CREATE TABLE IF NOT EXISTS results (purpose TEXT, key TEXT, text TEXT, PRIMARY KEY (purpose, key));
CREATE TABLE IF NOT EXISTS budget (day TEXT PRIMARY KEY, requests INTEGER);
CREATE TABLE IF NOT EXISTS batches (
    id TEXT PRIMARY KEY, model TEXT, server TEXT, size INTEGER,
    sent_at DOUBLE PRECISION, provider_id TEXT
);
CREATE TABLE IF NOT EXISTS batched (
    key TEXT PRIMARY KEY, batch TEXT, purpose TEXT, question TEXT, parameters TEXT, asks INTEGER
);
"""

#: Values in one ``IN`` list, and rows in one step of a copy.
PAGE = 900
PASSWORD_VARIABLE = "FAMULUS_POSTGRES_PASSWORD"


class Database(ABC):
    """A connection that threads share. It opens on first use, and again after ``close``."""

    @abstractmethod
    def read(self, query: str, *values: object) -> list[Any]:
        """The rows of a query. Reading creates no file."""

    @abstractmethod
    def write(self, statement: str, *values: object) -> int:
        """Run and commit a statement, and tell how many rows it changed."""

    @abstractmethod
    def write_all(self, *statements: Statement, durable: bool = True) -> None:
        """Run these statements in one transaction. A ``durable`` one outlasts a power cut."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the connection."""

    def read_among(self, query: str, keys: Iterable[str], *values: object) -> Iterator[Any]:
        """The rows of a query that ends in ``IN``, for any number of keys."""
        listed = list(keys)
        for start in range(0, len(listed), PAGE):
            page = listed[start : start + PAGE]
            yield from self.read(f"{query} ({marks(page)})", *values, *page)


def marks(row: Row) -> str:
    """A placeholder for each value."""
    return ", ".join("?" * len(row))


def check_format(place: object, found: int) -> None:
    """Refuse a cache that a later release has written."""
    if found != FORMAT:
        raise FamulusError(f"{place} has format {found}, not {FORMAT}. Upgrade famulus-logic.")
