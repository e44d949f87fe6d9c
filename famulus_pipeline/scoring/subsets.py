"""The part of a benchmark that ``bench --sample`` and the stages of ``race`` ask."""

import polars as pl

from famulus_pipeline.project.hashing import short_id


def ranked_groups(pairs: pl.DataFrame) -> list[str]:
    """The groups of these pairs by hash rank: a random order that new groups do not disturb."""
    return sorted(pairs["group"].unique(), key=lambda group: short_id("subset", group))


def first_groups(pairs: pl.DataFrame, count: int | None) -> pl.DataFrame:
    """The pairs of the ``count`` groups of lowest hash rank; all pairs for None.

    A larger subset contains the smaller, so a later run pays only for the rest.
    """
    if count is None:
        return pairs
    return pairs.filter(pl.col("group").is_in(ranked_groups(pairs)[:count]))
