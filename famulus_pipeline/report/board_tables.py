"""The tables that set a board's classifiers side by side."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from famulus_pipeline.project.files import file_name
from famulus_pipeline.report.standings import (
    ALWAYS_INDEPENDENT,
    APART,
    PROBE_ONLY,
    Board,
    Entry,
    Leaderboard,
    Ranking,
    Row,
)
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording, capitalised

_PLAIN = ("macro_f1", "accuracy")
#: The same two, corrected by the reviewed sample. Where they exist, they lead.
_CORRECTED = ("macro_f1_corrected", "accuracy_corrected")
_HEADLINE = (*_CORRECTED, *_PLAIN, "kappa", "trap_rate", "false_related_rate")
#: Full coverage is the rule, so these join them only where someone falls short.
_COVERAGE = ("coverage", "macro_f1_answered", "accuracy_answered")
#: The score that each kind of slice is shown by.
SLICES = {
    "near_miss": "trap_rate",
    "language": "macro_f1",
    "collection": "macro_f1",
    "rule": "accuracy",
}

_EFFORT_DIGITS = {"wall_time": 1, "cost": 4, "cost_per_1000_pairs": 4}


def leaderboard_tables(board: Board, words: Wording) -> list[Table]:
    """The rankings, then those who stand apart, then the scores before review."""
    tables = [ranking_table(ranking, words) for ranking in board["rankings"]]
    return tables + filled([apart_table(board, words), review_table(board["entries"], words)])


def filled(tables: Iterable[Table]) -> list[Table]:
    """Those of the tables that have rows."""
    return [table for table in tables if table.rows]


def shown_name(scored: Row | Entry, words: Wording) -> str:
    """A classifier's name as it stands beside any score of it."""
    name = scored["classifier"]
    if name == ALWAYS_INDEPENDENT:
        return words(name)
    return words("own_gold", name=name) if scored["own_gold"] else name


def headline(scored: Sequence[Mapping[str, Any]]) -> list[str]:
    """The scores to set these side by side with: those that their gold can decide."""
    short = any(metrics["coverage"] != 1 for metrics in scored)
    names = _HEADLINE + _COVERAGE if short else _HEADLINE
    return [name for name in names if any(metrics.get(name) is not None for metrics in scored)]


def leading_score(ranking: Ranking) -> str:
    """The name of the score that decides the order."""
    return (_CORRECTED if ranking.get("corrected") else _PLAIN)[0]


def main_ranking(board: Board) -> Ranking | None:
    """The ranking on all the board's pairs or, without one, the first on a part of them."""
    ranked = (one for one in board["rankings"] if one["rows"][0]["rank"])
    return min(ranked, key=lambda one: one["kind"] == "source pairs", default=None)


def ranking_name(ranking: Ranking) -> str:
    """A name for files."""
    main = ranking["kind"] == "all pairs"
    return "ranking" if main else f"ranking-on-pairs-of-{file_name(ranking['pairs_of'])}"


def ranking_title(ranking: Ranking, words: Wording) -> str:
    """Which pairs a ranking is on."""
    names = ranking["collections"]
    where = ", ".join(names) if len(names) <= 3 else words("many_collections", count=len(names))
    return words(ranking["kind"], pairs=ranking["pairs"], collections=where, split=ranking["split"])


def ranking_table(ranking: Ranking, words: Wording) -> Table:
    """One ranking."""
    notes = []
    if ranking.get("corrected"):
        notes.append(words("note_corrected", reviewed=ranking["reviewed"]))
    if more := ranking.get("reviews_to_settle"):
        notes.append(words("note_to_settle", count=more))
    if any(row["classifier"].startswith(PROBE_ONLY) for row in ranking["rows"]):
        notes.append(words("note_probe_only"))
    names = ranking_name(ranking), ranking_title(ranking, words)
    return _ranked(*names, ranking["rows"], words, notes, tested=ranking["tested"])


def triad_tables(leaderboard: Leaderboard, words: Wording) -> list[Table]:
    """A ranking of the judges for each file of triads."""
    tables = []
    for of in leaderboard.get("triads", []):
        notes = [of["note"]] if of["note"] else []
        title = words("triad_ranking", count=of["triads"], name=of["name"])
        table = _ranked(file_name(of["name"]), title, of["rows"], words, notes, tested=of["tested"])
        table.header[1] = words("judge")
        tables.append(table)
    return tables


def _ranked(
    name: str, title: str, rows: Sequence[Row], words: Wording, notes: list[str], *, tested: bool
) -> Table:
    shown = headline([row["metrics"] for row in rows])
    first = [words("note_intervals" if tested else "note_untested")]
    if tested and any(row["tied"] for row in rows):
        first.append(words("note_tied"))
    return Table(
        name,
        title,
        [words(key) for key in ("rank", "classifier", *shown)],
        [[_rank(row), shown_name(row, words), *_figures(row, shown)] for row in rows],
        words,
        first + notes + _own_gold_note(rows, words),
        shown,
    )


