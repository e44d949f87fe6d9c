"""``famulus-logic refresh``."""


def refresh(
    *, dry_run: bool = False, workers: int | None = None, max_requests: int | None = None
) -> None:
    """Bring all that is stale up to date, and print the leaderboard.

    Parameters
    ----------
    dry_run
        Only say what is stale, why, and how many model requests it would take.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests in this call.
    """
    from famulus_pipeline.cli.declare import build, print_plan, print_results
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.project.folder import SETTINGS_FILE, Project

    project, scope = Project.open(), Scope(workers=workers, max_requests=max_requests)
    if not (project.home / SETTINGS_FILE).exists():
        say(f"{project.home} has no {SETTINGS_FILE} yet. Start with init or harvest.")
    elif dry_run:
        print_plan(project, scope)
    else:
        outcome = build(project, scope)
        if not outcome.built and not outcome.failures:
            say("Everything is up to date.")
        print_results(read_state(project))
        outcome.raise_if_incomplete()
