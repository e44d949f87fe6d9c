"""Benchmarks, answers and stored runs of any size, for the tests and benchmarks of scoring."""

import numpy as np
import polars as pl

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.tables import PREDICTIONS, conform
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.store import save_answers, save_run, under_verdicts
from famulus_pipeline.scoring.metrics import score


def predictions(gold, predicted, **columns):
    """Pairs with this gold and these answers: positives, each a list and a group of its own."""
    ids = [str(n) for n in range(len(gold))]
    frame = pl.DataFrame(
        {"gold": gold, "predicted": predicted, "probe_id": ids, "sentence_id": ids, "group": ids}
        | columns
    )
    defaults = {"role": "positive", "collection": "kepler", "gold_status": "human"}
    defaults = {name: pl.lit(value) for name, value in defaults.items() if name not in columns}
    return conform(frame.with_columns(**defaults), PREDICTIONS)


def benchmark(lists=200, collection="kepler", *, distractors=4, lists_per_group=2, seed=0):
    """Lists of a source pair and its distractors. Every third source pair is a near miss."""
    probe = np.arange(lists).repeat(distractors + 1)
    random = np.random.default_rng(seed)
    kinds = list(NEAR_MISSES.values())
    kind = random.integers(len(kinds), size=lists)[probe]
    frame = pl.DataFrame(
        {
            "n": probe,
            "position": np.tile(np.arange(distractors + 1), lists),
            "label": pl.Series(LABELS).gather(random.integers(len(LABELS), size=lists)[probe]),
            "kind": pl.Series([entry.kind for entry in kinds]).gather(kind),
            "true": pl.Series([entry.label for entry in kinds]).gather(kind),
            "seeming": pl.Series([entry.mimics for entry in kinds]).gather(kind),
        }
    )
    n, position = pl.col("n"), pl.col("position")
    group, distractor, near = n // lists_per_group, position > 0, (position == 0) & (n % 3 == 0)

    def by_role(of_distractor, of_near_miss, of_positive):
        return (
            pl.when(distractor)
            .then(of_distractor)
            .when(near)
            .then(of_near_miss)
            .otherwise(of_positive)
        )

    frame = frame.with_columns(
        probe_id=pl.format("p{}", n),
        sentence_id=pl.format("s{}", group + position),
        sentence=pl.format(
            "Der Gehilfe sah in der Nacht {} den Mond am Horizont.", group + position
        ),
        probe=pl.format("In der Nacht {} stand ein Gestirn am Himmel.", n),
        language=pl.when(group % 3 == 0).then(pl.lit("la")).otherwise(pl.lit("de")),
        collection=pl.lit(collection),
        document=pl.when(position <= 2).then(pl.lit("briefe")).otherwise(pl.lit("tagebuch")),
        role=by_role(pl.lit("distractor"), pl.lit("near_miss"), pl.lit("positive")),
        gold=by_role(pl.lit("independent"), "true", "label"),
        gold_status=pl.when(~distractor)
        .then(pl.lit("constructed"))
        .when(position <= 2)
        .then(pl.lit("assumed:same_doc"))
        .otherwise(pl.lit("assumed")),
        rule=pl.format("rule {}", n % 4),
        near_miss=pl.when(near).then("kind"),
        mimics=pl.when(near).then("seeming"),
        group=pl.format("{}-{}", pl.lit(collection), group),
    )
    return conform(frame, PREDICTIONS)


def answered(pairs, skill, seed=0):
    """The pairs, each answered with its gold with probability ``skill`` and else at random."""
    random = np.random.default_rng(seed)
    guess = pl.Series(LABELS).gather(random.integers(len(LABELS), size=len(pairs)))
    knows = pl.Series(random.random(len(pairs)) < skill)
    return pairs.with_columns(predicted=pairs["gold"].zip_with(knows, guess))


def store_run(runs, classifier, frame, **fields):
    """Store these answers as a run, scored as the pipeline would."""
    fields = {"board": "constructed", "classes": list(LABELS), "verdicts": []} | fields
    stored = save_answers(runs, frame.drop("gold_before"))
    defaults = {
        "run_id": f"20270102T120000-{short_id(classifier, stored, fields)[:8]}",
        "created_at": "2027-01-02T12:00:00Z",
        "finished": True,
        "classifier": classifier,
        "version": "1",
        "model": None,
        "mode": "pair",
        "decision": "cells",
        "split": None,
        "train_on": [],
        "properties": {},
        "own_gold": False,
        "collection": frame["collection"][0],
        "private": False,
        "benchmark_sha256": "0" * 64,
        "task": {},
        "environment": {"host": "pult", "python": "3.11", "git_commit": None, "git_dirty": None},
        "predictions": stored,
        "metrics": score(under_verdicts(frame, fields["verdicts"]), fields["classes"]),
        "wall_time": 1.0,
        "pairs_per_second": 1000.0,
        "usage": {},
    }
    record = RunRecord(**defaults | fields)
    save_run(runs, record)
    return record
