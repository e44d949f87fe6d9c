"""What the leaderboard says of a classifier: whether to choose it, and how far to trust it."""

from famulus_pipeline.ask.findings import Precision
from famulus_pipeline.classifiers.registry import check_spec
from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.results import LEADERBOARD, current_runs
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline.report.standings import Board

#: Gold written for the archive's own sentences is most like the job; that of rules least.
_LIKENESS = ("generated", "imported", "constructed")


def best_local(state: State) -> ClassifierSpec:
    """The best-ranked classifier that runs on this machine; ``lexical`` if none is ranked."""
    declared = state.project.settings.classifiers_by_name
    for board in _boards(state):
        ranked = [ranking for ranking in board["rankings"] if ranking["kind"] == "all pairs"]
        for row in (row for ranking in ranked for row in ranking["rows"]):
            spec = declared.get(row["classifier"])
            if spec and row["rank"] and not row["own_gold"] and _runs_here(state, spec):
                return spec
    return ClassifierSpec(spec="lexical")


def precision_of(state: State, spec: ClassifierSpec) -> list[Precision]:
    """On each board where the classifier's runs are finished and still current."""
    current = set(current_runs(state)[0])
    return [
        Precision(
            board=board["board"],
            pairs=metrics["pairs"],
            own_gold=entry["own_gold"],
            distractors=metrics["distractors"]["answered"] > 0,
            related=metrics["related_precision"],
            interval=metrics["intervals"]["related_precision"],
            by_relation={name: of["precision"] for name, of in metrics["per_class"].items()},
        )
        for board in _boards(state)
        for entry in board["entries"]
        if entry["classifier"] == spec.name
        and entry["standing"] != "unfinished"
        and current.issuperset(entry["runs"].values())
        for metrics in [entry["metrics"]]
    ]


def _boards(state: State) -> list[Board]:
    boards = read_leaderboard(state.project.runs)["boards"] if state.intact(LEADERBOARD) else []
    return sorted(boards, key=lambda board: _LIKENESS.index(board["board"].partition(":")[0]))


def _runs_here(state: State, spec: ClassifierSpec) -> bool:
    try:
        check_spec(state.project, spec)
    except InputError:
        return False
    return not (spec.language_model and is_remote(state.project, spec.language_model))
