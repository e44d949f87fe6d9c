"""The SQLite file that holds Dagster's runs, events and sensor ticks."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sql
from dagster._core.storage.event_log.schema import SqlEventLogStorageMetadata
from dagster._core.storage.runs.schema import RunStorageSqlMetadata
from dagster._core.storage.schedules.schema import ScheduleStorageSqlMetadata
from filelock import FileLock

#: A migration that the schema of every supported Dagster includes. ``dagster instance migrate``
#: goes on from it; asking Dagster for its latest would load some 150 scripts.
REVISION = "29b539ebc72a"
_SCHEMAS = (RunStorageSqlMetadata, SqlEventLogStorageMetadata, ScheduleStorageSqlMetadata)


class Database:
    """One engine for the life of the process, so that each statement is compiled once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.engine = sql.create_engine("sqlite://", creator=self._connect, poolclass=sql.NullPool)

    def open(self, finish_new: Callable[[], None]) -> None:
        """Create the tables on first use. If that is cut short, the next call completes it."""
        with FileLock(self.path.with_suffix(".lock")):
            # SQLite rewrites the file whenever its last connection closes, so one stays open.
            self._kept = self._connect()
            if not self._kept.execute("PRAGMA user_version").fetchall()[0][0]:
                self._kept.execute("PRAGMA journal_mode=WAL").fetchall()
                self._create_tables()
                finish_new()
                self._kept.execute("PRAGMA user_version=1")

    def close(self) -> None:
        """Let SQLite fold its log into the file."""
        self._kept.close()

    def _create_tables(self) -> None:
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            for schema in _SCHEMAS:
                schema.create_all(connection)
            connection.exec_driver_sql(
                f"CREATE TABLE IF NOT EXISTS alembic_version AS SELECT '{REVISION}' AS version_num"
            )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
        # A power cut may lose the last events, which the next refresh records again.
        connection.execute("PRAGMA synchronous=NORMAL")
        return connection
