"""The columns of the tables that pass from stage to stage."""

import hashlib
from pathlib import Path

import polars as pl

PROVENANCE = pl.Struct(
    {
        "path": pl.String(),  # from the archive's root, with forward slashes
        "page": pl.Int64(),  # the scan: from METS, the file's name, or the count of page breaks
        "ocr_model": pl.String(),
        "sha256": pl.String(),
        "mtime": pl.String(),  # ISO 8601, UTC
        # The following are null where the files do not say.
        "printed_page": pl.String(),  # as the page itself is numbered: 17, xiv, 3v
        "author": pl.String(),
        "title": pl.String(),
        "year": pl.Int64(),
        "image": pl.String(),  # the scan's file name or address, as the page gives it
        "region": pl.String(),  # x,y,width,height around the sentence's lines on the scan
    }
)

SENTENCES = pl.Schema(
    {
        "id": pl.String(),  # from collection, document and text; never from position
        "text": pl.String(),  # the source's characters; only whitespace may differ
        "reading": pl.String(),  # for classifiers: hyphens joined, long s and ligatures resolved
        "language": pl.String(),
        "collection": pl.String(),
        "document": pl.String(),
        "position": pl.Int64(),  # among all sentences of the document, dropped ones included
        "dropped": pl.String(),  # why it is no Aussage; null for a statement
        "provenance": pl.List(PROVENANCE),
        "standalone": pl.Boolean(),  # whether it can be understood without its neighbours
    }
)

#: The columns of a sentence that later stages depend on. The others are joined in on export.
SENTENCE_CONTENT = ["id", "text", "reading", "language", "collection", "document"]

PROBES = pl.Schema(
    {
        "probe_id": pl.String(),  # short_id(sentence_id, probe, generator)
        "sentence_id": pl.String(),
        "probe": pl.String(),
        "label": pl.String(),  # one label, or for partial gold several joined by |
        "cells": pl.List(pl.String),  # those judged or known to be impossible
        "rule": pl.String(),  # the rule of meaning, or the kind of it
        "near_miss": pl.String(),
        "mimics": pl.String(),
        "gold_status": pl.String(),
        "generator": pl.String(),  # rules, a model's name, or import
        "uses": pl.List(pl.String),  # other sentences that stand inside the probe, by id
        "contested": pl.String(),  # a verifier's objection; null if there is none
    }
)

#: All that a classifier sees. Rows of one ``probe_id`` are a list, in the order of ``position``.
QUESTIONS = pl.Schema(
    {
        "probe_id": pl.String(),
        "position": pl.Int64(),
        "sentence": pl.String(),  # the reading
        "probe": pl.String(),
        "language": pl.String(),  # the sentence's
    }
)

#: A benchmark, a row a pair. ``(probe_id, sentence_id)`` is unique within a collection.
PAIRS = pl.Schema(
    {
        **QUESTIONS,
        "sentence_id": pl.String(),
        "collection": pl.String(),
        "document": pl.String(),
        "board": pl.String(),  # constructed, generated, or imported:NAME
        "role": pl.String(),  # positive, near_miss or distractor
        "gold": pl.String(),  # one label, or several joined by |
        "gold_status": pl.String(),
        "rule": pl.String(),
        "near_miss": pl.String(),
        "mimics": pl.String(),
        "generator": pl.String(),
        "group": pl.String(),  # of the list: the component, by text, of its source pair
        "sentence_group": pl.String(),  # of the sentence; the list's, except for distractors
    }
)

#: What a classifier returns, a row a question. All but ``predicted`` may be null.
ANSWERS = pl.Schema(
    {
        "predicted": pl.String(),  # a label, or invalid, error or abstain
        "confidence": pl.Float64(),
        "detail": pl.String(),  # the rule that was named, or why there is no label
        "cached": pl.Boolean(),
        "answer_keys": pl.List(pl.String),  # of the cached model answers behind it
    }
)

#: A run's pairs under the verdicts of the time. Rejected pairs are gone from it.
PREDICTIONS = pl.Schema(
    {
        **PAIRS,
        **ANSWERS,
        "swapped": pl.String(),  # the answer for (P, S), where that was asked too
        "gold_before": pl.String(),  # the gold before review
    }
)


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The frame with exactly the schema's columns, null where it had none."""
    return frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    ).select(schema.names())


def scan_sentences(path: Path) -> pl.LazyFrame:
    """A Parquet file of ``SENTENCES``. Columns that an earlier release did not write are null."""
    return pl.scan_parquet(
        path,
        glob=False,
        schema=SENTENCES,
        missing_columns="insert",
        cast_options=pl.ScanCastOptions(missing_struct_fields="insert"),
    )


def table_sha256(frame: pl.DataFrame) -> str:
    """Hash of a table's content in row order, the same on every machine."""
    hasher = hashlib.sha256()
    for rows in frame.iter_slices(5_000):
        hasher.update(rows.write_ndjson().encode())
    return hasher.hexdigest()
