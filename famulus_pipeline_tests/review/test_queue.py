import numpy as np
import polars as pl

from famulus_pipeline.gold.verdicts import current_verdicts
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.review.evidence import IDS, Evidence
from famulus_pipeline.review.queue import doubtful_pairs, reasons
from famulus_pipeline_tests.made_up_runs import answered, benchmark
from famulus_pipeline_tests.small_project import verdict

PAIRS = benchmark(12).with_columns(
    gold=pl.when(role="distractor").then("gold").otherwise(pl.lit("entails")),
    gold_status=pl.col("gold_status").replace("constructed", "generated"),
    board=pl.lit("generated"),
    contested=pl.lit(None, pl.String),
)
SOURCES = PAIRS.filter(position=0)


def saying(**lists):
    """The gold, except for the source pairs of these lists."""
    other = pl.col("probe_id").replace_strict(lists, default="gold", return_dtype=pl.String)
    return PAIRS.with_columns(predicted=pl.when(position=0).then(other).otherwise("gold"))


def queue(runs, audited="a", pairs=PAIRS, verdicts=()):
    answers = pl.concat(
        frame.select(*IDS, "predicted", classifier=pl.lit(name), audited=name in audited)
        for name, frame in runs.items()
    )
    evidence = Evidence(None, {}, pairs.drop("predicted"), answers)
    return doubtful_pairs(evidence, current_verdicts(verdicts)).to_dicts()


def ids(found):
    return [pair["probe_id"] for pair in found]


def test_the_more_classifiers_agree_against_the_gold_the_earlier():
    wrong = dict.fromkeys(["p1", "p2", "p3"], "contrary")
    found = queue(
        {
            "a": saying(**wrong),
            "b": saying(p2="contrary", p3="contrary", p9="contrary"),
            "c": saying(p3="contrary", p1="equivalent"),
        }
    )
    assert ids(found) == ["p3", "p2", "p1"]
    assert reasons(found[0]) == ["3 classifiers agree against the gold"]
    assert reasons(found[2]) == ["a classifier disagrees"]


def test_related_distractors_and_contested_probes_come_before_plain_disagreements():
    related = (pl.col("probe_id") == "p5") & (pl.col("position") == 1)
    a = saying(p1="contrary").with_columns(
        predicted=pl.when(related).then(pl.lit("contrary")).otherwise("predicted")
    )
    contested = pl.when(probe_id="p7", position=0).then(pl.lit("m: TF is possible"))
    found = queue({"a": a}, pairs=PAIRS.with_columns(contested=contested))
    assert {pair["probe_id"]: reasons(pair) for pair in found[:2]} == {
        "p5": ["a distractor was called related"],
        "p7": ["a verifier contested it"],
    }
    assert ids(found[2:]) == ["p1"]


def test_variants_of_one_classifier_have_one_vote():
    (found,) = queue({"a": saying(p1="contrary"), "a+mode=list": saying(p1="contrary")})
    assert found["agreeing"] == 1


def test_gold_about_meaning_comes_before_gold_by_rule():
    board = pl.when(probe_id="p1").then(pl.lit("constructed")).otherwise("board")
    runs = {"a": saying(p1="contrary", p2="contrary"), "b": saying(p1="contrary")}
    assert ids(queue(runs, pairs=PAIRS.with_columns(board=board))) == ["p2", "p1"]


def test_gold_by_rule_is_doubted_less_than_a_models():
    status = pl.when(probe_id="p1").then(pl.lit("constructed")).otherwise("gold_status")
    runs = {"a": saying(p1="contrary", p2="contrary")}
    assert ids(queue(runs, pairs=PAIRS.with_columns(gold_status=status))) == ["p2", "p1"]


def test_no_answer_and_a_label_within_partial_gold_are_no_disagreement():
    pairs = PAIRS.with_columns(pl.col("gold").replace("entails", "equivalent|entails"))
    runs = {"a": saying(p1="error", p2="abstain", p3="equivalent", p4="contrary")}
    assert ids(queue(runs, pairs=pairs)) == ["p4"]


def test_reviewed_pairs_and_the_lists_of_rejected_probes_are_left_out():
    runs = {"a": PAIRS.with_columns(predicted=pl.lit("contrary"))}
    statuses = ["verified", "rejected", "withdrawn"]
    texts = SOURCES["sentence", "probe"].rows()
    verdicts = [verdict(*texts[n], gold_status=status) for n, status in enumerate(statuses)]
    found = ids(queue(runs, verdicts=verdicts))
    assert [found.count(name) for name in ("p0", "p1", "p2")] == [4, 0, 5]


def test_planted_errors_of_the_gold_gather_at_the_head_of_the_queue():
    generated = pl.lit("generated")
    truth = benchmark(1000, distractors=0).with_columns(gold_status=generated, board=generated)
    planted = pl.Series(np.random.default_rng(1).random(truth.height) < 0.05)
    shifted = truth["gold"].replace(LABELS, [*LABELS[1:], LABELS[0]])
    pairs = truth.with_columns(
        gold=shifted.zip_with(planted, truth["gold"]), planted=planted, contested=None
    )
    skills = {"a": 0.6, "b": 0.8, "c": 0.2}
    runs = {name: answered(truth, skill, ord(name)) for name, skill in skills.items()}
    found = [pair["planted"] for pair in queue(runs, pairs=pairs)]
    assert np.mean(found) < 0.2 and np.mean(found[:25]) > 0.7
