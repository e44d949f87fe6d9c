"""``famulus-logic cluster``."""

from cyclopts import App

from famulus_pipeline.cli.terminal import say

cluster = App(name="cluster", help="Work on the project with several machines.")


@cluster.command(sort_key=0)
def setup(
    *, postgres: str | None = None, redis: str | None = None, own_machines: list[str] | None = None
) -> None:
    """Write the settings, and move the answer cache to Postgres.

    Passwords are read from FAMULUS_POSTGRES_PASSWORD and FAMULUS_REDIS_PASSWORD.

    Parameters
    ----------
    postgres
        As postgresql://USER@HOST/DATABASE. Each project needs a database of its own.
    redis
        As redis://HOST/NUMBER. Each project needs a number of its own.
    own_machines
        Further hosts that may see private text. This one is always listed.
    """
    from famulus_pipeline.assets.instance import open_instance
    from famulus_pipeline.cluster.setup import set_up
    from famulus_pipeline.project.folder import Project

    project = set_up(Project.open(), postgres, redis, own_machines or ())
    open_instance(project).dispose()
    say("Wrote [cluster] in famulus.toml, and dagster.yaml. The answers are in Postgres.")
    say("On each machine, in this folder, run: famulus-logic cluster worker")


@cluster.command(sort_key=1)
def worker(*, runs: int = 1) -> None:
    """Carry out the project's runs on this machine, until Ctrl-C.

    Parameters
    ----------
    runs
        How many at a time.
    """
    from famulus_pipeline.assets.instance import close_dead_runs, open_instance
    from famulus_pipeline.cluster.privacy import check_worker
    from famulus_pipeline.cluster.setup import open_cluster_project
    from famulus_pipeline.project.errors import InputError

    if runs < 1:
        raise InputError(f"--runs must be 1 or more, not {runs}.")
    check_worker(project := open_cluster_project())
    with open_instance(project) as instance:
        close_dead_runs(instance, project)

    from famulus_pipeline.cluster.worker import work

    work(project, runs, say)


@cluster.command(sort_key=2)
def status() -> None:
    """List the workers that are running, and count the runs that wait for one."""
    from famulus_pipeline.cluster.setup import open_cluster_project

    project = open_cluster_project()

    from famulus_pipeline.cluster.broker import running_workers, waiting_runs

    print(f"Workers: {', '.join(running_workers(project)) or 'none'}")
    print(f"Waiting runs: {waiting_runs(project)}")


@cluster.command(sort_key=3)
def leave() -> None:
    """Go back to one machine, with every answer. Stop the workers first."""
    from famulus_pipeline.cluster.setup import leave
    from famulus_pipeline.project.folder import Project

    leave(Project.open())
    say("The project works on this machine alone. The answers are in runs/answers.sqlite.")
