"""Which classifier judges a claim if the user names none. Rule gold has no say in it."""

from famulus_pipeline.classifiers.nli.models import has_extra
from famulus_pipeline.classifiers.registry import check_spec, learns
from famulus_pipeline.gold.benchmark import ASKED
from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.pipeline.stages.results import LEADERBOARD
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline.report.standings import Board

#: The most like the job first: the user's own marks, then gold on the archive's own sentences.
_LIKENESS = (ASKED, "generated", "imported")
#: On fewer marks a classifier wins by luck.
FEWEST_MARKS = 10
#: To be the best of the word matchers is not enough for one that is more often wrong than right.
_LEAST_ACCURACY = 0.5
_NLI = ClassifierSpec(spec="nli")


def default_classifier(state: State) -> ClassifierSpec | None:
    """The best that runs on this machine by gold about meaning; else ``nli``, if it is there."""
    for board in boards_on_meaning(state):
        if best := _best_on(state, board):
            return best
    return _NLI if has_extra() else None


def boards_on_meaning(state: State) -> list[Board]:
    """The leaderboard's boards but that of rule gold, in the order in which they count."""
    boards = read_leaderboard(state.project.runs)["boards"] if state.intact(LEADERBOARD) else []
    return [each for kind in _LIKENESS for each in boards if each["board"].split(":")[0] == kind]


def _best_on(state: State, board: Board) -> ClassifierSpec | None:
    declared = state.project.settings.classifiers_by_name
    rows = [
        row
        for ranking in board["rankings"]
        if ranking["kind"] == "all pairs"
        if board["board"] != ASKED or ranking["pairs"] >= FEWEST_MARKS
        for row in ranking["rows"]
        if row["rank"] and not row["own_gold"] and row["classifier"] in declared
    ]
    for row in rows:
        spec = declared[row["classifier"]]
        if not _runs_here(state, spec):
            continue
        if _goes_by_words(state, spec) and row["metrics"]["accuracy"] < _LEAST_ACCURACY:
            continue
        if not (has_extra() and _goes_by_words(state, spec)):
            return spec
        # It wins on pairs that share their words, as most gold does and a claim and a book do
        # not. So it takes the place of nli only by beating it on the user's own marks.
        if board["board"] == ASKED and _NLI.name in row["beats"]:
            return spec
    return None


def _goes_by_words(state: State, spec: ClassifierSpec) -> bool:
    return spec.kind in ("lexical", "fast") or (spec.kind == "nli" and learns(state.project, spec))


def _runs_here(state: State, spec: ClassifierSpec) -> bool:
    try:
        check_spec(state.project, spec)
    except InputError:
        return False
    return not (spec.language_model and is_remote(state.project, spec.language_model))
