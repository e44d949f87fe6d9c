"""Sentences and probes as the files under ``data/`` show them, with provenance joined in."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.gold.checksums import seal
from famulus_pipeline.gold.edits import benchmark_file, take_in_edits
from famulus_pipeline.gold.verdicts import Texts, Verdict, current_verdicts, read_verdicts
from famulus_pipeline.logic.relations import impossible_cells
from famulus_pipeline.project.files import write_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCE_CONTENT


def harvested_sentences(project: Project, name: str) -> list[dict[str, Any]]:
    """The sample of one collection."""
    sample = load_table(project, name, "sample")
    return sample.select(*SENTENCE_CONTENT, "standalone", "provenance").to_dicts()


def write_benchmark(
    project: Project, collections: Mapping[str, Collection], hashes: Mapping[str, Any]
) -> Path:
    """Replace ``data/benchmark.json``, whose edits so far must have been taken in."""
    path = benchmark_file(project)
    while True:
        saved, verdicts = _stamp(path), read_verdicts(project)
        holding, revisions = (
            current_verdicts(verdicts),
            Counter(verdict.pair for verdict in verdicts),
        )
        sentences = [
            sentence
            for name, collection in collections.items()
            for sentence in _probed_sentences(project, name, collection, holding, revisions)
        ]
        # The user may have saved the file again while its next version was put together.
        if _stamp(path) == saved or not take_in_edits(project):
            write_json(path, {"benchmark_sha256": hashes, "sentences": sentences})
            return path


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _probed_sentences(
    project: Project,
    name: str,
    collection: Collection,
    verdicts: Mapping[Texts, Verdict],
    revisions: Counter[Texts],
) -> list[dict[str, Any]]:
    """The benchmark's sentences, each with its probes as ``attributes``, under the verdicts."""
    sentences = load_table(project, name, "benchmark-sentences")
    pages = provenance_of(project, name, collection, sentences["id"])
    generated = set(load_table(project, name, "probes")["probe_id"])
    attributes = defaultdict(list)
    for probe in load_table(project, name, "benchmark-probes").to_dicts():
        if probe["probe_id"] not in generated:
            probe["kept_by_review"] = True
        attributes[probe.pop("sentence_id")].append(probe)
    rows = sentences.join(pages, on="id", how="left", maintain_order="left").to_dicts()
    for row in rows:
        if row["provenance"] is None:
            row |= {"provenance": [], "source_changed": True}
        row["attributes"] = attributes[row["id"]]
        for probe in row["attributes"]:
            texts = row["reading"], probe["probe"]
            if verdict := verdicts.get(texts):
                probe |= _reviewed(probe, verdict)
            probe["seal"] = seal((probe["label"], probe["gold_status"]), texts, revisions[texts])
    return rows


def provenance_of(
    project: Project, name: str, collection: Collection, ids: pl.Series
) -> pl.DataFrame:
    """``id`` and ``provenance`` of those of these sentences that the source still has."""
    found = (
        load_table(project, name, "sample").lazy()
        if collection.gold
        else all_sentences(project, name)
    )
    return (
        found.filter(pl.col("id").is_in(ids.implode()))
        .select("id", "provenance")
        .unique("id", keep="first", maintain_order=True)
        .collect()
    )


def _reviewed(probe: Mapping[str, Any], verdict: Verdict) -> dict[str, Any]:
    return {
        "label": verdict.label,
        "cells": impossible_cells(verdict.label),
        "gold_status": verdict.gold_status,
        "before_review": {name: probe[name] for name in ("label", "cells", "gold_status")},
    }
