import math

import orjson
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from famulus_pipeline.logic.relations import LABELS, RELATIONS, UNANSWERED
from famulus_pipeline.project.tables import PREDICTIONS
from famulus_pipeline.scoring.metrics import MAX_RULES, score
from famulus_pipeline_tests.made_up_runs import answered, benchmark, predictions

FIVE_CLASSES = [
    "equivalent",
    "entails",
    "entailed_by",
    "contradictory|contrary",
    "subcontrary|independent",
]
NONE = "independent"
pairs = st.lists(
    st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS + UNANSWERED)), min_size=1
)


def defined(value):
    return None if math.isnan(value) else pytest.approx(value)


def lists(*each):
    """Lists given as the source's gold and answer, followed by the distractors' answers."""
    rows = [
        (str(n), "distractor" if place else "positive", NONE if place else gold, answer)
        for n, (gold, *answers) in enumerate(each)
        for place, answer in enumerate(answers)
    ]
    probe_id, role, gold, predicted = map(list, zip(*rows, strict=True))
    return predictions(gold, predicted, probe_id=probe_id, role=role)


@pytest.mark.filterwarnings("ignore")
@given(pairs)
def test_scores_and_matrices_equal_scikit_learns(rows):
    gold, predicted = map(list, zip(*rows, strict=True))
    found = score(predictions(gold, predicted), LABELS)

    assert found["accuracy"] == pytest.approx(sklearn.accuracy_score(gold, predicted))
    for average in ("macro", "weighted"):
        expected = sklearn.f1_score(gold, predicted, labels=sorted(set(gold)), average=average)
        assert found[f"{average}_f1"] == pytest.approx(expected)
    assert found["kappa"] == defined(sklearn.cohen_kappa_score(gold, predicted))
    related = [[label in LABELS[:6] for label in side] for side in (gold, predicted)]
    assert found["related_f1"] == defined(sklearn.f1_score(*related, zero_division=math.nan))

    matrix = sklearn.confusion_matrix(gold, predicted, labels=LABELS + UNANSWERED)
    assert found["matrix"]["counts"] == matrix[:7, :7].tolist()
    assert found["matrix"]["unanswered"] == matrix[:7, 7:].sum(axis=1).tolist()
    families = [
        [RELATIONS[label].family if label in RELATIONS else label for label in side]
        for side in (gold, predicted)
    ]
    coarse = sklearn.confusion_matrix(*families, labels=["follows", "opposes", "none"])
    assert found["coarse_matrix"]["counts"] == coarse.tolist()


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.sampled_from(FIVE_CLASSES), st.sampled_from(LABELS)), min_size=1))
def test_partial_gold_is_scored_in_its_classes(rows):
    gold, predicted = map(list, zip(*rows, strict=True))
    classed = [next(c for c in FIVE_CLASSES if label in c.split("|")) for label in predicted]
    found = score(predictions(gold, predicted), FIVE_CLASSES)

    assert found["accuracy"] == pytest.approx(sklearn.accuracy_score(gold, classed))
    macro = sklearn.f1_score(gold, classed, labels=sorted(set(gold)), average="macro")
    assert found["macro_f1"] == pytest.approx(macro)
    assert found["kappa"] == defined(sklearn.cohen_kappa_score(gold, classed))
    matrix = sklearn.confusion_matrix(gold, classed, labels=FIVE_CLASSES)
    assert found["matrix"]["counts"] == matrix.tolist()


def test_what_the_gold_cannot_decide_is_null():
    found = score(
        predictions(["entails", "subcontrary|independent"], ["entails", NONE]), FIVE_CLASSES
    )
    assert (found["accuracy"], found["macro_f1"]) == (1, 1)
    for name in (
        "related_f1",
        "related_precision",
        "detection_f1",
        "localization",
        "coarse_matrix",
    ):
        assert found[name] is None


def test_a_pair_that_fits_no_class_counts_in_accuracy_only():
    gold = ["entails", NONE, "equivalent|entails", "contrary|independent"]
    found = score(predictions(gold, ["entails", NONE, "equivalent", "entails"]), LABELS)
    assert (found["accuracy"], found["unclassed"]) == (3 / 4, 2)
    assert (found["macro_f1"], found["kappa"], found["related_f1"]) == (1, 1, 1)
    assert sum(map(sum, found["matrix"]["counts"])) == 2


def test_gold_finer_than_its_class_is_still_held_to_its_own_labels_in_accuracy():
    found = score(predictions([NONE], ["subcontrary"]), FIVE_CLASSES)
    assert (found["accuracy"], found["macro_f1"]) == (0, 1)


def test_a_pair_without_an_answer_is_wrong_and_never_independent():
    found = score(predictions([NONE] * 4, [NONE, "invalid", "error", "abstain"]), LABELS)
    assert (found["accuracy"], found["coverage"], found["accuracy_answered"]) == (0.25, 0.25, 1)
    assert found["unanswered"] == {"invalid": 1, "error": 1, "abstain": 1}
    assert found["per_class"][NONE] == {"support": 4, "precision": 1, "recall": 0.25, "f1": 0.4}


