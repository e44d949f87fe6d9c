"""``famulus-logic report`` and ``compare``. They only read, and never load Dagster."""

from pathlib import Path
from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import console, print_json, say

if TYPE_CHECKING:
    from famulus_pipeline.project.folder import Project


def report(*, run: str | None = None, json: bool = False, frozen: Path | None = None) -> None:
    """Print the leaderboards, or the error matrix and all scores of one run.

    Parameters
    ----------
    run
        The id of a run, or the name of a classifier for its runs pooled.
    json
        Print JSON instead of tables.
    frozen
        An archive of freeze: check it, and compute its tables again.
    """
    from famulus_pipeline.project.folder import Project

    if frozen:
        from famulus_pipeline.frozen.load import load_frozen

        with load_frozen(frozen, say) as project:
            _print(project.runs, run, json=json, frozen=True)
        say("Every checksum holds, and the tables are those that were frozen.")
        return
    project = Project.open()
    _print(project.runs, run, json=json)
    if not (run or json):
        say("`famulus-logic report --run CLASSIFIER` shows its error matrix and run ids.")
    _say_if_outdated(project)


def compare(a: str, b: str, /, *, json: bool = False) -> None:
    """Test whether two classifiers differ, on the pairs that both have answered.

    Parameters
    ----------
    a
        The name of a classifier or of a judge of triads, or the id of a run.
    b
        The one to compare it with.
    json
        Print JSON instead of tables, with a test for every score.
    """
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.report import comparison, terminal
    from famulus_pipeline.report.wording import Wording

    project, words = Project.open(), Wording()
    boards = comparison.compare(project.runs, a, b)
    if json:
        print_json({"format": FORMAT, "boards": boards})
    else:
        for found in boards:
            title = words.board_title(found["board"])
            terminal.print_heading(title, words.board_note(found), console())
            terminal.print_tables([comparison.comparison_table(found, words)], console())
    _say_if_outdated(project)


def _print(runs: Path, name: str | None, *, json: bool, frozen: bool = False) -> None:
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.report.leaderboard import read_leaderboard, with_latest_triads
    from famulus_pipeline.report.terminal import print_leaderboard

    if name is not None:
        _print_run(runs, name, json=json)
        return
    leaderboard = read_leaderboard(runs) if frozen else with_latest_triads(runs)
    if json:
        print_json({"format": FORMAT, **leaderboard})
    else:
        print_leaderboard(leaderboard, console())


def _print_run(runs: Path, name: str, *, json: bool) -> None:
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.report.details import classifier_entries, print_details, run_entry
    from famulus_pipeline.report.leaderboard import read_leaderboard, runs_named

    record = runs_named(runs, name)[0]
    if record.run_id == name:
        if json:
            print_json({"format": FORMAT, **record.model_dump()})
        else:
            print_details([run_entry(runs, record)], record, console())
        return
    entries = classifier_entries(read_leaderboard(runs), record.classifier)
    if json:
        print_json({"format": FORMAT, "boards": [{**gold, **entry} for gold, entry in entries]})
    else:
        print_details(entries, None, console())


def _say_if_outdated(project: "Project") -> None:
    from famulus_pipeline.pipeline.status import outdated

    for note in outdated(project):
        say(note)
