"""How verdicts on an earlier import change the pairs that a new one scores."""

from typing import NamedTuple

import polars as pl

from famulus_pipeline.gold.verdicts import current_verdicts, read_verdicts
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table


class Review(NamedTuple):
    """Counts of pairs."""

    kept: int = 0
    """Scored, although the file no longer has them."""
    settled: int = 0
    """Scored, although their labels conflict in the file."""
    rejected: int = 0
    """In the file, and not scored."""


def review_of(project: Project, name: str) -> Review:
    """The counts for a collection whose benchmark has just been built."""
    verdicts = current_verdicts(read_verdicts(project))
    rejected = {pair for pair, verdict in verdicts.items() if verdict.gold_status == "rejected"}
    pairs = load_table(project, name, "pairs").filter(pl.col("role") != "distractor")
    in_file = pairs["probe_id"].is_in(load_table(project, name, "probes")["probe_id"].implode())
    out = pl.Series([texts in rejected for texts in pairs.select("sentence", "probe").iter_rows()])
    return Review(
        kept=pairs.filter(~in_file & ~out).height,
        settled=pairs.filter(in_file, gold_status="inconsistent_cells").height,
        rejected=pairs.filter(in_file & out).height,
    )
