"""What the building commands share: a listener for the terminal, and their printed results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import console, progress_bars, say
from famulus_pipeline.project.errors import FamulusError

if TYPE_CHECKING:
    from famulus_pipeline.llm.request import Estimate
    from famulus_pipeline.pipeline.listener import Listener
    from famulus_pipeline.pipeline.outcome import Outcome
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.pipeline.state import State
    from famulus_pipeline.project.declaration import Declaration
    from famulus_pipeline.project.folder import Project

#: A person at the terminal is asked before a call spends more tokens than this.
MOST_TOKENS_UNASKED = 1_000_000


@contextmanager
def terminal_listener(
    show: "Callable[[State, Scope], object]" = lambda state, scope: None, *, yes: bool = False
) -> "Iterator[Listener]":
    """Shows progress and messages on standard error, and asks before spending much."""
    from famulus_pipeline.pipeline.listener import Listener

    asks = not yes and at_terminal()
    with progress_bars() as bars:
        yield Listener(bars, say, confirm_spending if asks else None, show)


def at_terminal() -> bool:
    """Whether there is a person to see a question and answer it."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm_spending(estimate: "Estimate") -> None:
    """Raise an error unless the sum is small, or the person at the terminal agrees to it."""
    if estimate.tokens <= MOST_TOKENS_UNASKED:
        return
    for model, own in estimate.by_model.items():
        say(f"{model}: {own}")
    say("Go on? Type y for yes.")
    if sys.stdin.readline().strip().lower() not in ("y", "yes", "j", "ja"):
        raise FamulusError(
            "These requests were not sent. For fewer, use `race`, `bench --sample N --board B "
            "--mode list` or `probe --limit N`. With --yes you are not asked."
        )


def declare_and_refresh(
    project: "Project",
    declare: "Callable[[Declaration], object]",
    scope: "Callable[[State], Scope]",
    show: "Callable[[State], object]",
) -> None:
    """Write options into the settings, bring a scope up to date, and show the result."""
    from famulus_pipeline.api.declaring import declare_and_build

    with terminal_listener(lambda state, _: show(state)) as listener:
        declare_and_build(project, declare, scope, listener)


def build(project: "Project", scope: "Scope") -> "Outcome":
    """Bring a scope up to date."""
    from famulus_pipeline.pipeline.update import update

    with terminal_listener() as listener:
        return update(project, scope, listener)


def print_results(state: "State", scope: "Scope | None" = None) -> None:
    """The leaderboard as it stands."""
    from famulus_pipeline.pipeline.stages.results import LEADERBOARD
    from famulus_pipeline.report.leaderboard import read_leaderboard
    from famulus_pipeline.report.terminal import print_leaderboard

    if state.intact(LEADERBOARD) and state.summary(LEADERBOARD).get("runs"):
        print_leaderboard(read_leaderboard(state.project.runs), console())
