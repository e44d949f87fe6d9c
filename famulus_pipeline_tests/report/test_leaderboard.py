from itertools import combinations

import polars as pl
import pytest

from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.report.comparison import compare
from famulus_pipeline.report.leaderboard import (
    build_leaderboard,
    read_leaderboard,
    write_leaderboard,
)
from famulus_pipeline.scoring.metrics import score
from famulus_pipeline.scoring.subsets import first_groups
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

KEPLER, KIRCH = benchmark(200, "kepler"), benchmark(100, "kirch", seed=1)
MENDED = [{"probe_id": "p1", "sentence_id": "s0", "gold": None, "gold_status": "rejected"}]


@pytest.fixture
def run(tmp_path):
    def store(classifier, pairs, skill, seed=0, **fields):
        return store_run(tmp_path, classifier, answered(pairs, skill, seed), **fields)

    return store


@pytest.fixture
def board(tmp_path):
    def build(*records):
        (only,) = build_leaderboard(tmp_path, records, {})["boards"]
        return only

    return build


def ranks(ranking):
    return [(row["classifier"], row["rank"]) for row in ranking["rows"]]


def standings(board):
    return {entry["classifier"]: entry["standing"] for entry in board["entries"]}


def test_a_classifiers_runs_are_pooled_by_pair_not_averaged(run, board):
    found = board(run("fast", KEPLER, 0.9), run("fast", KIRCH, 0.3))
    expected = score(pl.concat([answered(KEPLER, 0.9), answered(KIRCH, 0.3)]), LABELS)
    assert found["entries"][0]["metrics"] == expected


def test_ranks_go_by_macro_f1_above_what_always_independent_scores(run, board):
    (ranking,) = board(run("lexical", KEPLER, 0.4), run("fast", KEPLER, 0.8))["rankings"]
    assert ranks(ranking) == [("fast", 1), ("lexical", 2), ("always independent", None)]
    baseline = ranking["rows"][-1]["metrics"]
    assert baseline["accuracy"] == (KEPLER["gold"] == "independent").mean()
    assert baseline["kappa"] == 0


def test_ranks_that_cannot_be_told_apart_are_tied(run, board):
    twins = run("a", KEPLER, 0.8, seed=1), run("b", KEPLER.reverse(), 0.8, seed=2)
    (ranking,) = board(*twins, run("c", KEPLER, 0.3))["rankings"]
    found = [(row["rank"], row["tied"], row["beats"]) for row in ranking["rows"][:3]]
    assert found == [(1, True, ["c"]), (1, True, ["c"]), (3, False, [])]


def test_few_groups_leave_the_order_untested(run, board):
    pairs = benchmark(200, lists_per_group=50)
    (ranking,) = board(run("a", pairs, 0.8), run("b", pairs, 0.4))["rankings"]
    assert not ranking["tested"]
    assert ranking["rows"][0]["metrics"]["intervals"]["macro_f1"] is None


def test_kinds_of_gold_are_never_pooled_and_rule_gold_comes_last(run, tmp_path):
    names = ["imported:sick", "imported:by-a-model", "generated", "constructed"]
    credits = [{"labelled_by": "people"}, {"labelled_by": "model"}, {}, {}]
    records = [
        run("fast", KEPLER, 0.8, board=name, credit=credit)
        for name, credit in zip(names, credits, strict=True)
    ]
    boards = build_leaderboard(tmp_path, records, {})["boards"]
    assert [(b["board"], b["rankings"][0]["pairs"]) for b in boards] == [(n, 1000) for n in names]
    assert "formal relations only" in boards[-1]["note"]


def test_a_classifier_that_lacks_a_collection_stands_apart(run, board):
    found = board(run("fast", KEPLER, 0.5), run("fast", KIRCH, 0.5), run("llm:m", KEPLER, 1))
    assert ranks(found["rankings"][0]) == [("fast", 1), ("always independent", None)]
    apart = found["entries"][1]
    assert (apart["standing"], apart["missing"]) == ("incomplete", ["kirch"])
    shared = found["rankings"][1]
    assert (shared["kind"], shared["collections"]) == ("shared collections", ["kepler"])
    assert ranks(shared)[:2] == [("llm:m", 1), ("fast", 2)]


def test_an_unfinished_run_is_in_no_ranking(run, board):
    held_out = run("fast+split=0.7", KEPLER.head(300), 0.5, split=0.7)
    found = board(run("fast", KEPLER, 0.5), held_out, run("llm:m", KEPLER, 1, finished=False))
    assert standings(found)["llm:m"] == "unfinished"
    assert all("llm:m" not in dict(ranks(ranking)) for ranking in found["rankings"])


def test_runs_on_other_pairs_or_other_gold_are_not_ranked_together(run, board):
    older = {"created_at": "2026-01-01T00:00:00Z"}
    fewer = run("fewer", KEPLER.head(900), 1)
    other_gold = run("other", KEPLER.with_columns(gold=pl.lit("entails")), 1, **older)
    found = board(run("fast", KEPLER, 0.5), fewer, other_gold)
    assert standings(found) == {"fast": "ranked", "fewer": "other pairs", "other": "other pairs"}


def test_a_hold_out_gets_a_ranking_with_the_others_rescored_on_its_pairs(run, board):
    held_out = run("fast+split=0.7", KEPLER.tail(300), 0.95, split=0.7)
    main, own = board(run("lexical", KEPLER, 0.4), held_out)["rankings"]
    assert ranks(main) == [("lexical", 1), ("always independent", None)]
    assert (own["kind"], own["pairs"]) == ("hold-out", 300)
    assert ranks(own)[:2] == [("fast+split=0.7", 1), ("lexical", 2)]
    rescored = score(answered(KEPLER, 0.4).tail(300), LABELS)
    assert own["rows"][1]["metrics"]["macro_f1"] == rescored["macro_f1"]


