"""What a race is run on: one board's pairs that every classifier may be asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from famulus_pipeline.classifiers.protocol import PROBE_ONLY
from famulus_pipeline.classifiers.registry import check_spec
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.gold.benchmark import verdicts_on
from famulus_pipeline.gold.verdicts import current_verdicts, read_verdicts
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.overrides import BenchOverrides
from famulus_pipeline.pipeline.stages.runs import why_not_run
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import sentences_of
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.report.standings import precedence
from famulus_pipeline.review.sample import benchmark_pairs
from famulus_pipeline.runs.store import under_verdicts
from famulus_pipeline.scoring.outcomes import Outcomes


@dataclass(frozen=True)
class Course:
    """The pairs have the gold before review, and whole lists, as ``bench`` asks them."""

    board: str
    pairs: pl.DataFrame
    classes: Sequence[str]
    verdicts: list[dict[str, str | None]]
    private: list[str]

    def outcomes(self, answered: pl.DataFrame) -> Outcomes:
        """Some of the pairs with their answers, as they are scored."""
        return Outcomes.of(under_verdicts(answered, self.verdicts), self.classes)


def entered(project: Project, names: Sequence[str]) -> list[ClassifierSpec]:
    """The classifiers of these names, each kept to the collections that the settings give it."""
    specs = {spec.name: spec for spec in (BenchOverrides.of(name).spec for name in names)}
    if len(specs) < 2:
        raise InputError("A race needs two different classifiers at least, such as: fast lexical.")
    for name, spec in specs.items():
        check_spec(project, spec)
        if spec.split or spec.kind == PROBE_ONLY:
            raise InputError(f"{name} answers only some of the pairs, and so cannot race.")
    return [project.settings.classifiers_by_name.get(name, spec) for name, spec in specs.items()]


def choose_course(
    state: State, specs: Sequence[ClassifierSpec], board: str | None, listener: Listener
) -> Course:
    """The board of this name, or else the one that says most about meaning."""
    choose_collections(state.collections, [name for spec in specs for name in spec.train_on])
    open_to_all = []
    for name in state.collections:
        reasons = [why_not_run(state, spec, name) for spec in specs]
        if reason := next(filter(None, reasons), state.obstacle(Partition("benchmark", name))):
            listener.tell(f"Left out: {reason}.")
        else:
            open_to_all.append(name)
    pairs = benchmark_pairs(state.project, open_to_all)
    sizes = dict(pairs["board"].value_counts().iter_rows())
    boards = sorted(sizes, key=lambda name: (precedence(name), -sizes[name], name))
    if not boards:
        raise InputError("There are no pairs that all of these classifiers may be asked.")
    if board is not None and board not in boards:
        raise InputError(f"They cannot race on a board {board}. Choose from: {', '.join(boards)}.")
    pairs = pairs.filter(board=board or boards[0])
    return Course(
        board or boards[0],
        pairs,
        sentences_of(state, pairs["collection"][0]).get("classes", LABELS),
        verdicts_on(pairs, current_verdicts(read_verdicts(state.project)).values()),
        [name for name, collection in state.collections.items() if collection.private],
    )
