"""Dagster's storage in the project, which ``dagster.yaml`` names.

Dagster's own SQLite storage finds its folder from the current one, creates a database for each
run and an engine for each statement, and cannot tell a killed run from a live one.
"""

import os
from contextlib import AbstractContextManager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy as sql
from dagster._core.storage.base_storage import DagsterStorage
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._serdes import ConfigurableClass, ConfigurableClassData

from famulus_pipeline.assets.database import Database
from famulus_pipeline.assets.liveness import RunLocks
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import SETTINGS_FILE

#: On a materialisation: a hash of the versions that its inputs had on record.
INPUTS_TAG = "famulus/inputs"
_Transaction = AbstractContextManager[sql.Connection]


class RunStorage(SqliteRunStorage):
    """Holds a lock on each run while this process answers for it."""

    def __init__(self, database: Database) -> None:
        super().__init__(f"sqlite:///{database.path}")
        self._database = database
        self.locks = RunLocks(database.path.with_name("live"))

    def connect(self) -> _Transaction:  # type: ignore[override]
        return self._database.engine.begin()

    def dispose(self) -> None:
        self.locks.release_all()
        self._database.close()

    def add_run(self, dagster_run: dg.DagsterRun) -> dg.DagsterRun:
        self.locks.hold(dagster_run.run_id)
        return super().add_run(dagster_run)

    def handle_run_event(
        self, run_id: str, event: dg.DagsterEvent, update_timestamp: datetime | None = None
    ) -> None:
        if event.event_type == dg.DagsterEventType.RUN_START:
            self.locks.hold(run_id)
        super().handle_run_event(run_id, event, update_timestamp)
        if event.event_type not in (
            dg.DagsterEventType.RUN_START,
            dg.DagsterEventType.RUN_CANCELING,
        ):
            self.locks.release(run_id)  # It has ended, or passed to the queue or a worker.


class _EventStorage(SqlEventLogStorage):
    def __init__(self, database: Database) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._engine = database.engine
        self._watcher = SqlPollingEventWatcher(self)
        self._inspect = cache(lambda: sql.inspect(self._engine))

    def index_connection(self) -> _Transaction:
        return self._engine.begin()

    def run_connection(self, run_id: str | None) -> _Transaction:
        return self._engine.begin()

    def has_table(self, table_name: str) -> bool:
        return self._inspect().has_table(table_name)

    def _has_asset_key_col_on_connection(self, conn: sql.Connection, column_name: str) -> bool:
        # Dagster asks this for every event; an inspector that is kept remembers the answer.
        return any(c["name"] == column_name for c in self._inspect().get_columns("asset_keys"))

    def get_asset_tags_to_index(self, tag_keys: set[str]) -> set[str]:
        return {*super().get_asset_tags_to_index(tag_keys), *(tag_keys & {INPUTS_TAG})}

    @property
    def supports_global_concurrency_limits(self) -> bool:
        return True

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def upgrade(self) -> None:
        """The run storage migrates the file that both share."""

    def dispose(self) -> None:
        self._watcher.close()


class _ScheduleStorage(SqliteScheduleStorage):
    def __init__(self, database: Database) -> None:
        super().__init__(f"sqlite:///{database.path}")
        self._engine = database.engine

    def connect(self) -> _Transaction:  # type: ignore[override]
        return self._engine.begin()


class ProjectStorage(DagsterStorage[dg.DagsterInstance], ConfigurableClass):
    """The history of the project in ``FAMULUS_HOME`` or the current folder."""

    def __init__(self, home: Path, inst_data: ConfigurableClassData) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        if not any((home / name).exists() for name in ("dagster.yaml", SETTINGS_FILE)):
            raise InputError(f"{home} is no project. Go to its folder, or set FAMULUS_HOME.")
        self._inst_data = inst_data
        self._database = Database(home / ".famulus" / "dagster" / "history.sqlite")
        self._runs = RunStorage(self._database)
        self._events = _EventStorage(self._database)
        self._schedules = _ScheduleStorage(self._database)
        self._database.open(self._mark_indexes)

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData, config_value: Any) -> Self:
        # Not Project.open: the history must stay readable while the settings hold a mistake.
        return cls(Path(os.environ.get("FAMULUS_HOME") or ".").expanduser().resolve(), inst_data)

    @property
    def inst_data(self) -> ConfigurableClassData:
        return self._inst_data

    @property
    def run_storage(self) -> RunStorage:
        return self._runs

    @property
    def event_log_storage(self) -> _EventStorage:
        return self._events

    @property
    def schedule_storage(self) -> _ScheduleStorage:
        return self._schedules

    def _mark_indexes(self) -> None:
        """Dagster takes its slow paths until it is told that there is nothing to index."""
        for storage in (self._runs, self._schedules):
            storage.migrate()
            storage.optimize()
        self._events.reindex_events()
        self._events.reindex_assets()