def test_hold_outs_on_the_same_pairs_share_one_ranking(run, board):
    records = [run(f"{name}+split=0.7", KEPLER.tail(300), 0.9, split=0.7) for name in "ab"]
    assert [len(ranking["rows"]) for ranking in board(*records)["rankings"]] == [3]


def test_probe_only_is_a_baseline_beside_the_others_on_source_pairs(run, board):
    sources = KEPLER.filter(pl.col("role") != "distractor")
    found = board(run("fast", KEPLER, 0.5), run("probe-only", sources, 0.9))
    assert standings(found) == {"fast": "ranked", "probe-only": "baseline"}
    on_sources = found["rankings"][1]
    assert ranks(on_sources) == [("fast", 1), ("probe-only", None), ("always independent", None)]
    assert {row["metrics"]["pairs"] for row in on_sources["rows"]} == {200}


def test_without_distractors_probe_only_joins_the_main_ranking(run, board):
    pairs = benchmark(distractors=0)
    (ranking,) = board(run("fast", pairs, 0.5), run("probe-only", pairs, 0.9))["rankings"]
    assert ranks(ranking)[1] == ("probe-only", None)


def test_scores_from_before_review_are_kept(run, board):
    (entry,) = board(run("fast", KEPLER, 0.5, verdicts=MENDED))["entries"]
    assert (entry["before_review"]["pairs"], entry["metrics"]["pairs"]) == (1000, 995)
    assert board(run("fast", KEPLER, 0.5))["entries"][0]["before_review"] is None


def test_speed_counts_fresh_runs_only_and_a_cost_is_whole_or_unknown(run, board):
    fresh = run("llm:m", KEPLER, 1, pairs_per_second=4, usage={"cost": 3, "tokens_in": 10})
    cached = run("llm:m", KIRCH, 1, pairs_per_second=None, usage={"cost": None, "tokens_in": 5})
    effort = board(fresh, cached)["entries"][0]["effort"]
    assert (effort["pairs_per_second"], effort["tokens_in"], effort["cost"]) == (4, 15, None)
    assert board(fresh)["entries"][0]["effort"]["cost_per_1000_pairs"] == 3


def test_rejecting_pairs_does_not_raise_the_cost_per_pair(run, board):
    (entry,) = board(run("llm:m", KEPLER, 1, usage={"cost": 3}, verdicts=MENDED))["entries"]
    assert (entry["metrics"]["pairs"], entry["effort"]["cost_per_1000_pairs"]) == (995, 3)


def test_the_rules_of_a_private_collection_are_not_named(run, board):
    assert (
        board(run("fast", KEPLER, 1, private=True))["entries"][0]["metrics"]["slices"]["rule"] == {}
    )


def test_a_leaderboard_reads_back_as_it_was_written(run, tmp_path):
    leaderboard = build_leaderboard(tmp_path, [run("fast", KEPLER, 0.5)], {"llm:m": ["no budget"]})
    write_leaderboard(tmp_path, leaderboard)
    assert read_leaderboard(tmp_path) == leaderboard


def test_a_board_names_its_collections_whose_benchmark_is_an_earlier_one(run, tmp_path):
    records = [run("fast", KEPLER, 0.5), run("fast", KIRCH, 0.5)]
    (found,) = build_leaderboard(tmp_path, records, {}, {"kirch", "elsewhere"})["boards"]
    assert (found["earlier"], standings(found)) == (["kirch"], {"fast": "ranked"})


def test_a_run_on_a_sample_is_ranked_with_the_others_rescored_on_its_pairs(run, board):
    small, large = (first_groups(KEPLER, groups) for groups in (20, 50))
    sampled = run("llm:a", small, 0.95, sample=20), run("llm:b", large, 0.7, sample=50)
    found = board(run("lexical", KEPLER, 0.3), *sampled)
    shown = [(r["kind"], r["pairs"], list(dict(ranks(r)))[:-1]) for r in found["rankings"]]
    assert shown == [
        ("all pairs", 1000, ["lexical"]),
        ("sample", 500, ["llm:b", "lexical"]),
        ("sample", 200, ["llm:a", "llm:b", "lexical"]),
    ]
    assert standings(found) == {"lexical": "ranked", "llm:a": "sample", "llm:b": "sample"}


def test_a_sample_that_holds_every_group_is_in_the_main_ranking(run, board):
    found = board(run("lexical", KEPLER, 0.3), run("llm:a", KEPLER, 0.9, sample=5000))
    assert (len(found["rankings"]), standings(found)["llm:a"]) == (1, "ranked")


def test_compare_never_sets_apart_two_that_share_a_rank(run, tmp_path):
    records = [run(f"c{n}", KEPLER, 0.6 + n / 30, seed=n) for n in range(6)]
    leaderboard = build_leaderboard(tmp_path, records, {})
    write_leaderboard(tmp_path, leaderboard)
    rows = leaderboard["boards"][0]["rankings"][0]["rows"][:-1]
    for better, worse in combinations(rows, 2):
        (found,) = compare(tmp_path, better["classifier"], worse["classifier"])
        apart = found["differences"]["macro_f1"]["p_value"] < 0.05
        assert apart == (worse["classifier"] in better["beats"])
        assert better["rank"] + apart <= worse["rank"]
    assert any(row["tied"] for row in rows) and rows[-1]["rank"] > 1
