"""The tables that set a board's classifiers side by side."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from famulus_pipeline.project.files import file_name
from famulus_pipeline.report.standings import (
    ALWAYS_INDEPENDENT,
    APART,
    PROBE_ONLY,
    Board,
    Entry,
    Ranking,
    Row,
)
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording

#: The scores of a ranking. The first two show their intervals.
_HEADLINE = ("macro_f1", "accuracy", "kappa", "trap_rate", "false_related_rate")
#: Full coverage is the rule, so these join them only where someone falls short.
_COVERAGE = ("coverage", "accuracy_answered")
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
    return [name for name in names if any(metrics[name] is not None for metrics in scored)]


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
    rows = ranking["rows"]
    shown = headline([row["metrics"] for row in rows])
    notes = [words("note_intervals" if ranking["tested"] else "note_untested")]
    if ranking["tested"] and any(row["tied"] for row in rows):
        notes.append(words("note_tied"))
    if any(row["classifier"].startswith(PROBE_ONLY) for row in rows):
        notes.append(words("note_probe_only"))
    return Table(
        ranking_name(ranking),
        ranking_title(ranking, words),
        [words(key) for key in ("rank", "classifier", *shown)],
        [[_rank(row), shown_name(row, words), *_figures(row, shown)] for row in rows],
        words,
        notes + _own_gold_note(rows, words),
    )


def apart_table(board: Board, words: Wording) -> Table:
    """The classifiers that no ranking holds, and why."""
    entries = [entry for entry in board["entries"] if entry["standing"] in APART]
    shown = [n for n in headline([entry["metrics"] for entry in entries]) if n not in _HEADLINE[2:]]
    rows: list[list[Cell]] = [
        [
            shown_name(entry, words),
            why_apart(entry, words),
            Figure.count(entry["metrics"]["pairs"]),
            *_figures(entry, shown),
        ]
        for entry in entries
    ]
    header = [words(key) for key in ("classifier", "why", "pairs", *shown)]
    return Table("apart", words("apart"), header, rows, words, _own_gold_note(entries, words))


def why_apart(entry: Entry, words: Wording) -> str:
    """Why a classifier that stands apart does."""
    failed = entry["metrics"]["unanswered"]["error"]
    return words(entry["standing"], missing=", ".join(entry["missing"]), failed=failed)


def review_table(entries: Sequence[Entry], words: Wording) -> Table:
    """Each classifier under the gold as it was made and as it was reviewed."""
    shown = _HEADLINE[:2]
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
    names = entries[0]["metrics"]["intervals"] if entries else []
    rows: list[list[Cell]] = [
        [words(name), *(Figure.of(entry["metrics"], name) for entry in entries)]
        for name in names
        if any(entry["metrics"][name] is not None for entry in entries)
    ]
    header = [words("metric"), *(shown_name(entry, words) for entry in entries)]
    return Table("scores", words("scores"), header, rows, words)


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
    return Table(f"by-{facet.replace('_', '-')}", title[0].upper() + title[1:], header, rows, words)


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
    return [Figure.of(metrics, n) if n in _HEADLINE[:2] else Figure(metrics[n]) for n in names]


def _own_gold_note(scored: Sequence[Row] | Sequence[Entry], words: Wording) -> list[str]:
    return [words("note_own_gold")] if any(one["own_gold"] for one in scored) else []
