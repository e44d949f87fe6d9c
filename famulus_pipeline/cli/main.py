"""``famulus-logic``: the table of commands."""

import atexit
import gc
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, Parameter

from famulus_pipeline.cli.argument import argue, support, triad
from famulus_pipeline.cli.ask import ask
from famulus_pipeline.cli.bench import bench
from famulus_pipeline.cli.cluster import cluster
from famulus_pipeline.cli.freeze import freeze
from famulus_pipeline.cli.harvest import harvest
from famulus_pipeline.cli.import_gold import import_gold
from famulus_pipeline.cli.init import init
from famulus_pipeline.cli.inspect_page import inspect
from famulus_pipeline.cli.probe import probe
from famulus_pipeline.cli.race import race
from famulus_pipeline.cli.refresh import refresh
from famulus_pipeline.cli.relations import relations
from famulus_pipeline.cli.report import compare, report
from famulus_pipeline.cli.review import audit, review
from famulus_pipeline.cli.terminal import exit_code
from famulus_pipeline.cli.ui import ui

#: In the order in which help lists them.
COMMANDS: dict[str, Callable[..., object]] = {
    "init": init,
    "refresh": refresh,
    "harvest": harvest,
    "inspect": inspect,
    "probe": probe,
    "import": import_gold,
    "bench": bench,
    "race": race,
    "report": report,
    "compare": compare,
    "audit": audit,
    "review": review,
    "ask": ask,
    "freeze": freeze,
    "relations": relations,
    "support": support,
    "triad": triad,
    "argue": argue,
    "ui": ui,
}


def build_app() -> App:
    """The application."""
    app = App(
        name="famulus-logic",
        help="Find out which classifier can be trusted to judge logical relations between "
        "sentences. With any command, --verbose shows tracebacks.",
        default_parameter=Parameter(consume_multiple=True, negative=()),
        help_format="plaintext",
        exit_on_error=False,
        print_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for order, (name, command) in enumerate(COMMANDS.items()):
        app.command(command, name=name, sort_key=order)
    app.command(cluster)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, by default the process's own, and return its exit code."""
    if arguments is None:
        # Walking Dagster's objects, at import and at exit, takes two fifths of a short command.
        gc.set_threshold(200_000, 20, 100)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if arguments is None else arguments)
    rest = [word for word in words if word != "--verbose"]
    return exit_code(lambda: build_app()(rest), verbose=rest != words)
