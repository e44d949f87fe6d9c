from dataclasses import replace

import numpy as np
import pytest

from benchmarks.corrected_scores import Gold, plain, simulate
from famulus_pipeline.scoring.contest import Contest, Contestant
from famulus_pipeline.scoring.correction import CORRECTED, corrected_tests


def drawn(gold, seed=0):
    return gold.draw(np.random.default_rng(seed))


def contest(*sides):
    return Contest([Contestant(str(n), side, side) for n, side in enumerate(sides)])


def test_with_every_pair_reviewed_the_scores_are_those_under_the_verdicts():
    first, _ = drawn(Gold(0.2, pairs=300, size=5, distractors=4, reviews=300))
    first = replace(first, verdict=first.verdict * (np.arange(300) % 50 > 0))
    kept = first.take(np.flatnonzero(first.verdict))
    for name, expected in plain(kept, kept.verdict).items():
        assert first.estimates[name].scores == pytest.approx(expected.scores)


def test_each_score_without_a_group_is_the_corrected_score_of_the_other_groups():
    first, _ = drawn(Gold(0.2, pairs=1000, size=50, distractors=1))
    for group in range(20):
        rest = first.take(np.flatnonzero(first.group != group))
        for name in CORRECTED:
            expected = rest.estimates[name].value
            assert first.estimates[name].scores[group + 1] == pytest.approx(expected)


def test_a_small_sample_without_errors_does_not_vouch_for_the_gold():
    first, second = drawn(Gold(0, reviews=20))
    copier = replace(first, predicted=np.log2(first.gold).astype(np.uint8))
    assert copier.estimates["accuracy_corrected"].interval()[0] < 0.85
    lead = corrected_tests(copier, second)["accuracy_corrected"]
    assert lead.interval[0] < lead.value / 2


def test_the_test_does_not_depend_on_the_order_of_the_pairs_or_of_the_two():
    first, second = drawn(Gold(0.1, pairs=1000, size=5, distractors=4))
    shuffled = first.take(np.random.default_rng(1).permutation(1000))
    forth, back = corrected_tests(first, second), corrected_tests(second, shuffled)
    for name in CORRECTED:
        assert forth[name].p_value == pytest.approx(back[name].p_value)
        assert forth[name].interval == pytest.approx([-end for end in back[name].interval[::-1]])


@pytest.mark.parametrize("gold", [Gold(0.1, pairs=2000), Gold(0.05, pairs=2000, copies=1)])
def test_corrected_intervals_cover_the_truth_with_half_the_reviews(gold):
    found = simulate(gold, draws=120)
    assert min(found["covered"].values()) >= 0.9
    assert min(found["saving"].values()) >= 2
    assert found["uncorrected"] < 0.2
    assert found["false_alarms"] <= 0.1


def test_the_further_reviews_that_are_named_usually_settle_the_order():
    settled = []
    for seed in range(30):
        gold = Gold(0.1, reviews=60, gap=0.06)
        if more := contest(*drawn(gold, seed)).reviews_to_settle():
            later = contest(*drawn(replace(gold, reviews=60 + more), seed))
            settled.append(later.reviews_to_settle() == 0)
    assert len(settled) >= 10 and np.mean(settled) >= 0.6


def test_no_number_of_reviews_is_promised_to_part_equal_answers():
    first, _ = drawn(Gold(0.1))
    assert contest(first, replace(first)).reviews_to_settle() is None
