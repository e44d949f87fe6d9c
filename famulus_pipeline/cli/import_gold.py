"""``famulus-logic import``."""

from pathlib import Path
from typing import Literal

from famulus_pipeline.cli.terminal import say


def import_gold(
    file: Path,
    /,
    *,
    collection: str,
    language: str | None = None,
    labels: list[str] | None = None,
    swap_half: bool = False,
    credit: str | None = None,
    licence: str | None = None,
    labelled_by: Literal["people", "model", "unstated"] | None = None,
    distractors: bool = False,
    private: bool = False,
) -> None:
    """Add outside gold as a collection with a leaderboard of its own.

    Parameters
    ----------
    file
        A table (CSV, TSV, xlsx or JSON) with sentence, probe, label; an export of Label Studio or
        Argilla; or SICK, GLUE, FraCaS, XNLI, SNLI or MED.
    collection
        Its name. An earlier import of that name is replaced; its credit, licence and labeller stay.
    language
        A code such as de: which language to take from the file, or which one it is in.
    labels
        The words that the numbers 0, 1, 2... stand for, as in: entailment neutral contradiction.
    swap_half
        Turn a seeded half of the pairs round, for sets whose stronger sentence always comes first.
    credit
        Who made the set. Published sets bring their own.
    licence
        Its licence. Published sets bring their own.
    labelled_by
        Who gave the labels. Only those by people get the gold status human.
    distractors
        Put each sentence among others of the set, which are assumed to be unrelated to its probe.
    private
        Keep the text from remote models and out of reports and git.
    """
    from famulus_pipeline.cli.declare import declare_and_refresh
    from famulus_pipeline.gold.imports.destination import Destination
    from famulus_pipeline.gold.imports.intake import account, take_in
    from famulus_pipeline.gold.imports.reviewed import review_of
    from famulus_pipeline.pipeline.manifest import Partition
    from famulus_pipeline.pipeline.scope import Scope
    from famulus_pipeline.project.folder import Project

    project = Project.open()
    destination = Destination.of(project, collection, distractors=distractors, private=private)
    intake = take_in(
        file.expanduser(),
        language=language,
        swap_seed=project.settings.task.seed if swap_half else None,
        credit=credit,
        licence=licence,
        labelled_by=labelled_by,
        labels=labels or (),
        earlier=destination.earlier,
    )
    name, replaces = destination.name, destination.known is not None
    with destination.holding(intake):
        declare_and_refresh(
            project,
            destination.declare,
            lambda _: Scope([Partition("benchmark", name)]),
            lambda state: print(
                f"{name}: " + "\n".join(account(intake, review_of(state.project, name)))
            ),
        )
    say(
        f"{'Replaced' if replaces else 'Wrote'} {destination.gold}. "
        "To score classifiers on it, run famulus-logic bench or refresh."
    )
