"""``famulus-logic ask``."""


def ask(
    claim: str,
    /,
    *,
    classifier: str | None = None,
    collections: list[str] | None = None,
    top: int = 50,
    json: bool = False,
) -> None:
    """Find the archive's sentences for and against a claim.

    Parameters
    ----------
    claim
        A statement, in quotes.
    classifier
        A spec, or a name from the leaderboard. Default: the best-ranked that runs on this machine.
    collections
        Where to search; all harvested collections unless named.
    top
        How many of the nearest statements the classifier judges.
    json
        Print JSON instead of text.
    """
    from dataclasses import asdict

    from famulus_pipeline.ask import asking, render
    from famulus_pipeline.cli.declare import terminal_listener
    from famulus_pipeline.cli.terminal import print_json
    from famulus_pipeline.project.errors import UnfinishedError
    from famulus_pipeline.project.files import FORMAT
    from famulus_pipeline.project.text import printable

    with terminal_listener() as listener:
        findings = asking.ask(
            claim, classifier=classifier, collections=collections or (), top=top, listener=listener
        )
    if json:
        print_json({"format": FORMAT, **asdict(findings)})
    else:
        print("\n".join(map(printable, render.lines_of(findings))))
    if findings.unfinished:
        raise UnfinishedError("\n".join(findings.unfinished))
