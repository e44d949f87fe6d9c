"""A collection's embeddings, a byte a dimension. No sentence is embedded twice."""

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.progress import Progress

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

#: Sentences whose embeddings are saved together, so that an interruption loses few.
_SAVED_TOGETHER = 2048
#: Rows that are turned into floats at a time, and still fit the processor's cache.
_READ_TOGETHER = 512


def write_vectors(
    path: Path, statements: pl.DataFrame, embed: Embed, progress: Progress, task: str
) -> None:
    """Store a row for each sentence, in order. The folder's earlier files are used, then go."""
    ids = statements["id"].to_numpy().astype("S")
    stored = [np.load(file, mmap_mode="r") for file in path.parent.glob("[!.]*.npy")]
    known = np.concatenate([ids[:0], *(rows["id"] for rows in stored)])
    missing = np.flatnonzero(~np.isin(ids, known))
    for start in range(0, len(missing), _SAVED_TOGETHER):
        chunk = missing[start : start + _SAVED_TOGETHER]
        stored.append(_quantised(ids[chunk], embed(statements["reading"].gather(chunk).to_list())))
        _save(path.with_name(f"part-{uuid.uuid4().hex}.npy"), stored[-1])
        progress(task, start + len(chunk), len(missing))
    rows = np.concatenate(stored or [_quantised(ids, np.zeros((0, 1), np.float32))])
    order = np.argsort(rows["id"])
    _save(path, rows[order[np.searchsorted(rows["id"], ids, sorter=order)]])
    for part in path.parent.glob("part-*.npy"):
        part.unlink()


def similarities(path: Path, claim: NDArray[np.float32]) -> NDArray[np.float32]:
    """The cosine of each stored sentence with the claim's unit vector."""
    rows = np.asarray(np.load(path, mmap_mode="r"))
    vectors, cosines = rows["vector"], np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _READ_TOGETHER):
        some = slice(start, start + _READ_TOGETHER)
        cosines[some] = vectors[some].astype(np.float32) @ claim
    cosines *= rows["scale"]
    return cosines


def _quantised(ids: NDArray[np.bytes_], vectors: NDArray[np.float32]) -> NDArray[Any]:
    rows = np.empty(len(ids), [("id", "S16"), ("scale", "f4"), ("vector", "i1", vectors.shape[1:])])
    rows["id"], rows["scale"] = ids, np.abs(vectors).max(axis=1) / 127
    rows["vector"] = np.round(vectors / rows["scale"][:, None])
    return rows


def _save(path: Path, rows: NDArray[Any]) -> None:
    with replacing(path) as aside, aside.open("wb") as file:
        np.save(file, rows)
