"""The random sample, which measures the errors of a board's gold and corrects the scores.

Every pair has a fixed random rank. The source pairs and the distractors are two strata, and the
sample of each is the stretch of lowest ranks in which every pair has a blind verdict. Nobody can
thus choose or skip a pair.

Pairs that join the board later must not look skipped. So a *frame* notes the board's pairs
whenever the sample is drawn, and each frame's pairs have a stretch of their own.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import AwareDatetime, BaseModel, ValidationError

from famulus_pipeline.gold.line_files import merge_by_union
from famulus_pipeline.gold.verdicts import (
    Verdict,
    blind_verdicts,
    current_verdicts,
    read_verdicts,
)
from famulus_pipeline.logic.relations import labels_in
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import FORMAT, read_text, replacing, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.locks import lock
from famulus_pipeline.project.shelf import load_table, scan_table
from famulus_pipeline.project.tables import PAIRS, conform
from famulus_pipeline.runs.reviewed import SAMPLE, SAMPLE_FILE
from famulus_pipeline.scoring.uncertainty import wilson

FRAMES_FILE = "sample-frames.jsonl"

_SOURCE = (pl.col("role") != "distractor").alias("is_source")
_TEXTS = ["sentence", "probe"]
_IDS = ["board", "probe_id", "sentence_id"]
_RANK_DIGITS = 12
#: Their stratum.
_DISTRACTORS = 1
#: No review gets further, and the rest would only fill the file.
_FRAMED_DISTRACTORS = 5_000
_TIME = pl.Datetime("us", "UTC")


class Frame(BaseModel):
    """A line of ``data/sample-frames.jsonl``: the pairs that no earlier line has."""

    format: int = FORMAT
    time: AwareDatetime
    ranks: list[str]


def benchmark_pairs(project: Project, collections: Iterable[str]) -> pl.DataFrame:
    """The pairs of these collections, with the gold before review."""
    tables = (load_table(project, name, "pairs") for name in collections)
    return pl.concat([PAIRS.to_frame(), *tables])


def sample_order(pairs: pl.DataFrame, board: str) -> pl.DataFrame:
    """The board's pairs in the order in which they are drawn. It has no seed to try again with.

    Each stratum is drawn in proportion to the square root of its size. Macro F1 rests mostly on
    the source pairs, which a plain sample would seldom reach.
    """
    place = pl.col("rank").str.to_integer(base=16) * pl.len().over(_SOURCE).sqrt()
    return _ranked(pairs, board).sort(place, maintain_order=True).drop("rank")


def record_frame(project: Project, pairs: pl.DataFrame, board: str) -> None:
    """Note which pairs the board has. Call it before any of its sample is shown."""
    reachable = _SOURCE | ((~_SOURCE).cum_sum() <= _FRAMED_DISTRACTORS)
    ranks, path = _ranked(pairs, board).filter(reachable)["rank"], project.data / FRAMES_FILE
    with lock(project, "sample-frames"):
        new = ranks.filter(~ranks.is_in(_frames(project)["rank"].implode()))
        if len(new):
            frame = Frame(time=datetime.now(UTC), ranks=new.to_list())
            lines = read_text(path).splitlines() if path.exists() else []
            write_text(path, "\n".join([*lines, frame.model_dump_json(), ""]))
            merge_by_union(path)


def write_sample(project: Project, collections: Iterable[str]) -> Path:
    """Store the samples of these collections' boards beside the runs, for the corrected scores."""
    samples = []
    for board, sample in _samples(project, collections).items():
        # A sample from before there were frames gets one, before the board can grow.
        if sample["framed"].is_null().all():
            record_frame(project, sample, board)
        samples.append(conform(sample, SAMPLE))
    with replacing(project.runs / SAMPLE_FILE) as aside:
        pl.concat([SAMPLE.to_frame(), *samples]).write_parquet(aside)
    return project.runs / SAMPLE_FILE


def sample_counts(project: Project) -> dict[str, dict[str, Any]]:
    """By board, the pairs ``drawn`` and how many had ``wrong`` gold before review.

    ``rate`` estimates the share of wrong gold on the whole board, with a 95% ``interval``.
    ``sources`` has the same figures without the distractors. It reads what ``write_sample`` stored.
    """
    path, sources = project.runs / SAMPLE_FILE, pl.col("stratum") != _DISTRACTORS
    stored = pl.read_parquet(path, glob=False) if path.exists() else SAMPLE.to_frame()
    samples = stored.select("board", "gold", "stratum", "drawn", "verdict")
    return {
        board: {**_error_rate(sample), "sources": _error_rate(sample.filter(sources))}
        for (board,), sample in samples.group_by("board", maintain_order=True)
    }


def _ranked(pairs: pl.DataFrame, board: str) -> pl.DataFrame:
    """The pairs that can be drawn, by ``rank``."""
    # Such a list is in the benchmark only because somebody has reviewed it.
    admitted = (pl.col("gold_status") == "inconsistent_cells").any().over("probe_id")
    pairs = pairs.filter(board=board).filter(~admitted)
    ids = pairs["probe_id", "sentence_id"].iter_rows()
    ranks = [short_id("sample", *pair)[:_RANK_DIGITS] for pair in ids]
    return pairs.with_columns(rank=pl.Series(ranks, dtype=pl.String)).sort("rank")


