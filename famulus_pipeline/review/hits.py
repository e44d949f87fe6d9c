"""The passages that ``ask`` has found, kept for the user to mark."""

from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.logic.relations import impossible_cells
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.locks import lock
from famulus_pipeline.project.tables import PROBES, SENTENCE_CONTENT, conform
from famulus_pipeline.review.evidence import Pair

_HITS = pl.Schema(dict.fromkeys([*SENTENCE_CONTENT, "probe", "predicted", "classifier"], pl.String))
_GENERATOR = "ask"


def record_hits(project: Project, hits: pl.DataFrame) -> None:
    """Put these passages at the head of the list that ``review --hits`` shows.

    Each row is a sentence, the claim as ``probe``, and what a ``classifier`` has ``predicted``.
    """
    path = _file(project)
    with lock(project, "hits"):
        both = pl.concat([conform(hits, _HITS), _read(path)])
        with replacing(path) as aside:
            both.unique(["reading", "probe"], keep="first", maintain_order=True).write_parquet(
                aside
            )


def read_hits(project: Project) -> list[Pair]:
    """The passages as pairs, the latest claim first."""
    hits = _read(_file(project)).with_columns(sentence="reading", sentence_id="id").to_dicts()
    # Within a claim, hits come before the nearest passages, which would give the answer away.
    claims = {claim: n for n, claim in enumerate(dict.fromkeys(hit["probe"] for hit in hits))}
    return sorted(hits, key=lambda hit: (claims[hit["probe"]], short_id(hit["probe"], hit["id"])))


def hit_source(hit: Pair, label: str) -> dict[str, dict[str, Any]]:
    """The rows by which a marked passage joins its collection's benchmark."""
    probe = dict.fromkeys(PROBES) | {
        "probe_id": short_id(hit["id"], hit["probe"], _GENERATOR),
        "sentence_id": hit["id"],
        "probe": hit["probe"],
        "label": label,
        "cells": list(impossible_cells(label)),
        "gold_status": "human",
        "generator": _GENERATOR,
        "uses": [],
    }
    return {"sentence": {name: hit[name] for name in SENTENCE_CONTENT}, "probe": probe}


def _read(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False) if path.exists() else _HITS.to_frame()


def _file(project: Project) -> Path:
    return project.state / "hits.parquet"
