"""What the building commands share: record the options, build through Dagster, tell the outcome."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import console, progress_bars, say
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import SETTINGS_FILE, Project

if TYPE_CHECKING:
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.stage import State
    from famulus_pipeline.pipeline.update import Listener, Outcome
    from famulus_pipeline.project.declaration import Declaration


def declare_and_refresh(
    project: Project,
    declare: "Callable[[Declaration], object]",
    scope: "Callable[[State], Scope]",
    show: "Callable[[State], object]",
    *,
    dry_run: bool = False,
) -> None:
    """Write options into the settings, bring a scope up to date, and show the result.

    ``declare`` and ``scope`` may refuse the call. A call that achieves nothing leaves the
    settings as they were.
    """
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.project.declaration import Declaration

    while True:  # Once more only if an overlapping call has just changed the file.
        declaration = Declaration(project)
        declare(declaration)
        state = read_state(declaration.project)
        wanted = scope(state)
        if dry_run:
            print_plan(state.project, wanted)
            return
        if declaration.save():
            break
    for change in declaration.changes:
        say(f"{SETTINGS_FILE}: {change}")

    try:
        outcome = build(state.project, wanted)
    except FamulusError:
        _withdraw(declaration)
        raise
    if outcome.gained or not outcome.failures:
        show(read_state(state.project))
    else:
        _withdraw(declaration)
    outcome.raise_if_incomplete()


def _withdraw(declaration: "Declaration") -> None:
    if declaration.changes and declaration.withdraw():
        say(f"Nothing came of it, so {SETTINGS_FILE} is as it was.")


def build(project: Project, scope: "Scope") -> "Outcome":
    """Materialise a scope as one recorded Dagster run."""
    from famulus_pipeline.assets.launch import materialize

    with terminal_listener() as listener:
        return materialize(project, scope, listener, " ".join(sys.argv[1:2]))


@contextmanager
def terminal_listener() -> "Iterator[Listener]":
    """Shows progress and messages on standard error."""
    from famulus_pipeline.pipeline.update import Listener

    with progress_bars() as bars:

        class Terminal(Listener):
            progress = staticmethod(bars)
            tell = staticmethod(say)

        yield Terminal()


def print_plan(project: Project, scope: "Scope") -> None:
    """Say what is stale, why, and what models would be asked."""
    from famulus_pipeline.llm.models import is_remote, price_of
    from famulus_pipeline.llm.usage import cost
    from famulus_pipeline.pipeline.dry_run import plan

    found = plan(project, scope)
    for partition, reason in found.stale.items():
        print(f"{partition}: {reason}")
    if not found.stale:
        print("Everything is up to date.")
    total = sum(estimate.requests for estimate in found.requests.values())
    print(f"Model requests to come: {total}")
    for models, estimate in found.requests.items():
        notes = [f"{estimate.requests} requests", f"about {estimate.tokens} tokens"]
        if len(models) == 1 and (price := price_of(project, models[0])):
            notes.append(f"cost about {cost(estimate.tokens_in, estimate.tokens_out, price):.2f}")
        notes += [
            f"{model} is held to the daily budget of {project.settings.llm.daily_budget}"
            for model in models
            if is_remote(project, model) and model not in scope.paid
        ]
        print(f"  {' and '.join(models)}: {', '.join(notes)}")
    for partition in found.uncounted:
        print(f"  Not counted, since its probes are not written yet: {partition}")


def print_results(state: "State") -> None:
    """The leaderboard as it stands."""
    from famulus_pipeline.pipeline.stages.results import LEADERBOARD
    from famulus_pipeline.report.leaderboard import read_leaderboard
    from famulus_pipeline.report.terminal import print_leaderboard

    if not state.why_stale(LEADERBOARD):
        print_leaderboard(read_leaderboard(state.project.runs), console())
