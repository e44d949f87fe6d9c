"""Many vectors, of which only the direction counts, to be compared with a few."""

from collections.abc import Callable

import numpy as np
import polars as pl

from famulus_pipeline.classifiers.nli.transformer import Floats
from famulus_pipeline.search.embedder import unit_length
from famulus_pipeline.search.models import Bytes, as_bytes

#: Rows that are turned into floats at a time, and still fit the processor's cache.
_READ_TOGETHER = 512
#: Of a larger archive, so many sentences tell how its embeddings spread.
_SAMPLE = 20_000
#: A mean is taken as if it had so many more vectors of length 0. A few rows then keep their own.
_PRIOR_ROWS = 20


class Directions:
    """Holds a byte a dimension. ``change`` is given the unit vectors of each slice of the rows."""

    def __init__(self, rows: Bytes, change: Callable[[Floats, slice], Floats]) -> None:
        self._parts = [slice(n, n + _READ_TOGETHER) for n in range(0, len(rows), _READ_TOGETHER)]
        self._rows, self._lengths = np.empty_like(rows), np.empty(len(rows), np.float32)
        for part in self._parts:
            self._rows[part] = as_bytes(change(as_units(rows[part]), part))
            self._lengths[part] = np.linalg.norm(self._rows[part], axis=1).clip(1)

    def cosines(self, others: Floats) -> Floats:
        """For each of the other vectors, its cosine with each row."""
        units = unit_length(others)
        products = [units @ self._rows[part].T.astype(np.float32) for part in self._parts]
        cosines: Floats = np.hstack(products) / self._lengths
        return cosines


class SentenceSpace:
    """An archive's embeddings without what they have in common.

    Raw cosines favour sentences of the claim's own language and style. So each language's mean is
    taken away, and the directions in which the archive varies most are damped (whitening).
    """

    def __init__(self, rows: Bytes, languages: pl.Series) -> None:
        groups = languages.fill_null("").rank("dense").to_numpy() - 1
        every = len(rows) // _SAMPLE + 1
        sample, sampled = as_units(rows[::every]), groups[::every]
        means = np.array([mean_of(sample[sampled == group]) for group in range(groups.max() + 1)])
        self._mean, centred = mean_of(sample), sample - means[sampled]
        spreads, axes = np.linalg.eigh(centred.T @ centred)
        # With fewer sentences than dimensions the spreads are mostly chance, and count for less.
        floor = spreads.mean() * (0.5 + rows.shape[1] / len(sample)) + 1e-9
        self._whitening = (axes / np.sqrt(spreads.clip(0) + floor)).astype(np.float32)
        self._directions = Directions(
            rows, lambda units, part: (units - means[groups[part]]) @ self._whitening
        )

    def cosines(self, claim: Floats) -> Floats:
        """How near each sentence is to the claim's unit vector."""
        cosines: Floats = self._directions.cosines((claim[None] - self._mean) @ self._whitening)[0]
        return cosines


def as_units(rows: Bytes) -> Floats:
    """Stored vectors with the length 1."""
    return unit_length(rows.astype(np.float32))


def mean_of(units: Floats) -> Floats:
    """What these vectors have in common."""
    mean: Floats = units.sum(axis=0) / np.float32(len(units) + _PRIOR_ROWS)
    return mean
