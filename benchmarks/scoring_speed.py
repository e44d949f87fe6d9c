"""Scoring and reporting, up to a million predictions: ``python -m benchmarks.scoring_speed``.

The peer is the usual way to the same four headline scores with intervals: scikit-learn's metrics
on bootstrap samples of the groups. Its time for 1,000 samples is scaled up from a few.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.measuring import in_new_process, own_peak, print_header, print_row, timed
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.html import write_report
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline.runs.store import load_predictions
from famulus_pipeline.scoring.metrics import score
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

#: Classifiers, lists, distractors a list, and lists a group.
SIZES = {
    "5 classifiers x 25,000 pairs": (5, 5_000, 4, 10),
    "5 classifiers x 200,000 pairs": (5, 40_000, 4, 10),
    "1,000,000 pairs in 20,000 groups": (1, 200_000, 4, 10),
    "1,000,000 pairs, each its own group": (1, 1_000_000, 0, 1),
}
LIMIT_SECONDS, LIMIT_MB = 10, 2000


def store(home, classifiers, lists, distractors, lists_per_group):
    """Fill a project with runs."""
    pairs = benchmark(lists, distractors=distractors, lists_per_group=lists_per_group)
    return [
        store_run(home / "runs", f"classifier-{n}", answered(pairs, 0.5 + n / 10, n))
        for n in range(classifiers)
    ]


def ours(home, records):
    """Seconds for each step, the peak memory in MB, and the size of the report in MB."""
    runs, seconds = home / "runs", {}

    def score_all():
        return [score(load_predictions(runs, run, texts=False), LABELS) for run in records]

    _, seconds["score"] = timed(score_all)
    leaderboard, seconds["leaderboard"] = timed(build_leaderboard, runs, records, {})
    for step in "database", "database again":
        _, seconds[step] = timed(write_database, runs, leaderboard)
    about = {"collections": {run.collection: {"private": False} for run in records}, "sample": {}}
    _, seconds["report"] = timed(write_report, Project.open(home, {}), leaderboard, about)
    return seconds, own_peak(), (runs / "report.html").stat().st_size / 1e6


def peer(home, records, samples=3):
    """Seconds for the scores alone, and with 1,000 bootstrap samples."""
    from sklearn import metrics

    def headline(gold, predicted):
        metrics.accuracy_score(gold, predicted)
        metrics.cohen_kappa_score(gold, predicted)
        for average in ("macro", "weighted"):
            metrics.f1_score(gold, predicted, average=average)

    start = time.perf_counter()
    frame = load_predictions(home / "runs", records[0], texts=False)
    labels = frame.select(pl.col("gold", "predicted").cast(pl.Enum(LABELS)).to_physical())
    headline(*labels.to_numpy().T)
    alone = time.perf_counter() - start
    rows = frame.with_row_index().group_by("group").agg("index")["index"]
    start = time.perf_counter()
    for seed in range(samples):
        drawn = rows.gather(np.random.default_rng(seed).integers(len(rows), size=len(rows)))
        headline(*labels[drawn.explode()].to_numpy().T)
    resampled = (time.perf_counter() - start) * 1000 / samples
    return alone * len(records), (alone + resampled) * len(records)


def main():
    """Print a row for each size."""
    print_header(
        *("predictions", "scores with intervals", f"of {LIMIT_SECONDS} s"),
        *("scikit-learn, no intervals", "with bootstrap", "ratio", "leaderboard", "database"),
        *("database again", "report", "report size", "peak memory", f"of {LIMIT_MB} MB"),
    )
    for name, size in SIZES.items():
        with TemporaryDirectory() as folder:
            records = in_new_process(store, Path(folder), *size)
            seconds, memory, report = in_new_process(ours, Path(folder), records)
            alone, resampled = in_new_process(peer, Path(folder), records)
        scoring = seconds.pop("score")
        print_row(
            *(name, f"{scoring:.2f} s", f"{scoring / LIMIT_SECONDS:.0%}"),
            *(f"{alone:.2f} s", f"{resampled:.0f} s", f"{resampled / scoring:.0f}x"),
            *(f"{step:.2f} s" for step in seconds.values()),
            *(f"{report:.1f} MB", f"{memory:.0f} MB", f"{memory / LIMIT_MB:.0%}"),
        )


if __name__ == "__main__":
    main()
