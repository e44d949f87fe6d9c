"""``famulus-logic ask``."""

from pathlib import Path

from famulus_pipeline.project.errors import InputError, UnfinishedError


def ask(
    claim: str | None = None,
    /,
    *,
    file: Path | None = None,
    classifier: str | None = None,
    collections: list[str] | None = None,
    top: int | None = None,
    csv: Path | None = None,
    json: bool = False,
    dry_run: bool = False,
    yes: bool = False,
) -> None:
    """Find the archive's passages for and against a claim, and write them to a page in runs/ask.

    Parameters
    ----------
    claim
        A statement, in quotes.
    file
        Several claims instead: a text with one on each line, or a table with a column `claim`.
    classifier
        Who judges: a spec, or a name from the leaderboard. Default: the best on this machine by
        gold about meaning, and else nli.
    collections
        Where to search; all harvested collections unless named.
    top
        How many of the nearest sentences are judged. Default: 12, or 50 by words alone.
    csv
        Also write the passages to this table.
    json
        Print JSON instead of text.
    dry_run
        Only search, and tell what the judging would cost.
    yes
        Do not ask before spending more than a million tokens.
    """
    if (claim is None) == (file is None):
        raise InputError('Give one claim in quotes, as in ask "Bees sleep.", or --file CLAIMS.')

    from dataclasses import asdict

    from famulus_pipeline.ask import export, render
    from famulus_pipeline.ask.asking import ask_all
    from famulus_pipeline.ask.claims import read_claims
    from famulus_pipeline.cli.declare import terminal_listener
    from famulus_pipeline.cli.terminal import print_json, say
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.project.text import printable

    project, claims = Project.open(), read_claims(file) if file else [claim or ""]
    if csv and (csv.is_dir() or (file and csv.resolve() == file.resolve())):
        raise InputError(f"{csv} is a folder or holds the claims. Give --csv another name.")
    with terminal_listener(yes=yes) as listener:
        answers = ask_all(
            claims,
            classifier=classifier,
            collections=collections or (),
            top=top,
            dry_run=dry_run,
            project=project,
            listener=listener,
        )
    if json:
        found = {"claims": list(map(asdict, answers))} if file else asdict(answers[0])
        print_json({"format": FORMAT, **found})
    else:
        blocks = [*map(render.lines_of, answers), render.notes_of(answers, dry_run=dry_run)]
        print("\n\n".join("\n".join(map(printable, lines)) for lines in blocks))
    if not dry_run:
        say(f"Page: {export.write_page(project, answers)}")
        if csv:
            export.write_table(project, csv, answers)
    if answers[0].unfinished:
        raise UnfinishedError("\n".join(answers[0].unfinished))
