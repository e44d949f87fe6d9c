"""Making run records: from a classifier's answers, or from an earlier run under new verdicts."""

import platform
import shutil
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.classifiers.training import Answered
from famulus_pipeline.llm.models import price_of, same_model
from famulus_pipeline.llm.usage import cost_at
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.store import save_answers, scan_answers, under_verdicts
from famulus_pipeline.scoring.metrics import score


def record_answers(
    project: Project,
    spec: ClassifierSpec,
    answered: Answered,
    wall_time: float,
    gold: Mapping[str, Any],
) -> RunRecord:
    """Store the answers and return their run.

    ``gold`` holds the record's fields that can change while the predictions stay.
    """
    frame = answered.frame
    writers = frame["generator"].unique().to_list() if spec.kind == "llm" else []
    fields = {
        "finished": not (frame["predicted"] == "error").any(),
        "classifier": spec.name,
        "version": answered.version,
        "model": spec.model or answered.properties.get("model"),
        "mode": spec.mode,
        "decision": spec.decide,
        "split": spec.split,
        "sample": spec.sample,
        "train_on": list(spec.train_on),
        "properties": answered.properties,
        "own_gold": any(same_model(spec.model or "", writer) for writer in writers),
        "collection": frame["collection"][0],
        "board": frame["board"][0],
        "task": project.settings.task.model_dump(),
        "predictions": save_answers(project.runs, frame),
        "wall_time": wall_time,
        "pairs_per_second": (
            answered.fresh_pairs / answered.fresh_seconds
            if answered.fresh_pairs and answered.fresh_seconds
            else None
        ),
        "usage": answered.usage,
    }
    return _scored(project, fields | dict(gold), frame)


def rescore(project: Project, parent: RunRecord, gold: Mapping[str, Any]) -> RunRecord:
    """The parent's predictions under other gold or prices. No classifier is asked.

    ``gold`` may also give the run another ``collection``, ``board`` or ``private``.
    """
    frame = scan_answers(project.runs, parent.model_copy(update=gold), texts=False).collect()
    fields: dict[str, Any] = parent.model_dump() | {"parent": parent.run_id, **gold}
    if parent.model and (usage := fields["usage"]):
        now = cost_at(usage, price_of(project, parent.model))
        if now != usage["cost"]:
            usage |= {"cost": now, "fresh_cost": None}
    return _scored(project, fields, frame)


def _scored(project: Project, fields: dict[str, Any], frame: pl.DataFrame) -> RunRecord:
    now = datetime.now(UTC)
    tail = short_id(now, fields["classifier"], fields["collection"], fields["board"])[:8]
    predictions = under_verdicts(frame, fields["verdicts"])
    if fields["private"]:  # A rule that a model named can quote the sentence.
        predictions = predictions.with_columns(rule=pl.lit(None, pl.String))
    made = {
        "run_id": f"{now:%Y%m%dT%H%M%S}-{tail}",
        "created_at": now.isoformat(),
        "environment": _environment(project.home),
        "metrics": score(predictions, fields["classes"]),
    }
    return RunRecord.model_validate(fields | made)


@cache
def _environment(home: Path) -> dict[str, Any]:
    describe = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    commit = ""
    if git := shutil.which("git"):
        command = [git, "--no-optional-locks", *describe]
        commit = subprocess.run(command, cwd=home, capture_output=True, text=True).stdout.strip()
    return {
        "host": platform.node(),
        "python": platform.python_version(),
        "famulus_logic": version("famulus-logic"),
        "git_commit": commit.removesuffix("-dirty") or None,
        "git_dirty": commit.endswith("-dirty") if commit else None,
    }
