"""What the building functions share: write the options into the settings, then build."""

import sys
from collections.abc import Callable

from famulus_pipeline.pipeline import dry_run as rehearsal
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.privacy import record_privacy
from famulus_pipeline.pipeline.renames import follow_renames
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import SETTINGS_FILE, Project
from famulus_pipeline.project.progress import occasionally


def default_listener() -> Listener:
    """Writes messages, and a line of progress now and then, to standard error."""

    def say(message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    return Listener(occasionally(say), say)


def declare_and_build(
    project: Project,
    declare: Callable[[Declaration], object],
    scope: Callable[[State], Scope],
    listener: Listener,
    *,
    dry_run: bool = False,
) -> rehearsal.Plan | None:
    """Write options into the settings and bring a scope up to date, or only plan that.

    ``declare`` and ``scope`` may refuse the call. A call that achieves nothing leaves the
    settings as they were, and one that leaves work undone raises an error.
    """
    if dry_run:
        project = read_state(project, check_privacy=False).project
    else:
        project = record_privacy(follow_renames(project, listener.tell), listener.tell)
    while True:  # Once more only if an overlapping call has just changed the file.
        declare(declaration := Declaration(project))
        wanted = scope(read_state(declaration.project, check_privacy=False))
        if dry_run:
            return rehearsal.plan(declaration.project, wanted)
        if declaration.save():
            break
    for change in declaration.changes:
        listener.tell(f"{SETTINGS_FILE}: {change}")
    try:
        outcome = update(declaration.project, wanted, listener)
    except FamulusError:
        _withdraw(declaration, listener)
        raise
    if outcome.gained or not outcome.failures:
        listener.show(read_state(project.reopened()), wanted)
    else:
        _withdraw(declaration, listener)
    outcome.raise_if_incomplete()
    return None


def _withdraw(declaration: Declaration, listener: Listener) -> None:
    if declaration.changes and declaration.withdraw():
        listener.tell(f"Nothing could be built, so {SETTINGS_FILE} was not changed.")
