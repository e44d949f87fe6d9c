"""``famulus-logic bench``."""

from typing import Literal


def bench(
    *,
    classifier: str,
    collections: list[str] | None = None,
    mode: Literal["pair", "list"] | None = None,
    decide: Literal["cells", "label", "bilateral"] | None = None,
    samples: int | None = None,
    policy: Literal["classical", "paraconsistent", "paracomplete"] | None = None,
    split: float | None = None,
    train_on: list[str] | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
) -> None:
    """Run a classifier on the benchmarks, and print the leaderboard.

    Parameters
    ----------
    classifier
        lexical, fast, probe-only, nli[:MODEL], llm:MODEL, or module:Class for one of your own.
    collections
        Where it runs, now and in later refreshes. At first everywhere.
    mode
        Ask a language model about each pair (the default), or about a probe's whole list.
    decide
        Have it judge the four cells (the default), name the label, or verify and refute each cell.
    samples
        Votes for each side of a cell, with --decide bilateral.
    policy
        How a bilateral value becomes a verdict; classical by default.
    split
        Train on this share of the groups and score the others, in place of cross-fitting.
    train_on
        Train on these collections, in place of cross-fitting.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests in this call.
    dry_run
        Only say how many requests and tokens are to come.
    """
    from dataclasses import replace

    from famulus_pipeline.cli.declare import declare_and_refresh, print_results
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.pipeline.overrides import BenchOverrides
    from famulus_pipeline.project.folder import Project

    overrides = BenchOverrides.of(
        spec=classifier,
        collections=collections,
        mode=mode,
        decide=decide,
        samples=samples,
        policy=policy,
        split=split,
        train_on=train_on,
    )
    declare_and_refresh(
        Project.open(),
        overrides.declare,
        lambda state: replace(
            overrides.scope(state, say), workers=workers, max_requests=max_requests
        ),
        print_results,
        dry_run=dry_run,
    )
