import numpy as np
import pytest
from scipy import stats

from benchmarks.race_cost import Field, simulate
from famulus_pipeline.race.sequential import at_any_look, plan_stages


def test_the_adjusted_p_value_bounds_the_chance_of_crossing_at_any_look_closely():
    stages = plan_stages(np.ones(5000, int))
    steps = np.random.default_rng(0).normal(size=(100_000, len(stages)))
    z = (steps * np.sqrt(np.diff([0, *stages]))).cumsum(axis=1) / np.sqrt(stages)
    crossed = (np.abs(z).max(axis=1) > stats.norm.isf(0.005 / 2)).mean()
    assert crossed < at_any_look(0.005, stages) < 1.3 * crossed
    assert at_any_look(0.03, [100]) == 0.03


def test_the_stages_end_before_a_group_that_would_outweigh_all_others():
    assert 300 < plan_stages(np.r_[np.ones(400, int), 5000, np.ones(99, int)])[-1] <= 400


def test_a_board_too_small_for_a_test_is_asked_at_once():
    assert plan_stages(np.full(6, 30)) == [6]


@pytest.mark.parametrize(("accuracies", "share"), [((0.8, 0.7), 1 / 10), ((0.8, 0.75), 1 / 3)])
def test_unequal_classifiers_are_put_in_order_on_a_part_of_the_pairs(accuracies, share):
    found = simulate(Field(accuracies), draws=60)
    assert found["asked"] <= share and found["right"] >= 0.95


def test_equal_classifiers_are_seldom_told_apart():
    assert simulate(Field((0.75, 0.75), size=10), draws=100)["parted"] <= 0.08
