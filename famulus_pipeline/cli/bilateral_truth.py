"""``bilateral-truth``: evaluate one assertion, a file of them, or each line that is typed."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from famulus_pipeline.cli.terminal import exit_code, print_json, say
from famulus_pipeline.project.errors import InputError, UnfinishedError

if TYPE_CHECKING:
    from famulus_pipeline.cli.bilateral_calls import Call

_HOW = "Type an assertion on each line. Leave with quit or Ctrl-D."


def bilateral_truth(
    assertion: str | None = None,
    /,
    *,
    model: Annotated[str | None, Parameter(alias="-m")] = None,
    file: Annotated[Path | None, Parameter(alias=["--batch", "-f"])] = None,
    interactive: Annotated[bool, Parameter(alias="-i")] = False,
    samples: Annotated[int, Parameter(alias="-s")] = 1,
    tiebreak: Literal["random", "optimistic", "pessimistic", "conservative"] = "random",
    seed: int = 0,
    policy: Literal["classical", "paraconsistent", "paracomplete"] = "classical",
    context: str | None = None,
    system_prompt: str | None = None,
    env_file: Path | None = None,
    workers: int | None = None,
    dry_run: bool = False,
    json: bool = False,
    list_models: bool = False,
    model_info: str | None = None,
    api_keys: bool = False,
    cache_size: bool = False,
    clear_cache: bool = False,
) -> None:
    """Ask a model whether it can verify an assertion (u) and whether it can refute it (v).

    The value <u,v> is cached in the project folder. --verbose shows tracebacks.

    Parameters
    ----------
    assertion
        A statement, in quotation marks.
    model
        A name or alias; see --list-models. Otherwise default-model in famulus.toml.
    file
        A text, CSV, Excel or JSON Lines file of assertions. True/false labels are scored.
    interactive
        Evaluate each line that is typed.
    samples
        Ask each side this often, and take the majority.
    tiebreak
        Which verdict wins a tied vote.
    seed
        The seed of random tie-breaks.
    policy
        How <u,v> becomes true, false or undefined.
    context
        Background that the model is to take as known, such as a passage or a date.
    system_prompt
        Instructions that go before our own, such as a role.
    env_file
        A file of keys, read as .env is.
    workers
        Requests in flight.
    dry_run
        Count the requests that the call would take, and send none.
    json
        Print the result as JSON.
    list_models
        List the aliases, and what each stands for.
    model_info
        Tell which provider, model and key a name resolves to.
    api_keys
        Tell which providers have a key. No key is shown.
    cache_size
        Count the cached values.
    clear_cache
        Forget the cached values. The benchmark's answers stay.
    """
    from famulus_pipeline.bilateral.briefing import Briefing
    from famulus_pipeline.bilateral.sampling import Voting
    from famulus_pipeline.cli import bilateral_models
    from famulus_pipeline.cli.bilateral_calls import Call, as_file

    tasks = {
        "an assertion": assertion is not None,
        "--file": file,
        "--interactive": interactive,
        "--list-models": list_models,
        "--model-info": model_info is not None,
        "--api-keys": api_keys,
        "--cache-size": cache_size,
        "--clear-cache": clear_cache,
    }
    if sum(map(bool, tasks.values())) != 1:
        raise InputError(f"Give exactly one of: {', '.join(tasks)}. See --help.")
    if dry_run and assertion is None and not file:
        raise InputError("--dry-run needs an assertion or --file.")
    with _variables_of(env_file):
        if list_models:
            bilateral_models.list_models(json=json)
        elif model_info is not None:
            bilateral_models.model_info(model_info, json=json)
        elif api_keys:
            bilateral_models.api_keys(json=json)
        elif cache_size or clear_cache:
            _cache(clear=clear_cache, json=json)
        else:
            voting, briefing = Voting(samples, tiebreak, seed), Briefing(system_prompt, context)
            call = Call(model, voting, briefing, policy, workers, json=json)
            if interactive:
                _converse(call)
            else:
                call.run(file or as_file(assertion or ""), dry_run=dry_run)


@contextmanager
def _variables_of(path: Path | None) -> Iterator[None]:
    """For the block, a file's variables stand behind the environment's and before ``.env``."""
    from famulus_pipeline.project.folder import read_variables

    if path and not (path := path.expanduser()).is_file():
        raise InputError(f"--env-file: there is no file {path}.")
    added = {k: v for k, v in (read_variables(path) if path else {}).items() if k not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _cache(*, clear: bool, json: bool) -> None:
    from famulus_pipeline.bilateral import clear_cache, get_cache_size

    size = get_cache_size()
    if clear:
        clear_cache()
    if json:
        print_json({"cleared" if clear else "cache_size": size})
    else:
        print(f"Values cleared: {size}" if clear else f"Cache size: {size}")


def _converse(call: "Call") -> None:
    """A failed request ends its line and not the conversation, but shows in the exit code."""
    typed = sys.stdin.isatty()
    if typed:
        say(_HOW)
        with suppress(ImportError):
            import_module("readline")  # gives input() editing and a history
    failures = 0
    with suppress(EOFError):
        while (line := input("> " if typed else "").strip()).lower() not in ("quit", "exit", "q"):
            try:
                if line.lower() in ("help", "h", "cache", "clear"):
                    say(f"{_HOW} Between calls, use --cache-size and --clear-cache.")
                elif line:
                    call.one(line, in_stream=True)
            except UnfinishedError as error:
                failures += 1
                say(f"error: {error}")
    if failures:
        raise UnfinishedError(f"Assertions without a value: {failures}. Ask for them again.")


def _version() -> str:
    from importlib.metadata import version

    return version("famulus-logic")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    app = App(
        name="bilateral-truth",
        version=_version,
        default_command=bilateral_truth,
        default_parameter=Parameter(negative=()),
        help_format="plaintext",
        exit_on_error=False,
        print_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    words = list(sys.argv[1:] if arguments is None else arguments)
    rest = [word for word in words if word != "--verbose"]
    return exit_code(lambda: app(rest), verbose=rest != words)
