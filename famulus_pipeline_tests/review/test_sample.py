import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.stats import chisquare

from famulus_pipeline.gold.verdicts import add_verdicts
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.shelf import save_table
from famulus_pipeline.project.tables import PAIRS, PREDICTIONS, conform
from famulus_pipeline.report.comparison import compare, comparison_table
from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.leaderboard import (
    build_leaderboard,
    read_leaderboard,
    write_leaderboard,
)
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.review.sample import (
    benchmark_pairs,
    record_frame,
    sample_counts,
    sample_order,
    write_sample,
)
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run
from famulus_pipeline_tests.small_project import verdict

BOARD = "generated"


def pairs_of(lists, name="kepler"):
    prefixed = name + pl.col("probe_id", "probe")
    pairs = benchmark(lists, name).with_columns(prefixed.name.keep(), board=pl.lit(BOARD))
    return conform(pairs, PAIRS)


@pytest.fixture
def project(make_project):
    project = make_project()
    save_table(project, "kepler", "pairs", pairs_of(120).head(200))
    return project


def judge(project, pairs, *, blind=True, **fields):
    fields |= {"origin": "sample", "board": BOARD} if blind else {"origin": "review"}
    given = [
        verdict(pair["sentence"], pair["probe"], blind=blind, **{"label": pair["gold"]} | fields)
        for pair in pairs
    ]
    add_verdicts(project, given)


def draw(project, collections=("kepler",)):
    pairs = benchmark_pairs(project, collections)
    record_frame(project, pairs, BOARD)
    return sample_order(pairs, BOARD).to_dicts()


def counts(project, collections=("kepler",)):
    write_sample(project, collections)
    return sample_counts(project)[BOARD]


def counted(project, collections=("kepler",)):
    return counts(project, collections)["wrong"], counts(project, collections)["drawn"]


