"""The Aussage pre-filter: why a sentence cannot be true or false."""

import polars as pl


def why_dropped() -> pl.Expr:
    """The reason for each row, or null for a statement."""
    reading = pl.col("reading")
    return (
        pl.when(pl.col("role") != "text")
        .then(pl.col("role"))
        .when(reading.str.contains(r"\?\W*$"))
        .then(pl.lit("question"))
        .when(~reading.str.contains(r"^\W*\p{Lu}.* .* .*\.\W*$"))
        .then(pl.lit("fragment"))
    )