def test_trap_rate_counts_answered_near_misses_that_got_the_label_they_mimic():
    frame = predictions(
        [NONE, NONE, NONE, "contrary", "entails"],
        ["entails", NONE, "invalid", "equivalent", "entails"],
        role=["near_miss"] * 4 + ["positive"],
        near_miss=["role_swap"] * 3 + ["contrary_as_contradictory", None],
        mimics=["entails"] * 3 + ["contradictory", None],
    )
    found = score(frame, LABELS)
    assert found["trap_rate"] == 1 / 3
    assert found["trap_rate_by_kind"] == {"role_swap": 0.5, "contrary_as_contradictory": 0}
    assert (found["accuracy_positives"], found["accuracy_near_misses"]) == (1, 1 / 4)


def test_distractors_of_the_same_document_are_counted_apart_also_after_review():
    frame = lists(("entails", "entails", "contrary", NONE, "entails", NONE, "error", "entails"))
    frame = frame.with_columns(
        document=pl.Series(list("aaaabba")),
        gold=pl.Series(["entails", *[NONE] * 5, "entails"]),
        gold_status=pl.Series(
            ["human", *["assumed:same_doc"] * 2, "verified", "verified", "assumed", "human"]
        ),
    )
    assert score(frame, LABELS)["distractors"] == {
        "answered": 4,
        "false_related_rate": 2 / 4,
        "same_doc": {"answered": 3, "false_related_rate": 2 / 3},
        "other_doc": {"answered": 1, "false_related_rate": 0},
    }


def test_lists_are_scored_for_detection_localization_and_exactness():
    frame = lists(
        ("entails", "entails", NONE, NONE),  # all right
        ("entails", "contrary", NONE, NONE),  # found, under the wrong label
        ("entails", NONE, "entails", NONE),  # detected in the wrong place
        ("entails", NONE, NONE, NONE),  # missed
        ("entails", "entails", "invalid", NONE),  # a distractor left open
        (NONE, NONE, "entails", NONE),  # a false alarm
        (NONE, NONE, NONE, NONE),  # all right
    )
    found = score(frame.sample(fraction=1, shuffle=True, seed=1), LABELS)
    assert found["detection_f1"] == 2 * 4 / (5 + 5)
    assert found["localization"] == 2 / 5
    assert found["exact_list_accuracy"] == 2 / 7


def test_lists_of_two_collections_stay_apart_though_their_probe_ids_agree():
    frame = predictions([NONE] * 2, [NONE, "entails"], probe_id=["p", "p"], collection=["a", "b"])
    assert score(frame, LABELS)["exact_list_accuracy"] == 0.5


def test_converse_consistency_counts_pairs_answered_both_ways():
    frame = predictions(
        [NONE] * 5,
        ["entails", "entails", "contrary", "entails", "entails"],
        swapped=["entailed_by", "entails", "contrary", "abstain", None],
    )
    assert score(frame, LABELS)["converse_consistency"] == 2 / 3


def test_a_rate_without_cases_is_null():
    found = score(predictions([NONE], [NONE]), LABELS)
    for name in ("trap_rate", "false_related_rate", "kappa", "related_f1", "converse_consistency"):
        assert found[name] is None


def test_no_pairs_give_no_scores():
    found = score(PREDICTIONS.to_frame(), LABELS)
    assert found["pairs"] == 0
    assert all(found[name] is None for name in found["intervals"])


def test_a_slice_scores_as_its_pairs_would_alone():
    frame = answered(benchmark(), 0.7)
    slices = score(frame, LABELS)["slices"]
    latin = score(frame.filter(language="la"), LABELS)
    assert slices["language"]["la"]["macro_f1"] == latin["macro_f1"]
    assert slices["language"]["la"]["intervals"]["accuracy"] == latin["intervals"]["accuracy"]
    by_rule = score(frame.filter(pl.col("role") != "distractor", rule="rule 1"), LABELS)
    assert slices["rule"]["rule 1"]["accuracy"] == by_rule["accuracy"]


def test_of_freely_named_rules_the_commonest_are_kept():
    rules = [f"rule {n}" for n in range(100)] + ["synonymy"] * 2
    slices = score(predictions([NONE] * 102, [NONE] * 102, rule=rules), LABELS)["slices"]["rule"]
    assert (len(slices), next(iter(slices))) == (MAX_RULES, "synonymy")


def test_metrics_are_plain_json_and_do_not_depend_on_the_order_of_the_pairs():
    frame = answered(benchmark(), 0.7)
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    assert orjson.loads(orjson.dumps(score(frame, LABELS))) == score(shuffled, LABELS)


@given(pairs)
def test_f1_on_the_answered_pairs_is_that_of_a_run_on_those_alone(rows):
    frame = predictions(*map(list, zip(*rows, strict=True)))
    alone = score(frame.filter(pl.col("predicted").is_in(LABELS)), LABELS)
    assert score(frame, LABELS)["macro_f1_answered"] == alone["macro_f1"]


def test_the_risk_coverage_curve_gives_up_the_least_confident_answers_first():
    answers = [NONE, NONE, "entails", "entails", "abstain"]
    frame = predictions([NONE] * 5, answers, confidence=[0.9, 0.6, 0.6, None, 1.0])
    assert score(frame, LABELS)["risk_coverage"] == [[1 / 5, 0], [3 / 5, 1 / 3], [4 / 5, 1 / 2]]
    assert score(predictions([NONE] * 5, answers), LABELS)["risk_coverage"] == [[4 / 5, 1 / 2]]
