import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.logic.bilateral import (
    NINE_VALUES,
    EpistemicPolicy,
    GeneralizedTruthValue,
    Tiebreak,
    decide,
    majority,
    settled_cells,
)
from famulus_pipeline.logic.relations import CELLS, RELATIONS


def values(letters):
    return [GeneralizedTruthValue(*pair) for pair in letters.split()]


def cells(letters):
    return dict(zip(CELLS, values(letters), strict=True))


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("classical", "etefeeeee"), ("paraconsistent", "tttfeefee"), ("paracomplete", "eteftfete")],
)
def test_each_policy_projects_the_nine_values_as_defined(policy, expected):
    assert list(NINE_VALUES) == values("tt tf te ft ff fe et ef ee")
    assert "".join(value.project(policy) for value in NINE_VALUES) == expected


def test_a_value_prints_as_a_pair_and_refuses_other_components():
    assert f"{GeneralizedTruthValue('t', 'e')}" == "<t,e>"
    with pytest.raises(ValueError, match="True"):
        GeneralizedTruthValue(True, False)


def test_votes_are_counted_for_each_side_alone():
    assert str(majority(values("tt te ff ef tf"), Tiebreak.RANDOM)) == "<t,f>"


@pytest.mark.parametrize(
    ("tiebreak", "samples", "expected"),
    [
        ("optimistic", "tf fe", "<t,f>"),
        ("pessimistic", "tt fe", "<f,t>"),
        ("conservative", "tt tt ff ff", "<f,f>"),
        ("optimistic", "ee ee tt", "<e,e>"),
    ],
)
def test_a_preference_decides_ties_only(tiebreak, samples, expected):
    assert str(majority(values(samples), Tiebreak(tiebreak))) == expected


def test_a_random_tie_goes_either_way_for_each_side():
    drawn = {majority(values("tt ff"), Tiebreak.RANDOM, str(seed)) for seed in range(40)}
    assert drawn == set(values("tt tf ft ff"))


@given(st.lists(st.sampled_from(NINE_VALUES), min_size=1), st.sampled_from(Tiebreak), st.text())
def test_the_order_of_samples_does_not_matter(samples, tiebreak, seed):
    assert majority(samples, tiebreak, seed) == majority(samples[::-1], tiebreak, seed)


@pytest.mark.parametrize("policy", EpistemicPolicy)
@pytest.mark.parametrize("label", RELATIONS)
def test_clear_cells_give_their_label_under_every_policy(label, policy):
    letters = " ".join("tf" if cell in RELATIONS[label].impossible else "ft" for cell in CELLS)
    assert decide(settled_cells(cells(letters), policy)) == label


@pytest.mark.parametrize("policy", EpistemicPolicy)
def test_a_cell_with_neither_rule_nor_situation_is_unknown_under_every_policy(policy):
    assert decide(settled_cells(cells("ft ff ft ft"), policy)) == "abstain"


def test_an_unknown_cell_does_no_harm_where_the_others_leave_one_label():
    assert decide(settled_cells(cells("ee tf tf tt"), "classical")) == "equivalent"


def test_cells_that_fit_no_label_are_invalid():
    assert decide(settled_cells(cells("tf tf ee ee"), "classical")) == "invalid"
