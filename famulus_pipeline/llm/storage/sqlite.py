"""The answer cache of one machine: a SQLite file in WAL mode."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from famulus_pipeline.llm.storage.database import SCHEMA, Database, Statement, check_format
from famulus_pipeline.llm.storage.locks import locks_in
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import FORMAT, read_text, write_text

_IGNORED = "/answers.*"
#: Shows a cache of release 0.1.0 to one connection as if it had today's tables.
_AS_TODAY = """
CREATE TEMP VIEW answers AS SELECT *, NULL AS billed FROM main.answers;
CREATE TEMP TABLE batches (id);
CREATE TEMP TABLE batched (key);
"""


class SqliteDatabase(Database):
    """The file at ``path``, whose processes take turns by a lock in the folder ``state``.

    With ``as_found`` its tables stay as they are, since release 0.1.0 may be writing to them.
    """

    def __init__(self, path: Path, state: Path, *, as_found: bool = False) -> None:
        self._as_found = as_found
        self.path = path
        self._state = state
        self._connection: sqlite3.Connection | None = None
        self._turn = threading.Lock()

    def read(self, query: str, *values: object) -> list[Any]:
        if not self._connection and not self.path.exists():
            return []
        with self._opened() as connection:
            return connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        with self._opened() as connection:
            return connection.execute(statement, values).rowcount

    def write_all(self, *statements: Statement, durable: bool = True) -> None:
        with self._opened() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement, rows in statements:
                    connection.executemany(statement, rows)
            connection.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
                self._connection = None

    def fold(self) -> bool:
        """Make the database a single file, WAL included. False while another process has it."""
        with self._opened() as connection:
            connection.execute("PRAGMA busy_timeout = 0")
            try:
                (mode,) = connection.execute("PRAGMA journal_mode = DELETE").fetchone()
            except sqlite3.OperationalError:
                return False
        return bool(mode == "delete")

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._turn:
            try:
                self._connection = self._connection or self._connect()
                yield self._connection
            except (sqlite3.Error, OSError) as error:
                raise FamulusError(
                    f"Cannot use the answer cache {self.path}: {error}. Check the disk's space "
                    "and permissions; if the file is damaged, restore it or move it away."
                ) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=60, isolation_level=None, check_same_thread=False
        )
        try:
            if found := connection.execute("PRAGMA user_version").fetchone()[0]:
                check_format(self.path, found)
            columns = _columns(connection)
            (mode,) = connection.execute("PRAGMA journal_mode").fetchone()
            if self._as_found and found and "billed" not in columns:
                connection.executescript(_AS_TODAY)
            elif "billed" not in columns or mode != "wal":
                # The switch to WAL does not wait for other processes as statements do.
                with locks_in(self._state).holding("cache"):
                    keep_out_of_git(self.path.parent)
                    _create_tables(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            # Every request waits while the log is folded into the file, so that is done rarely.
            connection.execute("PRAGMA wal_autocheckpoint = 16000")
        except BaseException:
            connection.close()
            raise
        return connection


def keep_out_of_git(folder: Path) -> None:
    """Have git ignore the cache in this folder, whatever the project's own ``.gitignore`` says."""
    path = folder / ".gitignore"
    text = read_text(path) if path.exists() else ""
    if _IGNORED not in text.splitlines():
        why = "# Paid answers of models. They may hold private text, and cannot be made again."
        write_text(path, f"{text.rstrip()}\n{why}\n{_IGNORED}\n".lstrip("\n"))


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    columns = _columns(connection)
    added = "ALTER TABLE answers ADD billed TEXT;" if columns and "billed" not in columns else ""
    connection.executescript(
        f"BEGIN IMMEDIATE; {added} {SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;"
    )


def _columns(connection: sqlite3.Connection) -> list[str]:
    return [row[1] for row in connection.execute("PRAGMA table_info(answers)")]
