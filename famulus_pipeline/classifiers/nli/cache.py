"""A SQLite file for what a local model has computed. Several processes may fill it at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from filelock import FileLock

from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest
from famulus_pipeline.project.machines import machine_name


def key_of(*parts: str) -> bytes:
    """The key for a model's revision and the texts that it was given."""
    return bytes.fromhex(digest(*parts))[:16]


@contextmanager
def open_cache(project: Project, name: str, tables: str) -> Iterator[sqlite3.Connection]:
    """A connection, after the script ``tables`` has made whichever tables were missing."""
    if project.settings.cluster:  # Machines cannot share a SQLite file.
        name = file_name(f"{name}-{machine_name(project)}")
    path = project.state / f"{name}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            # The switch to WAL does not wait for another process that makes it too.
            with FileLock(path.with_suffix(".lock")):
                cache.execute("PRAGMA journal_mode = WAL")
                cache.executescript(tables)
            cache.execute("PRAGMA synchronous = NORMAL")
            yield cache
    except sqlite3.DatabaseError as error:
        raise FamulusError(f"Cannot use {path}: {error}. Delete it to start anew.") from error
