"""``famulus-logic refresh``."""

from typing import Annotated

from cyclopts import Parameter


def refresh(
    *,
    dry_run: bool = False,
    rebuild: Annotated[list[str] | None, Parameter(consume_multiple=0)] = None,
    workers: int | None = None,
    max_requests: int | None = None,
    yes: bool = False,
) -> None:
    """Bring all that is stale up to date, and print the leaderboard.

    Parameters
    ----------
    dry_run
        Only say what is stale, why, and what requests, tokens and money it would take.
    rebuild
        Give up what is kept from an earlier release, and pay for building it anew: the benchmarks
        and runs of these collections or, without a name, all of them and the arguments too.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests in this call.
    yes
        Do not ask before spending more than a million tokens.
    """
    import famulus_pipeline as famulus
    from famulus_pipeline.cli.declare import print_results, terminal_listener
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.project.folder import SETTINGS_FILE

    if not ((home := famulus.open_project().home) / SETTINGS_FILE).exists():
        say(f"{home} has no {SETTINGS_FILE} yet. Start with init or harvest.")
        return
    with terminal_listener(print_results, yes=yes) as listener:
        result = famulus.refresh(
            rebuild=rebuild,
            workers=workers,
            max_requests=max_requests,
            dry_run=dry_run,
            listener=listener,
        )
    if dry_run:
        print(result)
