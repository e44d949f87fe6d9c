"""Locks on a project's files, which hold across its threads, processes and machines."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from filelock import FileLock

from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.machines import keep_to_one_machine

_held: set[tuple[int, str, str]] = set()


def lock(project: Project, name: str) -> AbstractContextManager[object]:
    """Hold a lock for a ``with`` block. It ends with its process, and its holder may take it again.

    It is a file, or under ``[cluster]`` a lock in Postgres. ``name`` must be fit for a file.
    """
    if project.settings.cluster:
        return _in_postgres(project, name)
    keep_to_one_machine(project)
    return FileLock(project.state / "locks" / name, is_singleton=True)


@contextmanager
def _in_postgres(project: Project, name: str) -> Iterator[None]:
    from famulus_pipeline.llm.storage.backend import project_locks

    if (holder := (threading.get_ident(), str(project.home), name)) in _held:
        yield
        return
    with project_locks(project).holding(f"file {name}"):
        _held.add(holder)
        try:
            yield
        finally:
            _held.remove(holder)
