"""The database and the locks that a project's settings choose, and moving the cache to them."""

from collections.abc import Iterator
from contextlib import closing
from urllib.parse import urlsplit

from famulus_pipeline.llm.hosts import is_own_machine
from famulus_pipeline.llm.storage.database import PAGE, PASSWORD_VARIABLE, Database, Row, marks
from famulus_pipeline.llm.storage.locks import Locks, locks_in
from famulus_pipeline.llm.storage.sqlite import SqliteDatabase, keep_out_of_git
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.files import read_text, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.machines import keep_to_one_machine

FILE = "answers.sqlite"
#: Holds the address of the Postgres that has the answers, so that they can follow the settings.
_LOCATION = "answers.location"
_BACKUP = "answers.before-cluster.sqlite"

_FOLLOW_UP = (
    "text", "finish", "model", "parameters", "tokens_in", "tokens_out", "latency", "asks",
    "retries", "answered_at", "billed",
)  # fmt: skip
#: For each table, the columns that it starts with and is keyed by, and what a row that is in
#: both caches becomes. Copying twice gives what copying once does.
_MERGES = {
    "answers": (
        "key",
        f"UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _FOLLOW_UP)}"
        " WHERE excluded.asks > answers.asks AND excluded.answered_at >= answers.answered_at",
    ),
    "results": ("purpose, key", "NOTHING"),
    "budget": (
        "day",
        "UPDATE SET requests = excluded.requests WHERE excluded.requests > budget.requests",
    ),
    "batches": ("id", "NOTHING"),
    "batched": ("key", "UPDATE SET batch = excluded.batch, asks = excluded.asks"),
}


def project_locks(project: Project) -> Locks:
    """The project's named locks, which hold across its threads, processes and machines.

    They are in Postgres under ``[cluster]``, and else in a file. A lock ends with its process.
    It is not reentrant, and any text can be its name::

        with project_locks(project).holding("build sentences[notes]", waiting=say_so):
            ...
    """
    if url := _url(project):
        from famulus_pipeline.llm.storage.postgres import advisory_locks

        return advisory_locks(url, project.env.get(PASSWORD_VARIABLE, ""))
    return locks_in(project.state)


def open_database(project: Project) -> Database:
    """The database that the settings choose, with every answer of the project in it."""
    move_cache(project)
    return _database(project, _url(project))


def keeps_private_text(project: Project) -> bool:
    """Whether the answer cache is on a machine that may see private text."""
    url = _url(project)
    return not url or is_own_machine(project, urlsplit(url).hostname or "")


def move_cache(project: Project) -> None:
    """Bring the project's answers to where its settings now keep them.

    That is from ``runs/answers.sqlite`` to Postgres once there is a ``[cluster]`` table, back once
    it is gone, and from ``.famulus/answers.sqlite``, where release 0.1.0 kept them. What the
    target holds already is kept. A call that is killed loses nothing, and the next one finishes.
    The first use of the cache calls this; with nothing to move it touches nothing.
    """
    keep_to_one_machine(project)
    url = _url(project)
    files = [project.state / FILE, *([project.runs / FILE] if url else [])]
    if _last_url(project) == url and not any(path.exists() for path in files):
        return
    with project_locks(project).holding("move"), closing(_database(project, url)) as target:
        last_url, files = _last_url(project), [path for path in files if path.exists()]
        if files or last_url not in ("", url):
            _check_privacy(project)
        if last_url not in ("", url):
            _copy_from_postgres(project, last_url, target)
        if url:
            keep_out_of_git(project.runs)
            write_text(project.runs / _LOCATION, f"{url}\n")
        else:
            (project.runs / _LOCATION).unlink(missing_ok=True)
        for path in files:
            with closing(SqliteDatabase(path, project.state, as_found=True)) as source:
                # While a process still writes to the file, it stays, and is copied again later.
                alone = source.fold()
                copy_cache(source, target)
            if alone and path.parent == project.runs:
                path.replace(project.runs / _BACKUP)
            elif alone:
                path.unlink()


def copy_cache(source: Database, target: Database) -> None:
    """Add one cache's answers, results, budget and batches to another's, of either kind."""
    for table, (key, merge) in _MERGES.items():
        for rows in _pages(source, table, key):
            insert = f"INSERT INTO {table} VALUES ({marks(rows[0])}) ON CONFLICT ({key}) DO {merge}"
            target.write_all((insert, rows))


def _pages(source: Database, table: str, key: str) -> Iterator[list[Row]]:
    after: Row = ()
    while True:
        where = f"WHERE ({key}) > ({marks(after)})" if after else ""
        rows = source.read(f"SELECT * FROM {table} {where} ORDER BY {key} LIMIT {PAGE}", *after)
        if not rows:
            return
        yield rows
        after = rows[-1][: len(key.split(","))]


def _copy_from_postgres(project: Project, url: str, target: Database) -> None:
    try:
        with closing(_database(project, url)) as source:
            copy_cache(source, target)
    except FamulusError as error:
        raise FamulusError(
            f"The project's answers are still in {url}. {error} To go on without them, and pay "
            f"for them again, delete {project.runs / _LOCATION}."
        ) from error


def _check_privacy(project: Project) -> None:
    if not keeps_private_text(project) and project.settings.has_private_sources:
        raise InputError(
            "The answer cache may hold private text, and Postgres is on another machine. If that "
            "is your own, list it as own-machines under [cluster] in famulus.toml."
        )


def _database(project: Project, url: str) -> Database:
    if not url:
        return SqliteDatabase(project.runs / FILE, project.state)
    from famulus_pipeline.llm.storage.postgres import PostgresDatabase

    return PostgresDatabase(url, project.env.get(PASSWORD_VARIABLE, ""))


def _url(project: Project) -> str:
    return project.settings.cluster.postgres if project.settings.cluster else ""


def _last_url(project: Project) -> str:
    path = project.runs / _LOCATION
    return read_text(path).strip() if path.exists() else ""
