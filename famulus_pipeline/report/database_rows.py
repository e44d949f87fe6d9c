"""Run records and rankings as flat rows, with the same columns whatever the project holds."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import orjson
import polars as pl

from famulus_pipeline.logic.relations import LABELS, UNANSWERED
from famulus_pipeline.project.tables import PREDICTIONS
from famulus_pipeline.report.standings import Board, Entry, Leaderboard, Ranking, Row
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.scoring.correction import CORRECTED
from famulus_pipeline.scoring.metrics import score

JSON_COLUMNS = ("matrix", "coarse_matrix", "properties", "task", "environment", "usage", "metrics")


def _typed(dtype: Any, names: str | Sequence[str]) -> dict[str, Any]:
    return dict.fromkeys(names.split() if isinstance(names, str) else names, dtype)


@cache
def _scores() -> list[str]:
    """The name of every score, so that a new one needs no change here."""
    return list(score(PREDICTIONS.to_frame(), LABELS)["intervals"])


def runs_frame(records: Sequence[RunRecord], current: Collection[str]) -> pl.DataFrame:
    """A row for each run."""
    schema = {
        **_typed(pl.String, "run_id classifier collection board"),
        **_typed(pl.Boolean, "current finished own_gold private"),
        **_typed(pl.Int64, "pairs"),
        **_typed(pl.Float64, [name for name in _scores() if name not in CORRECTED]),
        **_typed(pl.Int64, UNANSWERED),
        **_typed(pl.String, "created_at parent version model mode decision benchmark_sha256"),
        **_typed(pl.List(pl.String), "classes train_on"),
        **_typed(pl.Float64, "split wall_time pairs_per_second latency_p50 latency_p95 cost"),
        **_typed(pl.Int64, "sample requests cached retries tokens_in tokens_cached tokens_out"),
        **_typed(pl.String, "host python git_commit"),
        **_typed(pl.Boolean, "git_dirty"),
        **_typed(pl.String, JSON_COLUMNS),
    }
    return _frame([_run(record, record.run_id in current) for record in records], schema)


def standings_frame(leaderboard: Leaderboard) -> pl.DataFrame:
    """A row for each classifier on its own pairs, and one for each line of another ranking."""
    schema = {
        **_typed(pl.String, "board classifier standing ranking"),
        **_typed(pl.Int64, "rank"),
        **_typed(pl.Boolean, "tied own_gold own_pairs earlier_benchmark"),
        **_typed(pl.Int64, "pairs reviewed reviews_to_settle"),
        **_typed(
            pl.Float64, [f"{name}{end}" for name in _scores() for end in ("", "_low", "_high")]
        ),
        **_typed(pl.Float64, "wall_time pairs_per_second cost"),
        **_typed(pl.Int64, "tokens_in tokens_out"),
        **_typed(pl.List(pl.String), "collections run_ids"),
    }
    rows = [
        {"board": board["board"], "earlier_benchmark": bool(board.get("earlier")), **row}
        for board in leaderboard["boards"]
        for row in _standings(board)
    ]
    rows += [
        {
            "board": f"triads:{ranking['name']}",
            "ranking": "triads",
            "own_pairs": False,
            **_line(row),
        }
        for ranking in leaderboard.get("triads", [])
        for row in ranking["rows"]
    ]
    return _frame(rows, schema)


def _run(record: RunRecord, current: bool) -> dict[str, Any]:
    row = {
        **record.environment,
        **record.usage,
        **record.metrics,
        **record.metrics["unanswered"],
        **dict(record),
        "current": current,
    }
    return row | {
        name: None if row[name] is None else orjson.dumps(row[name]).decode()
        for name in JSON_COLUMNS
    }


def _standings(board: Board) -> Iterator[dict[str, Any]]:
    main = {
        row["classifier"]: _line(row) | _review(ranking)
        for ranking in board["rankings"]
        if ranking["kind"] == "all pairs"
        for row in ranking["rows"]
    }
    for entry in board["entries"]:
        runs = entry["runs"]
        yield {
            **(main.get(entry["classifier"]) or _line(entry)),
            **entry["effort"],
            "standing": entry["standing"],
            "own_pairs": True,
            "collections": list(runs),
            "run_ids": list(runs.values()),
        }
    for ranking in board["rankings"]:
        kind = ranking["kind"]
        name = kind if kind == "all pairs" else f"{kind} of {ranking['pairs_of']}"
        for row in ranking["rows"]:
            where = {"ranking": name, "own_pairs": False, "collections": ranking["collections"]}
            yield _line(row) | _review(ranking) | where


def _review(ranking: Ranking) -> dict[str, Any]:
    return {name: ranking.get(name) for name in ("reviewed", "reviews_to_settle")}


def _line(scored: Row | Entry) -> dict[str, Any]:
    metrics = scored["metrics"]
    bounds = {
        f"{name}_{end}": bound
        for name, interval in metrics["intervals"].items()
        if interval
        for end, bound in zip(("low", "high"), interval, strict=True)
    }
    return {**scored, **metrics, **bounds}


def _frame(rows: Sequence[Mapping[str, Any]], schema: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema=schema)