def test_within_its_stratum_every_pair_is_as_likely_to_be_drawn_as_any_other():
    pairs = pairs_of(2000).with_row_index()
    drawn = sample_order(pairs, BOARD).head(1200)
    assert chisquare(np.bincount(drawn["index"] // 500)).pvalue > 0.01
    # A fifth of the pairs are source pairs, and a third of the sample.
    assert chisquare(np.bincount(drawn["position"]), [400, 200, 200, 200, 200]).pvalue > 0.01
    assert drawn.equals(sample_order(pairs.reverse(), BOARD).head(1200))


def test_another_label_and_a_rejection_count_as_wrong_gold(project):
    order = draw(project)
    judge(project, order[:2], label="entails|contrary")
    judge(project, order[2:3], gold_status="rejected")
    judge(project, order[3:20])
    assert counted(project) == (3, 20)
    sources = [n for n, pair in enumerate(order[:20]) if pair["role"] != "distractor"]
    found = counts(project)["sources"]
    assert (found["drawn"], found["wrong"]) == (len(sources), sum(n < 3 for n in sources))


def test_the_error_rate_weighs_each_stratum_by_its_size(project):
    drawn = draw(project)[:60]
    judge(project, [pair for pair in drawn if pair["role"] == "distractor"])
    judge(project, [pair for pair in drawn if pair["role"] != "distractor"], gold_status="rejected")
    found = counts(project)
    assert found["wrong"] / found["drawn"] > found["rate"] == pytest.approx(1 / 5)


def test_verdicts_of_the_queue_and_second_thoughts_stay_out(project):
    order = draw(project)
    judge(project, order[3:90], blind=False, gold_status="rejected")
    write_sample(project, ["kepler"])
    assert sample_counts(project) == {}
    judge(project, order[:10])
    judge(project, order[:2], blind=False, gold_status="rejected")
    assert counted(project) == (0, 10)


def test_a_skipped_pair_ends_its_stratum_until_it_is_judged(project):
    distractors = [pair for pair in draw(project) if pair["role"] == "distractor"]
    judge(project, distractors[:4] + distractors[5:10])
    assert counted(project) == (0, 4)
    judge(project, distractors[4:5])
    assert counted(project) == (0, 10)


def test_a_sample_survives_growth_and_speaks_for_the_new_pairs_once_it_has_caught_up(project):
    judge(project, first := draw(project)[:30])
    before = counts(project)["interval"]
    save_table(project, "kepler", "pairs", pairs_of(120))
    assert counted(project) == (0, 30)
    assert counts(project)["interval"][1] > before[1] + 0.1
    judge(project, [pair for pair in draw(project)[:120] if pair not in first])
    assert counted(project) == (0, 120)
    assert counts(project)["interval"][1] < before[1]


def test_a_sample_from_before_there_were_frames_counts_whole_and_survives_too(project):
    order = sample_order(benchmark_pairs(project, ["kepler"]), BOARD).to_dicts()
    judge(project, [order[1], *order[50:90]], blind=False, gold_status="rejected")
    judge(project, [order[0], *order[2:30]])
    write_sample(project, ["kepler"])
    save_table(project, "kirch", "pairs", pairs_of(400, "kirch"))
    assert counted(project, ["kepler", "kirch"]) == (1, 30)
    assert counts(project, ["kepler", "kirch"])["sources"]["interval"][1] > 0.9


def test_a_frame_is_noted_once_and_a_spoilt_file_is_named(project):
    draw(project), draw(project)
    path = project.data / "sample-frames.jsonl"
    assert len(path.read_text().splitlines()) == 1
    path.write_text("<<<<<<< HEAD\n" + path.read_text())
    with pytest.raises(InputError, match="conflict marker"):
        draw(project)


def test_the_sample_puts_a_model_that_shares_the_golds_errors_in_its_place(project):
    true = pairs_of(1000)
    gold = true.with_columns(gold=answered(true, 0.85, seed=5)["predicted"])
    save_table(project, "kepler", "pairs", gold)
    answers = {"copier": gold["gold"], "reader": answered(true, 0.97)["predicted"]}
    records = [
        store_run(
            project.runs,
            name,
            conform(gold.with_columns(predicted=given), PREDICTIONS),
            board=BOARD,
        )
        for name, given in answers.items()
    ]

    def ranking():
        write_sample(project, ["kepler"])
        write_leaderboard(project.runs, found := build_leaderboard(project.runs, records, {}))
        return found["boards"][0]["rankings"][0]

    assert ranking()["rows"][0]["classifier"] == "copier"
    draw(project)
    judge(project, sample_order(true, BOARD).head(500).to_dicts())
    found = ranking()
    assert (found["corrected"], found["reviewed"], found["reviews_to_settle"]) == (True, 500, 0)
    assert [(row["classifier"], row["rank"]) for row in found["rows"][:2]] == [
        ("reader", 1),
        ("copier", 2),
    ]

    database = write_database(project.runs, read_leaderboard(project.runs))
    with duckdb.connect(database, read_only=True) as sql:
        bounds = "classifier, accuracy_corrected_low, accuracy_corrected_high"
        for name, low, high in sql.execute(f"SELECT {bounds} FROM leaderboard").fetchall():
            assert low < (answers[name] == true["gold"]).mean() < high
    (compared,) = compare(project.runs, "reader", "copier")
    differences = compared["differences"]
    assert differences["macro_f1"]["value"] < 0 < differences["macro_f1_corrected"]["interval"][0]
    assert comparison_table(compared, Wording()).notes[0].startswith("reader")


def test_a_probe_that_only_review_has_admitted_is_never_drawn():
    status = pl.when(probe_id="keplerp0", position=0).then(pl.lit("inconsistent_cells"))
    pairs = pairs_of(3).with_columns(gold_status=status.otherwise("gold_status"))
    assert set(sample_order(pairs, BOARD)["probe_id"]) == {"keplerp1", "keplerp2"}
