"""Results go to standard output; messages and progress go to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.progress import Progress, occasionally

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console() -> "Console":
    """For results. Text stays text, and a pipe gets lines that are not wrapped."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else 200
    return Console(markup=False, emoji=False, highlight=False, width=width)


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    print(message, file=sys.stderr, flush=True)


def print_json(content: object) -> None:
    """Print a result as JSON."""
    import orjson

    print(orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A listener that draws a bar for each task on a terminal, and writes lines elsewhere."""
    if not sys.stderr.isatty():
        yield occasionally(say)
        return

    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=20),
        rich.MofNCompleteColumn(),
        rich.TextColumn("{task.fields[rate]:.0f}/s"),
        rich.TimeRemainingColumn(),
        rich.TextColumn("{task.fields[detail]}", markup=False),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        shown: dict[str, rich.Task] = {}

        def show(task: str, done: int, total: int, detail: str = "") -> None:
            if task not in shown:
                bars.add_task(task, total=total, completed=done, rate=0, detail=detail)
                shown[task] = bars.tasks[-1]
            bar = shown[task]
            rate = bar.speed or 0
            bars.update(
                bar.id, completed=done, total=total, visible=done < total, rate=rate, detail=detail
            )

        yield show


def exit_code(command: Callable[[], object], *, verbose: bool = False) -> int:
    """Run a command. This is the one place where errors become messages and exit codes."""
    from cyclopts import CycloptsError

    try:
        command()
    except CycloptsError as error:
        say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        say("Interrupted. What was finished is kept; the same call goes on from there.")
        return 130
    except BrokenPipeError:
        return 1
    except Exception as error:
        if verbose:
            raise
        if isinstance(error, FamulusError):
            say(f"error: {error}")
            return error.exit_code
        say(f"error: {type(error).__name__}: {error}\nAdd --verbose for the traceback.")
        return 1
    return 0
