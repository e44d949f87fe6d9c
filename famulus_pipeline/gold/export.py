"""Sentences and probes as the files under ``data/`` show them, with provenance joined in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import polars as pl

from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.gold.edits import seal
from famulus_pipeline.gold.verdicts import Verdict
from famulus_pipeline.logic.relations import known_cells, labels_in
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCE_CONTENT


def harvested_sentences(project: Project, name: str) -> list[dict[str, Any]]:
    """The sample of one collection."""
    return load_table(project, name, "sample").select(*SENTENCE_CONTENT, "provenance").to_dicts()


def probed_sentences(
    project: Project, name: str, collection: Collection, verdicts: Mapping[tuple[str, str], Verdict]
) -> list[dict[str, Any]]:
    """The benchmark's sentences, each with its probes as ``attributes``, under the verdicts."""
    sentences = load_table(project, name, "benchmark-sentences")
    found = (
        load_table(project, name, "sample").lazy()
        if collection.gold
        else all_sentences(project, name)
    )
    pages = (
        found.filter(pl.col("id").is_in(sentences["id"].implode()))
        .select("id", "provenance")
        .unique("id", keep="first", maintain_order=True)
        .collect()
    )
    attributes = defaultdict(list)
    for probe in load_table(project, name, "benchmark-probes").to_dicts():
        attributes[probe.pop("sentence_id")].append(probe)
    rows = sentences.join(pages, on="id", how="left", maintain_order="left").to_dicts()
    for row in rows:
        if row["provenance"] is None:
            row |= {"provenance": [], "source_changed": True}
        row["attributes"] = [
            _attribute(probe, verdicts.get((row["reading"], probe["probe"])))
            for probe in attributes[row["id"]]
        ]
    return rows


def _attribute(probe: dict[str, Any], verdict: Verdict | None) -> dict[str, Any]:
    if verdict:
        cells = known_cells(labels_in(verdict.label))
        probe |= {
            "before_review": {name: probe[name] for name in ("label", "cells", "gold_status")},
            "label": verdict.label,
            "cells": [cell for cell, impossible in cells.items() if impossible],
            "gold_status": verdict.gold_status,
        }
    probe["seal"] = seal(probe["label"], probe["gold_status"], probe["probe"])
    return probe
