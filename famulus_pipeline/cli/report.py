"""``famulus-logic report`` and ``compare``. They only read, and never load Dagster."""

from typing import TYPE_CHECKING

from famulus_pipeline.cli.terminal import console, print_json, say

if TYPE_CHECKING:
    from famulus_pipeline.project.folder import Project


def report(*, run: str | None = None, json: bool = False) -> None:
    """Print the leaderboards, or the error matrix and all scores of one run.

    Parameters
    ----------
    run
        The id of a run, or the name of a classifier for its runs pooled.
    json
        Print JSON instead of tables.
    """
    from famulus_pipeline.project.folder import Project

    project = Project.open()
    if run is None:
        _leaderboard(project, json=json)
    else:
        _details(project, run, json=json)


def compare(a: str, b: str, /, *, json: bool = False) -> None:
    """Test whether two classifiers differ, on the pairs that both have answered.

    Parameters
    ----------
    a
        The name of a classifier, or the id of a run.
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


def _leaderboard(project: "Project", *, json: bool) -> None:
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.report.leaderboard import read_leaderboard
    from famulus_pipeline.report.terminal import print_leaderboard

    leaderboard = read_leaderboard(project.runs)
    if json:
        print_json({"format": FORMAT, **leaderboard})
    else:
        print_leaderboard(leaderboard, console())
        if leaderboard["boards"]:
            say("`famulus-logic report --run CLASSIFIER` shows its error matrix and run ids.")
    _say_if_outdated(project)


def _details(project: "Project", name: str, *, json: bool) -> None:
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.report.details import classifier_entries, print_details, run_entry
    from famulus_pipeline.report.leaderboard import read_leaderboard, runs_named

    record = runs_named(project.runs, name)[0]
    if record.run_id == name:
        if json:
            print_json({"format": FORMAT, **record.model_dump()})
        else:
            print_details([run_entry(project.runs, record)], record, console())
        return
    entries = classifier_entries(read_leaderboard(project.runs), record.classifier)
    if json:
        print_json({"format": FORMAT, "boards": [{**gold, **entry} for gold, entry in entries]})
    else:
        print_details(entries, None, console())
    _say_if_outdated(project)


def _say_if_outdated(project: "Project") -> None:
    from famulus_pipeline.pipeline.status import outdated

    for note in outdated(project):
        say(note)
