import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.interval_coverage import Population, simulate
from famulus_pipeline.logic.relations import LABELS, UNANSWERED
from famulus_pipeline.scoring.measures import estimates
from famulus_pipeline.scoring.metrics import score, scores
from famulus_pipeline.scoring.outcomes import Outcomes
from famulus_pipeline.scoring.uncertainty import paired_test, wilson
from famulus_pipeline_tests.made_up_runs import answered, benchmark, predictions


def marked(right, **columns):
    answers = ["entails" if is_right else "contrary" for is_right in right]
    return predictions(["entails"] * len(right), answers, **columns)


def accuracy(frame):
    return dict(estimates(Outcomes.of(frame, LABELS)))["accuracy"]


def test_each_score_without_a_group_equals_that_of_the_other_groups():
    outcomes = Outcomes.of(answered(benchmark(24), 0.6), LABELS)
    found = dict(estimates(outcomes))
    for place, group in enumerate(np.unique(outcomes.group), start=1):
        rest = scores(outcomes.take(np.flatnonzero(outcomes.group != group)))
        for name, estimate in found.items():
            expected = np.nan if rest[name] is None else rest[name]
            assert estimate.scores[place] == pytest.approx(expected, nan_ok=True)


def test_wilsons_interval_equals_scipys():
    expected = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert wilson(3 / 40, 40) == pytest.approx(tuple(expected))


def test_independent_pairs_get_about_wilsons_interval():
    found = accuracy(marked([n % 4 > 0 for n in range(400)]))
    assert found.interval() == pytest.approx(wilson(0.75, 400), abs=0.001)


def test_repeating_pairs_within_their_groups_does_not_narrow_the_interval():
    frame = marked([n % 4 > 0 for n in range(100)])
    assert accuracy(pl.concat([frame] * 20)).interval() == accuracy(frame).interval()


def test_a_single_mistake_among_independent_pairs_gets_about_wilsons_interval():
    found = accuracy(marked([n > 0 for n in range(70)]))
    assert found.interval() == pytest.approx(wilson(69 / 70, 70), abs=0.005)


def test_a_perfect_score_is_not_certain():
    low, high = accuracy(marked([True] * 40)).interval()
    assert (0.85 < low < 0.95, high) == (True, 1)


@pytest.mark.parametrize(
    "group",
    [[str(n % 9) for n in range(900)], ["giant"] * 600 + [str(n) for n in range(300)]],
    ids=["few groups", "one giant group"],
)
def test_too_few_effective_groups_give_no_interval_and_no_test(group):
    good, bad = (accuracy(marked([n % k > 0 for n in range(900)], group=group)) for k in (7, 2))
    assert good.interval() is None
    assert paired_test(good, bad).p_value is None


@given(
    st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS + UNANSWERED)), min_size=10)
)
def test_an_interval_holds_its_score_and_stays_in_range(rows):
    found = score(predictions(*map(list, zip(*rows, strict=True))), LABELS)
    assert found["intervals"]["accuracy"]
    for name, interval in found["intervals"].items():
        if interval:
            least = -1 if name == "kappa" else 0
            assert least <= interval[0] <= round(found[name], 8) <= interval[1] <= 1


def test_on_independent_pairs_the_paired_test_is_students():
    first, second = np.random.default_rng(0).random((2, 60)) < [[0.7], [0.5]]
    found = paired_test(accuracy(marked(first)), accuracy(marked(second)))
    expected = stats.ttest_rel(first.astype(float), second.astype(float))
    assert found.p_value == pytest.approx(expected.pvalue, rel=0.01)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.001)


@pytest.mark.parametrize(
    ("mistakes", "told_apart"), [(0, False), (4, False), (8, True), (500, True)]
)
def test_a_few_more_mistakes_do_not_set_two_classifiers_apart(mistakes, told_apart):
    worse = marked([n >= mistakes for n in range(500)])
    assert paired_test(accuracy(marked([True] * 500)), accuracy(worse)).significant == told_apart


def test_intervals_keep_their_level_where_errors_come_in_groups():
    found = simulate(Population(groups=30), draws=300)
    assert all(0.92 <= found[name] <= 0.99 for name in ("macro_f1", "accuracy", "kappa"))
    assert found["false_alarms"] <= 0.08
    assert found["naive"] < 0.7


def twelve_sentences(*mistakes):
    """Groups of 30 pairs, of which a single one is contradictory."""
    gold = ["contradictory"] + ["entails", "independent", "independent"] * 120
    answers = [*gold[: len(gold) - len(mistakes)], *mistakes]
    return score(predictions(gold, answers, group=[str(n % 12) for n in range(361)]), LABELS)


def test_a_class_seen_once_leaves_macro_f1_uncertain_however_many_groups_there_are():
    gold = ["contradictory"] + ["entails", "independent"] * 500
    assert score(predictions(gold, gold), LABELS)["intervals"]["macro_f1"][0] < 0.75


@pytest.mark.parametrize("mistake", ["abstain", "entails"])
def test_one_mistake_does_not_make_a_score_of_few_groups_more_certain(mistake):
    perfect, flawed = twelve_sentences()["intervals"], twelve_sentences(mistake)["intervals"]
    for name in ("accuracy", "macro_f1", "kappa"):
        assert flawed[name][0] <= perfect[name][0] < 0.76
    assert flawed["accuracy"][0] == pytest.approx(flawed["accuracy_answered"][0], abs=0.005)
