"""What a person wants to see on a materialisation."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import dagster as dg

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import boards_of, probes_of, runs_of, sentences_of

if TYPE_CHECKING:
    from famulus_pipeline.project.shelf import Kept

_Metadata = dict[str, Any]
_ROWS_SHOWN = 7
_SCORES = ("pairs", "macro_f1", "accuracy", "kappa", "trap_rate", "coverage")
_USAGE = {
    "requests": "requests",
    "cached": "cache hits",
    "tokens_in": "tokens in",
    "tokens_out": "tokens out",
    "retries": "retries",
    "cost": "cost",
}


def metadata_of(state: State, partition: Partition) -> _Metadata:
    """Counts, sample rows and tables of a built partition."""
    if reason := state.stages[partition.stage].why_excluded(state, partition.key):
        return {"no run": reason}
    describe = _DESCRIBERS.get(partition.stage, _files)
    return {
        key: round(value, 4) if isinstance(value, float) else value
        for key, value in describe(state, partition).items()
        if value is not None
    }


def _sentences(state: State, partition: Partition) -> _Metadata:
    summary = sentences_of(state, partition.key)
    return {
        "dagster/row_count": summary["sentences"],
        **summary.get("stats", {}),
        **summary.get("about", {}),
        "languages": summary["languages"],
        "sample": _rows(state, partition, "sample", "id", ["document", "language", "reading"]),
    }


def _probes(state: State, partition: Partition) -> _Metadata:
    summary = probes_of(state, partition.key)
    return {
        "dagster/row_count": summary["probes"],
        **{key: summary.get(key) for key in ("sentences", "label", "near_miss", "gold_status")},
        **{
            f"{model}: {title}": figure
            for model, usage in summary["writing"].get("usage", {}).items()
            for title, figure in _usage(usage).items()
        },
        "sample": _rows(state, partition, "probes", "probe_id", ["probe", "label", "near_miss"]),
    }


def _benchmark(state: State, partition: Partition) -> _Metadata:
    boards = boards_of(state, partition.key)
    columns = ["sentence", "probe", "role", "gold"]
    return {
        "dagster/row_count": sum(board["pairs"] for board in boards.values()),
        "label balance": {name: board["labels"] for name, board in boards.items()},
        "sha256": {name: board["benchmark_sha256"] for name, board in boards.items()},
        "reviewed pairs": sum(len(board["verdicts"]) for board in boards.values()),
        "kept from an earlier release": state.is_earlier(partition) or None,
        "source unchecked since": state.unchecked_since(partition.key),
        "sample": _rows(state, partition, "pairs", "probe_id", columns),
    }


def _runs(state: State, partition: Partition) -> _Metadata:
    from famulus_pipeline.report.markdown import matrix_markdown
    from famulus_pipeline.runs.store import load_run

    boards, metadata = runs_of(state, partition.key), _Metadata()
    for board, run in boards.items():
        record = load_run(state.project.runs, run["run_id"])
        of_run = {
            "run": record.run_id,
            "board": board,
            "caution": "Scored on gold that its own model wrote." if record.own_gold else None,
            **{name: record.metrics[name] for name in _SCORES},
            "pairs a second": record.pairs_per_second,
            **_usage(record.usage),
            "error matrix": dg.MetadataValue.md(matrix_markdown(record.metrics)),
        }
        prefix = f"{board}: " if len(boards) > 1 else ""
        metadata |= {prefix + key: value for key, value in of_run.items()}
    return metadata


def _leaderboard(state: State, partition: Partition) -> _Metadata:
    from famulus_pipeline.report.leaderboard import read_leaderboard
    from famulus_pipeline.report.markdown import leaderboard_markdown

    table = leaderboard_markdown(read_leaderboard(state.project.runs))
    return {"leaderboard": dg.MetadataValue.md(table), **state.summary(partition)}


def _files(state: State, partition: Partition) -> _Metadata:
    manifest = state.manifest(partition)
    names = list(manifest.outputs) if manifest else []
    summary = dict(state.summary(partition))
    if "markdown" in summary:
        summary["result"] = dg.MetadataValue.md(summary.pop("markdown"))
    path = dg.MetadataValue.path(state.project.home / names[0]) if names else None
    return {"path": path, "files": len(names), **summary}


def _arguments(state: State, partition: Partition) -> _Metadata:
    private = any(state.collections[of.key].private for of in state.upstream(partition))
    return {"private": True} if private else _files(state, partition)


def _usage(usage: Mapping[str, Any]) -> _Metadata:
    return {title: usage.get(key) for key, title in _USAGE.items()}


def _rows(
    state: State, partition: Partition, kept: "Kept", order: str, columns: list[str]
) -> dg.TableMetadataValue | None:
    """A few rows, unless the collection is private."""
    from famulus_pipeline.project.shelf import load_table

    if state.collections[partition.key].private:
        return None
    table = load_table(state.project, partition.key, kept).bottom_k(_ROWS_SHOWN, by=order)
    schema = dg.TableSchema([dg.TableColumn(name) for name in columns])
    records = [dg.TableRecord(row) for row in table.select(columns).to_dicts()]
    return dg.MetadataValue.table(records, schema)


_DESCRIBERS = {
    "sentences": _sentences,
    "probes": _probes,
    "benchmark": _benchmark,
    "runs": _runs,
    "leaderboard": _leaderboard,
    "arguments": _arguments,
}
