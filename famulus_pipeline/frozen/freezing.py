"""Gathering the current result of a project into an archive."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomlkit

from famulus_pipeline.frozen.archive import Member, pack
from famulus_pipeline.frozen.argument_results import ArgumentResults
from famulus_pipeline.frozen.datasheet import datasheet
from famulus_pipeline.frozen.gold_files import gold_members
from famulus_pipeline.frozen.load import SCORER
from famulus_pipeline.frozen.run_files import RunFiles
from famulus_pipeline.frozen.scrubbing import Scrubber
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stages.results import LEADERBOARD, about
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import boards_of, sentences_of
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.files import json_bytes, replacing
from famulus_pipeline.project.folder import SETTINGS_FILE, Project
from famulus_pipeline.report.gold_account import public_collections
from famulus_pipeline.report.html import render_report
from famulus_pipeline.report.leaderboard import LEADERBOARD_FILE, current_runs, read_leaderboard
from famulus_pipeline.report.output_folder import REPORT_FILE
from famulus_pipeline.report.privacy import drop_rules
from famulus_pipeline.report.triad_rankings import triad_rankings
from famulus_pipeline.runs.store import load_run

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


def _members(state: State, name: str) -> Iterator[Member]:
    project, results = state.project, ArgumentResults(state.project)
    scrub, gold = Scrubber(state, results.judges()), about(state)
    public, leaderboard = public_collections(gold), read_leaderboard(project.runs)
    records = [load_run(project.runs, run_id) for run_id in current_runs(leaderboard)]
    # `triad` may have stored a run since, which the archive will hold.
    leaderboard["triads"] = list(triad_rankings(project.runs))
    # These were scored while their text could still be shown.
    if since := {run.collection for run in records if not run.private} - public:
        drop_rules(leaderboard, since)

    runs = RunFiles(project, public, scrub)
    yield from runs.members(records)
    yield from results.members(public, scrub)
    yield from gold_members(project, public)

    facts = {
        "name": name,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "famulus_logic": version("famulus-logic"),
        "scorer": SCORER,
        "about": gold,
        "sources": {name: _source(state, name) for name in state.collections},
        "answers": runs.answers,
        "answers_lost": runs.answers_lost,
    }
    facts, leaderboard = scrub.value(facts), scrub.value(dict(leaderboard))
    settings = project.settings.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    settings.pop("cluster", None)  # Its addresses are no reader's business.
    yield "frozen.json", json_bytes(facts)
    yield "DATASHEET.md", datasheet(project, facts, leaderboard).encode()
    yield SETTINGS_FILE, tomlkit.dumps(scrub.value(settings)).encode()
    yield f"runs/{LEADERBOARD_FILE}", json_bytes(leaderboard)
    # Made anew, so that no file has a path in its name, and none is the user's own.
    page, exports = render_report(project, leaderboard, facts["about"])
    yield f"runs/{REPORT_FILE}", scrub.text(page).encode()
    yield from ((f"runs/exports/{name}", text.encode()) for name, text in exports.items())


def _source(state: State, name: str) -> Mapping[str, Any]:
    summary = sentences_of(state, name)
    return {
        "pages": summary.get("stats", {}).get("pages"),
        "sentences": summary.get("sentences"),
        "languages": summary.get("languages", {}),
        "benchmark_sha256": {
            board: of["benchmark_sha256"] for board, of in boards_of(state, name).items()
        },
    }
