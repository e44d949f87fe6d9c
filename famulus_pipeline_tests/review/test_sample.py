import numpy as np
import polars as pl
import pytest
from scipy.stats import chisquare

from famulus_pipeline.gold.verdicts import add_verdicts
from famulus_pipeline.project.shelf import save_table
from famulus_pipeline.project.tables import PAIRS, conform
from famulus_pipeline.review.sample import benchmark_pairs, sample_counts, sample_order
from famulus_pipeline_tests.made_up_runs import benchmark
from famulus_pipeline_tests.small_project import verdict

BOARD = "generated"


def pairs_of(lists, name="kepler"):
    prefixed = name + pl.col("probe_id", "probe")
    pairs = benchmark(lists, name).with_columns(prefixed.name.keep(), board=pl.lit(BOARD))
    return conform(pairs, PAIRS)


@pytest.fixture
def project(make_project):
    project = make_project()
    save_table(project, "kepler", "pairs", pairs_of(40))
    return project


@pytest.fixture
def order(project):
    return sample_order(benchmark_pairs(project, ["kepler"]), BOARD).to_dicts()


def judge(project, pairs, board=BOARD, **fields):
    given = [
        verdict(pair["sentence"], pair["probe"], board=board, **{"label": pair["gold"]} | fields)
        for pair in pairs
    ]
    add_verdicts(project, given)


def counted(project, collections=("kepler",)):
    counts = sample_counts(project, collections)[BOARD]
    return counts["wrong"], counts["drawn"]


def test_every_pair_is_as_likely_to_be_drawn_as_any_other():
    pairs = pairs_of(2000).with_row_index()
    drawn = sample_order(pairs, BOARD).head(1000)
    assert chisquare(np.bincount(drawn["index"] // 500)).pvalue > 0.01
    assert chisquare(np.bincount(drawn["position"])).pvalue > 0.01
    assert drawn.equals(sample_order(pairs.reverse(), BOARD).head(1000))


def test_another_label_and_a_rejection_count_as_wrong_gold(project, order):
    judge(project, order[:20])
    judge(project, order[:2], label="entails|contrary")
    judge(project, order[2:3], gold_status="rejected")
    assert counted(project) == (3, 20)
    sources = [n for n, pair in enumerate(order[:20]) if pair["role"] != "distractor"]
    expected = {"drawn": len(sources), "wrong": sum(n < 3 for n in sources)}
    assert sample_counts(project, ["kepler"])[BOARD]["sources"] == expected


def test_errors_mended_through_the_queue_count_only_where_chance_put_them(project, order):
    judge(project, [order[1], order[5], order[6], *order[50:90]], None, gold_status="rejected")
    assert sample_counts(project, ["kepler"]) == {}
    judge(project, [order[0], *order[2:5]])
    assert counted(project) == (1, 5)


def test_nothing_counts_beyond_a_pair_without_a_verdict(project, order):
    judge(project, order[:10])
    judge(project, order[4:5], gold_status="withdrawn")
    assert counted(project) == (0, 4)


def test_a_sample_does_not_speak_for_a_collection_that_came_later(project, order):
    judge(project, order[:50])
    save_table(project, "kirch", "pairs", pairs_of(400, "kirch"))
    assert counted(project, ["kepler", "kirch"])[1] < 5


def test_a_probe_that_only_review_has_admitted_is_never_drawn():
    status = pl.when(probe_id="keplerp0", position=0).then(pl.lit("inconsistent_cells"))
    pairs = pairs_of(3).with_columns(gold_status=status.otherwise("gold_status"))
    assert set(sample_order(pairs, BOARD)["probe_id"]) == {"keplerp1", "keplerp2"}
