"""How the signals of the search add up to the odds that a passage bears on a claim."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import polars as pl

#: The most that a search has: words alone, embeddings too, or a reranker as well.
Means = Literal["words", "embeddings", "reranker"]


@cache
def weights_for(means: Means) -> Mapping[str, float]:
    """The weight of each signal, and ``constant``."""
    weights: dict[str, float] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[
        means
    ]
    return weights


def log_odds(signals: pl.DataFrame, means: Means) -> pl.Series:
    """For each row, that it is the passage sought, against there being none.

    A signal that has no column yet is left out, which is enough to put rows in order.
    """
    weights = weights_for(means)
    terms = [pl.col(name) * weight for name, weight in weights.items() if name in signals.columns]
    return signals.select(pl.sum_horizontal(terms) + weights["constant"]).to_series()
