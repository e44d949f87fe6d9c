"""The record of a run: one classifier on one kind of gold of one collection."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

RUN_FILES = "????????T??????-*.json"


def run_ids(runs: Path) -> list[str]:
    """The ids of all runs stored in this folder, oldest first."""
    return sorted(path.stem for path in runs.glob(RUN_FILES))


class RunRecord(BaseModel):
    """``runs/<run_id>.json``. It is never changed once written."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    run_id: str
    parent: str | None = None
    """The run whose predictions this one scores again, under later verdicts."""
    created_at: str
    finished: bool
    """False where requests failed or wait. Such a run is never ranked."""

    classifier: str
    """The name, options included."""
    version: str
    model: str | None
    mode: str
    decision: str
    split: float | None
    sample: int | None = None
    """The number of groups that ``bench --sample`` kept the run to."""
    train_on: list[str]
    properties: dict[str, Any]
    """What else shapes the answers: temperature, seed, template and relations hashes."""
    own_gold: bool
    """Whether the classifier's model wrote some of the gold that scores it."""

    collection: str
    private: bool
    board: str
    credit: dict[str, str] = {}
    """Of the collection, where known: ``credit``, ``licence`` and ``labelled_by``."""
    classes: list[str]
    """The division of the seven labels that this gold tells apart, each joined by ``|``."""
    benchmark_sha256: str
    task: dict[str, Any]
    environment: dict[str, Any]
    """``host``, ``python``, ``famulus_logic``, ``git_commit`` and ``git_dirty``."""

    predictions: str
    """The Parquet file with the pairs and their answers, relative to ``runs/``."""
    verdicts: list[dict[str, str | None]]
    """What review changed: ``probe_id``, ``sentence_id``, ``gold`` and ``gold_status``."""
    metrics: dict[str, Any]
    wall_time: float
    pairs_per_second: float | None
    """Of freshly computed pairs; null for a run served from the cache."""
    usage: dict[str, Any]
    """Requests, tokens, latency, retries, errors and cost; empty without a language model."""
