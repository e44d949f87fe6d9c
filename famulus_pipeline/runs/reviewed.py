"""``runs/sample.parquet``: the reviewed random samples, as far as scoring needs them.

With it, the runs folder alone gives the corrected scores. It holds no text.
"""

from pathlib import Path

import polars as pl

from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.scoring.correction import Reviewed
from famulus_pipeline.scoring.outcomes import Outcomes, masks

SAMPLE_FILE = "sample.parquet"

#: A row for each pair of every board that has a sample.
SAMPLE = pl.Schema(
    {
        "board": pl.String(),
        "probe_id": pl.String(),
        "sentence_id": pl.String(),
        "gold": pl.String(),  # before review
        "stratum": pl.UInt32(),  # from 1; pairs that share it were equally likely to be drawn
        "drawn": pl.Boolean(),
        "verdict": pl.String(),  # the gold that a drawn pair got; null if it was rejected
    }
)


def load_sample(runs: Path, board: str) -> pl.DataFrame:
    """One board's rows; none if it has no sample."""
    if not (runs / SAMPLE_FILE).exists():
        return SAMPLE.to_frame()
    return pl.read_parquet(runs / SAMPLE_FILE, glob=False).filter(board=board)


def with_sample(predictions: pl.DataFrame, outcomes: Outcomes, sample: pl.DataFrame) -> Reviewed:
    """The outcomes of these predictions before review, with what the sample says of each pair."""
    ids = ["probe_id", "sentence_id", "gold"]
    joined = predictions.select(ids).join(sample, on=ids, how="left", maintain_order="left")
    # The pairs of an older run that have left the board form a stratum without reviews.
    columns = joined.select(
        pl.col("stratum").fill_null(0), pl.col("drawn").fill_null(False), masks(joined["verdict"])
    )
    shared = outcomes.key, outcomes.group, outcomes.gold, outcomes.predicted
    return Reviewed(LABELS, outcomes.classes, *shared, *(column.to_numpy() for column in columns))
