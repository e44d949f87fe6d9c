from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.review.agreement import disagreements, krippendorff_alpha, reviewer_agreement
from famulus_pipeline_tests.small_project import verdict


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=4), min_size=1, max_size=12))
def test_alpha_is_that_of_the_coincidence_matrix(units):
    values = [value for unit in units for value in unit]
    observed = sum((a != b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    by_chance = [a != b for a, b in permutations(values, 2)]
    if any(by_chance):
        expected = 1 - (observed / len(values)) / (sum(by_chance) / len(by_chance))
        assert krippendorff_alpha(units) == pytest.approx(expected)
    else:
        assert krippendorff_alpha(units) is None


def test_blind_verdicts_are_counted_apart_and_as_they_were_given():
    blind = {"origin": "sample", "blind": True}
    verdicts = [
        verdict(probe="a", reviewer="Anna", **blind),
        verdict(probe="a", reviewer="Ben", label="contrary", **blind),
        verdict(probe="a", reviewer="Ben", origin="sample", blind=False),
        verdict(probe="b", reviewer="Anna"),
        verdict(probe="b", reviewer="Ben"),
        verdict(probe="b", reviewer="Cleo", label="contrary", origin="dispute"),
        verdict(probe="c", reviewer="Anna"),
        verdict(probe="c", reviewer="ANNA"),
        verdict(probe="c"),
    ]
    found = [(a.blind, a.reviewers, a.pairs, a.agreed) for a in reviewer_agreement(verdicts)]
    assert found == [(True, ["Anna", "Ben"], 1, 0), (False, ["Anna", "Ben"], 1, 1)]


def test_a_change_of_mind_is_no_disagreement():
    knowing = {"label": "contrary", "former_label": "entails", "former_status": "human"}
    assert not disagreements([verdict(), verdict(**knowing)])
    assert not disagreements([verdict(reviewer="A"), verdict(reviewer="a", label="contrary")])
    assert disagreements([verdict(), verdict(label="contrary")])
    assert disagreements([verdict(reviewer="A"), verdict(reviewer="B", **knowing)])