def _frames(project: Project) -> pl.DataFrame:
    """For each ``rank``, when it was first ``framed``."""
    path = project.data / FRAMES_FILE
    try:
        lines = read_text(path).splitlines() if path.exists() else []
        frames = [Frame.model_validate_json(line) for line in lines if line.strip()]
    except ValidationError as error:
        raise InputError(
            f"{path} has a line that famulus-logic did not write, such as a conflict marker. "
            "Remove that line, or restore the file from git."
        ) from error
    table = pl.DataFrame(
        {"rank": [frame.ranks for frame in frames], "framed": [frame.time for frame in frames]},
        schema={"rank": pl.List(pl.String), "framed": _TIME},
    )
    return table.explode("rank").group_by("rank").min()


def _samples(project: Project, collections: Iterable[str]) -> dict[str, pl.DataFrame]:
    """Every board with a sample: its pairs, with the columns of ``SAMPLE``."""
    verdicts = read_verdicts(project)
    if not (blind := blind_verdicts(verdicts)):
        return {}
    judged = pl.DataFrame(
        [
            (*texts, *_outcome(v), v.time)
            for texts, v in (current_verdicts(verdicts) | blind).items()
        ],
        schema={**dict.fromkeys([*_TEXTS, "verdict"], pl.String), "blind": bool, "time": _TIME},
        orient="row",
    )
    # The texts are most of a table's weight, and are needed only to find the judged pairs.
    tables = pl.concat(
        [PAIRS.to_frame().lazy(), *(scan_table(project, n, "pairs") for n in collections)]
    )
    found = tables.filter(pl.col("probe").is_in(judged["probe"].implode())).join(
        judged.lazy(), on=_TEXTS
    )
    judged = found.select(*_IDS, "verdict", "blind", "time").collect(engine="streaming")
    frames, samples = _frames(project), {}
    for board in judged.filter("blind")["board"].unique().sort():
        pairs = tables.filter(board=board).select(*_IDS, "role", "gold", "gold_status").collect()
        ranked = _ranked(pairs, board).join(frames, on="rank", how="left", maintain_order="left")
        sample = _drawn(ranked.join(judged, on=_IDS, how="left", maintain_order="left"))
        if sample["drawn"].any():
            samples[board] = sample
    return samples


def _outcome(verdict: Verdict) -> tuple[str | None, bool]:
    return None if verdict.gold_status == "rejected" else verdict.label, bool(verdict.blind)


def _drawn(pairs: pl.DataFrame) -> pl.DataFrame:
    """Say which of a board's ranked pairs are in the sample, and in which stratum each is."""
    rank, time, framed = pl.col("rank"), pl.col("time"), pl.col("framed")
    blind, drawn, cohort = pl.col("blind").fill_null(False), pl.col("drawn"), [_SOURCE, framed]
    # Before there were frames no pair could be skipped, and one that the queue had dealt with
    # was not asked again: it counts where chance put it.
    early = (time < framed.min()).fill_null(time.is_not_null())
    passed = early & (blind | (rank < rank.filter(early & blind).max().over(_SOURCE)))
    pairs = pairs.with_columns(passed=passed.fill_null(False))
    pairs = pairs.with_columns(
        drawn=pl.col("passed") | (blind | pl.col("passed")).cum_min().over(cohort)
    )
    # Later probes may be better or worse, so the sample speaks for them only once it has caught
    # up with them. A later distractor is one more sentence drawn by chance.
    behind = rank.filter(~drawn).min().over(cohort) < rank.filter(drawn).max().over(_SOURCE)
    own = 3 + framed.rank("dense").fill_null(0)
    stratum = pl.when(~_SOURCE).then(_DISTRACTORS).when(behind).then(own).otherwise(2)
    return pairs.with_columns(stratum=stratum, verdict=pl.when(drawn).then("verdict"))


def _error_rate(sample: pl.DataFrame) -> dict[str, Any]:
    drawn = sample.with_columns(weight=(pl.len() / pl.col("drawn").sum()).over("stratum"))
    drawn = drawn.filter("drawn")
    wrong = [
        verdict is None or not set(labels_in(verdict)) <= set(labels_in(gold))
        for verdict, gold in drawn["verdict", "gold"].iter_rows()
    ]
    if not wrong:
        return {"drawn": 0, "wrong": 0, "rate": None, "interval": None}
    weights = drawn["weight"].to_numpy()
    rate, covered = float(weights @ wrong / weights.sum()), float(weights.sum() / len(sample))
    low, high = wilson(rate, float(weights.sum() ** 2 / (weights @ weights)))
    # Of a stratum without reviews nothing is known.
    interval = [low * covered, 1 - (1 - high) * covered]
    return {"drawn": len(wrong), "wrong": sum(wrong), "rate": rate, "interval": interval}
