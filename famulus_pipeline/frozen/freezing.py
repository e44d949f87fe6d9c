"""Gathering the current result of a project into an archive."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
import polars as pl
import tomlkit

from famulus_pipeline.frozen.archive import pack
from famulus_pipeline.frozen.datasheet import datasheet
from famulus_pipeline.frozen.scrubbing import Scrubber
from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.gold.written_store import store_files
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.stages.results import LEADERBOARD, about
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.files import json_bytes, read_json, read_text, replacing
from famulus_pipeline.project.folder import SETTINGS_FILE, Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.report.leaderboard import LEADERBOARD_FILE, current_runs, read_leaderboard
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.store import load_run

_Members = Iterator[tuple[str, bytes]]
_FROZEN_PARTS = (Partition("benchmark.json"), LEADERBOARD, Partition("report"))


def freeze(project: Project, name: str) -> Path:
    """Write ``frozen/NAME.zip``. What is cited must not change, so no archive is replaced."""
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise InputError(f"{name!r} cannot name a file. Use letters, digits, spaces and . - _")
    path = project.home / "frozen" / f"{name.removesuffix('.zip')}.zip"
    if path.exists():
        raise InputError(
            f"{path} exists, and a frozen result is never replaced. Choose a new name."
        )
    if not read_leaderboard(project.runs)["boards"]:
        raise InputError("There is no current run to freeze. Run `famulus-logic refresh` first.")
    state = read_state(project)
    versions = _current_versions(state)
    with replacing(path) as aside:
        pack(aside, _members(state, path.stem))
        if _current_versions(read_state(project.reopened())) != versions:
            raise FamulusError("Another call changed the results meanwhile. Freeze them again.")
    return path


def _current_versions(state: State) -> list[object]:
    for partition in _FROZEN_PARTS:
        if reason := state.why_stale(partition):
            raise FamulusError(
                f"{partition} is behind: {reason}. Run `famulus-logic refresh` first."
            )
    return [state.manifest(partition) for partition in _FROZEN_PARTS]


def _members(state: State, name: str) -> _Members:
    project, scrub = state.project, Scrubber(state)
    leaderboard = read_leaderboard(project.runs)
    records = [load_run(project.runs, run_id) for run_id in current_runs(leaderboard)]
    public = {name for name, collection in state.collections.items() if not collection.private}

    keys: set[str] = set()
    for record in records:
        yield f"runs/{record.run_id}.json", json_bytes(scrub.value(record.model_dump()))
    for file, record in {record.predictions: record for record in records}.items():
        predictions = _predictions(project, record, scrub)
        keys.update(predictions["answer_keys"].explode().drop_nulls())
        predictions.write_parquet(buffer := io.BytesIO())
        yield f"runs/{file}", buffer.getvalue()
    with AnswerCache(project) as cache:
        answers = cache.export(keys)
    yield "answers.jsonl", scrub.text(_lines(answers)).encode()

    facts = {
        "name": name,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "famulus_logic": version("famulus-logic"),
        "about": about(state),
        "sources": {name: _source(state, name) for name in state.collections},
        "answers": len(answers),
        "answers_lost": len(keys) - len(answers),
    }
    facts, leaderboard = scrub.value(facts), scrub.value(dict(leaderboard))
    settings = project.settings.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    yield "frozen.json", json_bytes(facts)
    yield "DATASHEET.md", datasheet(facts, leaderboard).encode()
    yield SETTINGS_FILE, tomlkit.dumps(scrub.value(settings)).encode()
    yield f"runs/{LEADERBOARD_FILE}", json_bytes(leaderboard)
    yield "runs/report.html", scrub.text(read_text(project.runs / "report.html")).encode()
    yield from _gold(project, public)


def _gold(project: Project, public: set[str]) -> _Members:
    """The benchmark, the verdicts and the model-written probes of these collections."""
    benchmark = read_json(project.data / "benchmark.json")
    sentences = [row for row in benchmark["sentences"] if row["collection"] in public]
    yield "data/benchmark.json", json_bytes(benchmark | {"sentences": sentences})
    verdicts = [verdict for verdict in read_verdicts(project) if verdict.collection in public]
    rows = [verdict.model_dump(mode="json", exclude_none=True) for verdict in verdicts]
    yield "data/reviews.jsonl", _lines(rows).encode()
    for path in (path for name in sorted(public) for path in store_files(project, name)):
        yield path.relative_to(project.home).as_posix(), path.read_bytes()


def _predictions(project: Project, record: RunRecord, scrub: Scrubber) -> pl.DataFrame:
    """A run's pairs. Of a private collection there stay the ids and labels, which scoring needs."""
    frame = pl.read_parquet(project.runs / record.predictions, glob=False)
    if not record.private:
        details = {detail: scrub.text(detail) for detail in frame["detail"].drop_nulls().unique()}
        return frame.with_columns(pl.col("detail").replace(details))
    documents = {document: short_id(document) for document in frame["document"].unique()}
    return frame.with_columns(
        pl.when(False).then(pl.col("sentence", "probe", "rule", "detail", "answer_keys")),
        pl.col("document").replace(documents),
    )


def _source(state: State, name: str) -> Mapping[str, Any]:
    summary = state.summary(Partition("sentences", name))
    return {
        "pages": summary.get("stats", {}).get("pages"),
        "sentences": summary.get("sentences"),
        "languages": summary.get("languages", {}),
        "benchmark_sha256": {
            board: of["benchmark_sha256"]
            for board, of in state.summary(Partition("benchmark", name)).get("boards", {}).items()
        },
    }


def _lines(rows: list[dict[str, Any]]) -> str:
    return "".join(orjson.dumps(row).decode() + "\n" for row in rows)
