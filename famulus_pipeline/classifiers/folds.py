"""Which pairs train and which are scored, such that no sentence is on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.project.hashing import short_id

IS_SOURCE = pl.col("role") != "distractor"


@dataclass(frozen=True)
class Fold:
    """Row numbers of the pairs to learn from, and of those to answer."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


def cross_folds(pairs: pl.DataFrame, count: int, seed: int) -> list[Fold]:
    """At most ``count`` folds of whole groups, in which each pair is answered once."""
    return [_holding_out(pairs, groups) for groups in _deal(_ranked(pairs, seed), count)]


def hold_out(pairs: pl.DataFrame, share: float, seed: int) -> Fold:
    """Train on this share of the groups, and answer the others: one group at least."""
    groups = list(_ranked(pairs, seed))
    cut = min(max(round(share * len(groups)), 1), len(groups) - 1)
    return _holding_out(pairs, groups[cut:])


def without_pairs_of(training: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """The training pairs that do not occur among the test pairs, in either order."""
    return training.filter(~_occurs_in(training, test))


def shared_pairs(training: pl.DataFrame, test: pl.DataFrame) -> int:
    """How many training pairs are test pairs too."""
    return int(_occurs_in(training, test).sum())


def shared_texts(training: pl.DataFrame, test: pl.DataFrame) -> int:
    """How many training pairs hold a text of a test group. It reads the texts, not the groups."""
    sources = test.filter(IS_SOURCE)
    texts = pl.concat([sources["sentence"], sources["probe"]]).implode()
    return int((training["sentence"].is_in(texts) | training["probe"].is_in(texts)).sum())


def _occurs_in(training: pl.DataFrame, test: pl.DataFrame) -> pl.Series:
    texts = "sentence", "probe"
    key = pl.concat_str(pl.min_horizontal(texts), pl.max_horizontal(texts), separator="\0")
    return training.select(key).to_series().is_in(test.select(key).to_series().implode())


def _ranked(pairs: pl.DataFrame, seed: int) -> dict[str, int]:
    """Each group's size, in an order that a new group does not disturb."""
    sizes = dict(pairs.group_by("group").len().iter_rows())
    return {group: sizes[group] for group in sorted(sizes, key=lambda name: short_id(seed, name))}


def _deal(sizes: dict[str, int], count: int) -> Iterator[list[str]]:
    """Cut the ranked groups into runs of about equal size.

    Where sentences recur, one group can outweigh a fair share. It gets a fold to itself, so that
    it trains all others and every other group trains it.
    """
    left, total = dict(sizes), sum(sizes.values())
    while left and count > 1:
        largest = max(left, key=left.__getitem__)
        if left[largest] * count < total:
            break
        yield [largest]
        total -= left.pop(largest)
        count -= 1
    runs: dict[int, list[str]] = {}
    before = 0
    for group, size in left.items():
        runs.setdefault(int((before + size / 2) * count / total), []).append(group)
        before += size
    yield from runs.values()


def _holding_out(pairs: pl.DataFrame, groups: list[str]) -> Fold:
    tested = pairs["group"].is_in(groups).to_numpy()
    borrowed = pairs["sentence_group"].is_in(groups).fill_null(False).to_numpy()
    return Fold(np.flatnonzero(~(tested | borrowed)), np.flatnonzero(tested))
