"""The answer cache and the locks of several machines, on connections that outlast a restart."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from famulus_pipeline.llm.storage.database import (
    PASSWORD_VARIABLE,
    SCHEMA,
    Database,
    Row,
    Statement,
    check_format,
)
from famulus_pipeline.llm.storage.locks import Locks
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.files import FORMAT

try:
    import psycopg
    from psycopg.conninfo import make_conninfo
    from psycopg.pq import PGconn, Ping
except ImportError as error:
    raise InputError("[cluster] needs the extra: install famulus-logic[cluster].") from error

T = TypeVar("T")
_Connection = psycopg.Connection[Any]

#: Seconds to wait for a server that has not answered yet, and for one that has gone away.
FIRST_PATIENCE, PATIENCE = 10, 3600
#: Seconds after a restart in which only the former holders take locks, and between their checks.
_GRACE, _HEARTBEAT = 2.0, 0.25
# Either side gives the other up after a minute, so a machine without power holds no lock.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class _Link:
    """One connection, made anew when it breaks. ``prepare`` runs on each before anything else."""

    def __init__(self, url: str, password: str, prepare: Callable[[_Connection], None]) -> None:
        self._url, self._password, self._prepare = url, password, prepare
        self._connection: _Connection | None = None
        self._patience = FIRST_PATIENCE
        self._turn = threading.Lock()

    def run(self, work: Callable[[_Connection], T]) -> T:
        """The result of ``work``, which is repeated if the connection breaks under it."""
        with self._turn:
            while True:
                try:
                    return work(self._opened())
                except psycopg.Error as error:
                    if not (self._connection and self._connection.broken):
                        raise self._failure(str(error)) from None
                    self._connection = None
                    logging.getLogger(__name__).warning("Waiting for Postgres at %s.", self._url)

    def close(self) -> None:
        # After Ctrl-C, a thread that waits for the server must not keep the process alive.
        if self._turn.acquire(timeout=_GRACE):
            if self._connection:
                self._connection.close()
                self._connection = None
            self._turn.release()

    def _opened(self) -> _Connection:
        if self._connection is None:
            self._connection = connection = self._connect()
            self._patience = PATIENCE
            try:
                connection.execute("".join(f"SET tcp_{k} = {v};" for k, v in _KEEPALIVES.items()))
                self._prepare(connection)
            except BaseException:
                if not connection.broken:
                    connection.close()
                    self._connection = None
                raise
        return self._connection

    def _connect(self) -> _Connection:
        address = make_conninfo(
            self._url,
            password=self._password or None,
            connect_timeout=5,
            application_name="famulus-logic",
            **_KEEPALIVES,
        )
        deadline, refusals = time.monotonic() + self._patience, 0
        while True:
            try:
                return psycopg.connect(address, autocommit=True, client_encoding="utf8")
            except psycopg.OperationalError:
                # A server that is up and refuses twice has not merely been starting.
                refusals = refusals + 1 if PGconn.ping(address.encode()) == Ping.OK else 0
                refused = refusals > 1 and self._patience == FIRST_PATIENCE
                if refused or time.monotonic() > deadline:
                    self._patience = FIRST_PATIENCE
                    raise
                time.sleep(_HEARTBEAT)

    def _failure(self, said: str) -> FamulusError:
        cause = said.partition("\n")[0].rpartition("failed: ")[2].strip()
        return FamulusError(
            f"Cannot use Postgres at {self._url}: {cause}. Check that it runs, the address under "
            f"[cluster] in famulus.toml, and {PASSWORD_VARIABLE}."
        )


class PostgresDatabase(Database):
    """The tables in the schema ``famulus``, so that Dagster can share the database."""

    def __init__(self, url: str, password: str) -> None:
        self._url = url
        self._link = _Link(url, password, self._create_tables)

    def read(self, query: str, *values: object) -> list[Any]:
        return self._link.run(lambda c: c.execute(_sql(query), _stored(values)).fetchall())

    def write(self, statement: str, *values: object) -> int:
        return self._link.run(lambda c: c.execute(_sql(statement), _stored(values)).rowcount)

    def write_all(self, *statements: Statement, durable: bool = True) -> None:
        def transaction(connection: _Connection) -> None:
            with connection.transaction():
                for statement, rows in statements:
                    connection.cursor().executemany(_sql(statement), map(_stored, rows))

        self._link.run(transaction)

    def close(self) -> None:
        self._link.close()

    def _create_tables(self, connection: _Connection) -> None:
        connection.execute("SET search_path = famulus; SET synchronous_commit = on")
        if _value(connection, "SELECT to_regclass('format') IS NULL"):
            # Even with IF NOT EXISTS, two processes that create one table collide.
            connection.execute(
                f"SELECT pg_advisory_xact_lock(-1); CREATE SCHEMA IF NOT EXISTS famulus; {SCHEMA}"
                f"CREATE TABLE IF NOT EXISTS format AS SELECT {FORMAT} AS version"
            )
        check_format(self._url, _value(connection, "SELECT version FROM format"))


class AdvisoryLocks(Locks):
    """Locks that end with the connection that holds them.

    A restart of Postgres ends them too. Their holders then take them again, and for a moment
    nobody takes any other, so that no request in flight is sent by a second process.
    """

    def __init__(self, url: str, password: str) -> None:
        super().__init__()
        self._link = _Link(url, password, self._resume)
        self._mine: set[int] = set()
        self._lost: set[int] = set()
        self._open_from: float | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def _take(self, number: int) -> bool:
        def take(connection: _Connection) -> bool | None:
            if time.monotonic() < (self._open_from or 0):
                return None
            if taken := _try_lock(connection, number):
                self._mine.add(number)
            return taken

        while (taken := self._link.run(take)) is None:
            time.sleep(_HEARTBEAT)
        return taken

    def _release(self, number: int) -> None:
        def release(connection: _Connection) -> None:
            self._mine.discard(number)
            self._lost.discard(number)
            connection.execute("SELECT pg_advisory_unlock(%s)", [number])

        self._link.run(release)

    def _resume(self, connection: _Connection) -> None:
        self._lost = set(self._mine)
        self._regain(connection)
        uptime = "SELECT extract(epoch FROM now() - pg_postmaster_start_time())::float"
        waited = _value(connection, uptime) if self._open_from is None else 0
        self._open_from = time.monotonic() + _GRACE - waited

    def _regain(self, connection: _Connection) -> None:
        connection.execute("SELECT")
        self._lost = {number for number in self._lost if not _try_lock(connection, number)}

    def _watch(self) -> None:
        """Notice a restart while every other thread waits for a model."""
        while True:
            time.sleep(_HEARTBEAT)
            if self._mine:
                with suppress(FamulusError):  # the next use of a lock reports it
                    self._link.run(self._regain)


_process_locks: dict[tuple[int, str, str], Locks] = {}
_opening = threading.Lock()


def advisory_locks(url: str, password: str) -> Locks:
    """The locks in this database. A process holds all of its own on one connection."""
    with _opening:
        if (key := (os.getpid(), url, password)) not in _process_locks:
            _process_locks[key] = AdvisoryLocks(url, password)
        return _process_locks[key]


def _try_lock(connection: _Connection, number: int) -> bool:
    return bool(_value(connection, "SELECT pg_try_advisory_lock(%s)", number))


def _value(connection: _Connection, query: str, *values: object) -> Any:
    return connection.execute(query, values).fetchall()[0][0]


def _sql(statement: str) -> str:
    return statement.replace("?", "%s")


def _stored(row: Row) -> list[Any]:
    """Postgres has no NUL in its text, and a paid reply must not fail for one."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row]
