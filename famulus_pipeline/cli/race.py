"""``famulus-logic race``."""

from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import console, print_json, say

if TYPE_CHECKING:
    from famulus_pipeline.race.racing import RaceResult


def race(
    *names: str,
    board: str | None = None,
    sample: int | None = None,
    workers: int | None = None,
    max_requests: int | None = None,
    dry_run: bool = False,
    yes: bool = False,
    json: bool = False,
) -> None:
    """Put classifiers in order, asking each only until its place is settled.

    Parameters
    ----------
    names
        Two or more, as on the leaderboard: fast, llm:qwen3:8b+mode=list, ...
    board
        The gold to race on. By default imported gold, else generated, else constructed.
    sample
        Stop after this many groups of pairs, settled or not.
    workers
        Requests in flight to one endpoint.
    max_requests
        Send no more than this many requests in this call.
    dry_run
        Only say what the first stage would ask, and what the race could ask at most.
    yes
        Do not ask before a race that could take more than a million tokens.
    json
        Print JSON instead of a table.
    """
    from dataclasses import asdict

    from famulus_pipeline.cli.declare import terminal_listener
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.race import racing

    project = Project.open()
    with terminal_listener(yes=yes) as listener:
        if dry_run:
            bounds = racing.estimate_race(
                project, names, board=board, sample=sample, listener=listener
            )
            for title, estimate in zip(("The first stage", "At most"), bounds, strict=True):
                print(f"{title}: {estimate}")
                for model, own in estimate.by_model.items():
                    print(f"  {model}: {own}")
            return
        result = racing.race(
            names,
            project=project,
            board=board,
            sample=sample,
            workers=workers,
            max_requests=max_requests,
            listener=listener,
        )
    if json:
        print_json({"format": FORMAT, **asdict(result)})
    else:
        _print(result)
        say("A race stores no run. A later `famulus-logic bench` pays only for the other pairs.")


def _print(result: "RaceResult") -> None:
    from famulus_pipeline.report.table import Cell, Figure, Table
    from famulus_pipeline.report.terminal import print_tables
    from famulus_pipeline.report.wording import Wording

    words, finishes = Wording(), result.classifiers.values()
    columns: dict[str, list[Cell]] = {
        "place": [str(place) for place in range(1, len(finishes) + 1)],
        "classifier": list(result.order),
        "pairs asked": [Figure.count(finish.pairs) for finish in finishes],
        "macro F1 on those": [Figure(finish.macro_f1, digits=2) for finish in finishes],
    }
    if any(finish.tokens for finish in finishes):
        columns["tokens"] = [Figure.count(finish.tokens) for finish in finishes]
    if any(finish.cost for finish in finishes):
        columns["cost"] = [Figure(finish.cost, digits=4) for finish in finishes]
    share = sum(finish.pairs for finish in finishes) / len(finishes) / result.pairs
    notes = [f"{a} and {b} could not be told apart." for a, b in result.undecided]
    notes += [
        f"The order is {'' if result.settled else 'not '}settled, after {share:.0%} of the pairs "
        "that full runs would ask.",
        "It goes by the gold as it stands. Only the leaderboard corrects for errors in the gold.",
    ]
    title = f"{words.board_title(result.board)} ({result.pairs:,} pairs)"
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    print_tables([Table("race", title, list(columns), rows, words, notes)], console())
