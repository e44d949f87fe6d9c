"""Whatever a classifier returns, as a checked ``ANSWERS`` table."""

from collections.abc import Iterable

import polars as pl

from famulus_pipeline.logic.relations import LABELS, UNANSWERED
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.tables import ANSWERS, conform


def checked(returned: Iterable[object] | pl.DataFrame, count: int, name: str) -> pl.DataFrame:
    """The answers to ``count`` questions, where what is no label has become ``invalid``."""
    if not isinstance(returned, pl.DataFrame):
        returned = pl.DataFrame({"predicted": map(str, returned)}, {"predicted": pl.String})
    if "predicted" not in returned.columns:
        raise FamulusError(f"{name} returned a table without the column predicted.")
    if returned.height != count:
        raise FamulusError(
            f"{name} returned {returned.height} answers to {count} questions. "
            "It must return one for each row, in order."
        )
    try:
        returned = conform(returned, ANSWERS)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise FamulusError(f"{name} returned a column of the wrong type: {cause}") from error
    predicted = pl.col("predicted").fill_null("None")
    known = predicted.is_in([*LABELS, *UNANSWERED])
    return returned.with_columns(
        predicted=pl.when(known).then(predicted).otherwise(pl.lit("invalid")),
        detail=pl.when(known).then("detail").otherwise("not a label: " + predicted),
    )


def abstentions(count: int, reason: str) -> pl.DataFrame:
    """No opinion on ``count`` questions."""
    return conform(pl.DataFrame({"predicted": ["abstain"] * count, "detail": reason}), ANSWERS)
