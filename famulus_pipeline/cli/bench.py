"""``famulus-logic bench``."""

from typing import Literal


def bench(
    *,
    classifier: str,
    collections: list[str] | None = None,
    board: list[str] | None = None,
    sample: int | None = None,
    mode: Literal["pair", "list"] | None = None,
    decide: Literal["cells", "label", "bilateral"] | None = None,
    samples: int | None = None,
    policy: Literal["classical", "paraconsistent", "paracomplete"] | None = None,
    split: float | None = None,
    train_on: list[str] | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    yes: bool = False,
) -> None:
    """Run a classifier on the benchmarks, and print the leaderboard.

    Parameters
    ----------
    classifier
        lexical, fast, probe-only, nli[:MODEL], llm:MODEL, or module:Class for one of your own.
    collections
        Where it runs, now and in later refreshes. At first everywhere.
    board
        Only on this gold: constructed, generated, or the name of an imported collection.
    sample
        Only on so many groups of pairs of each collection. A later full run pays only for the rest.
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
        Only say what requests, tokens and money it would take.
    yes
        Do not ask before spending more than a million tokens.
    """
    import famulus_pipeline as famulus
    from famulus_pipeline.cli.declare import print_results, terminal_listener

    with terminal_listener(print_results, yes=yes) as listener:
        result = famulus.bench(
            classifier,
            collections=collections or (),
            board=board or (),
            sample=sample,
            mode=mode,
            decide=decide,
            samples=samples,
            policy=policy,
            split=split,
            train_on=train_on or (),
            workers=workers,
            max_requests=max_requests,
            dry_run=dry_run,
            listener=listener,
        )
    if dry_run:
        print(result)
