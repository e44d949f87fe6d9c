"""``famulus-logic``: the table of commands."""

import sys
from collections.abc import Sequence

from cyclopts import App, Parameter

from famulus_pipeline.cli.terminal import exit_code

#: Each command, as the module and function that it lives in.
COMMANDS = {
    "init": "init:init",
    "refresh": "refresh:refresh",
    "harvest": "harvest:harvest",
    "inspect": "inspect_page:inspect",
    "probe": "probe:probe",
    "import": "import_gold:import_gold",
    "bench": "bench:bench",
    "report": "report:report",
    "compare": "report:compare",
    "audit": "review:audit",
    "review": "review:review",
    "ask": "ask:ask",
    "freeze": "freeze:freeze",
    "relations": "relations:relations",
    "support": "argument:support",
    "triad": "argument:triad",
    "argue": "argument:argue",
    "ui": "ui:ui",
}


def build_app() -> App:
    """The application. A command's module is imported only when it is needed."""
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
    for order, (name, target) in enumerate(COMMANDS.items()):
        app.command(f"famulus_pipeline.cli.{target}", name=name, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    rest = [word for word in words if word != "--verbose"]
    return exit_code(lambda: build_app()(rest), verbose=rest != words)