def apart_table(board: Board, words: Wording) -> Table:
    """The classifiers that the ranking on all pairs does not hold, and why."""
    entries = [entry for entry in board["entries"] if entry["standing"] in APART]
    shown = [n for n in headline([entry["metrics"] for entry in entries]) if n not in _HEADLINE[4:]]
    private = board.get("private", [])
    rows: list[list[Cell]] = [
        [
            shown_name(entry, words),
            why_apart(entry, words, private),
            Figure.count(entry["metrics"]["pairs"]),
            *_figures(entry, shown),
        ]
        for entry in entries
    ]
    header = [words(key) for key in ("classifier", "why", "pairs", *shown)]
    notes = [words("note_private")] * any(lacks_private(entry, private) for entry in entries)
    notes += _own_gold_note(entries, words)
    return Table("apart", words("apart"), header, rows, words, notes, shown)


def why_apart(entry: Entry, words: Wording, private: Collection[str] = ()) -> str:
    """Why a classifier that stands apart does, on a board with these private collections."""
    missing = [words("private", name=n) if n in private else n for n in entry["missing"]]
    failed = entry["metrics"]["unanswered"]["error"]
    return words(entry["standing"], missing=", ".join(missing), failed=failed)


def lacks_private(entry: Entry, private: Collection[str]) -> bool:
    """Whether this is a language model that has no run on a private collection."""
    return entry["classifier"].startswith("llm:") and any(n in private for n in entry["missing"])


def review_table(entries: Sequence[Entry], words: Wording) -> Table:
    """Each classifier under the gold as it was made and as it was reviewed."""
    shown = _PLAIN
    rows: list[list[Cell]] = [
        [
            shown_name(entry, words),
            *(Figure(metrics[name]) for name in shown for metrics in (before, entry["metrics"])),
        ]
        for entry in entries
        if (before := entry["before_review"])
    ]
    header = [words(when, metric=words(name)) for name in shown for when in ("before", "after")]
    notes = [words("note_reviewed")]
    return Table("review", words("review"), [words("classifier"), *header], rows, words, notes)


def comparable(board: Board) -> list[Entry]:
    """The ranked classifiers, the best first. They alone share all their pairs."""
    return [entry for entry in board["entries"] if entry["standing"] == "ranked"]


def scores_table(entries: Sequence[Entry], words: Wording) -> Table:
    """Every score that is defined, a column for each classifier."""
    known = entries[0]["metrics"]["intervals"] if entries else []
    names = [name for name in known if any(e["metrics"][name] is not None for e in entries)]
    names.sort(key=lambda name: name not in _CORRECTED)
    rows: list[list[Cell]] = [
        [words(name), *(Figure.of(entry["metrics"], name) for entry in entries)] for name in names
    ]
    header = [words("metric"), *(shown_name(entry, words) for entry in entries)]
    return Table("scores", words("scores"), header, rows, words, scores=names)


def slice_table(entries: Sequence[Entry], facet: str, words: Wording) -> Table:
    """One score for each value of a facet, a column for each of these classifiers."""
    metric = SLICES[facet]
    slices = [entry["metrics"]["slices"][facet] for entry in entries]
    values = slices[0] if slices else {}
    rows: list[list[Cell]] = [
        [value, Figure.count(of["pairs"]), *(Figure.of(each[value], metric) for each in slices)]
        for value, of in values.items()
        if all(value in each for each in slices)
    ]
    # A single language or collection would only repeat the whole.
    if len(rows) == 1 and metric == "macro_f1":
        rows = []
    title = words("slice", metric=words(metric), facet=words(facet))
    header = [words(facet), words("pairs"), *(shown_name(entry, words) for entry in entries)]
    return Table(
        f"by-{facet.replace('_', '-')}", capitalised(title), header, rows, words, scores=[metric]
    )


def effort_table(entries: Sequence[Entry], words: Wording) -> Table:
    """Time, tokens and cost, as far as they are known."""
    known = entries[0]["effort"] if entries else {}
    shown = [key for key in known if any(entry["effort"][key] is not None for entry in entries)]
    rows: list[list[Cell]] = [
        [shown_name(entry, words), *(_effort(entry, key) for key in shown)] for entry in entries
    ]
    header = [words(key) for key in ("classifier", *shown)]
    return Table("effort", words("effort"), header, rows, words)


def _effort(entry: Entry, key: str) -> Figure:
    value = entry["effort"][key]
    slow = key == "pairs_per_second" and (value or 0) < 100
    return Figure(value, digits=2 if slow else _EFFORT_DIGITS.get(key, 0))


def _rank(row: Row) -> str:
    return f"{row['rank'] or ''}{'=' * row['tied']}"


def _figures(scored: Row | Entry, names: Sequence[str]) -> list[Figure]:
    metrics = scored["metrics"]
    # Beside the corrected scores, the plain ones' intervals would claim too much.
    brief = _PLAIN if metrics.get(_CORRECTED[0]) is not None else ()
    return [
        replace(Figure.of(metrics, name), brief=name in brief)
        if name in (*_CORRECTED, *_PLAIN)
        else Figure(metrics.get(name))
        for name in names
    ]


def _own_gold_note(scored: Sequence[Row] | Sequence[Entry], words: Wording) -> list[str]:
    return [words("note_own_gold")] if any(one["own_gold"] for one in scored) else []
