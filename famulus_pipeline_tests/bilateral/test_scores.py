import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from famulus_pipeline.bilateral.scores import Score, score_batch, spread
from famulus_pipeline.logic.bilateral import NINE_VALUES, EpistemicPolicy, GeneralizedTruthValue


@given(
    st.lists(st.tuples(st.sampled_from([*NINE_VALUES, None]), st.booleans()), min_size=1),
    st.sampled_from(EpistemicPolicy),
)
def test_accuracy_and_macro_f1_agree_with_scikit_learn(rows, policy):
    values, labels = zip(*rows, strict=True)
    gold = ["t" if label else "f" for label in labels]
    predicted = [value.project(policy).value if value else "error" for value in values]
    score = score_batch(values, labels)[policy]
    assert score.accuracy == pytest.approx(accuracy_score(gold, predicted))
    assert score.macro_f1 == pytest.approx(
        f1_score(gold, predicted, labels=sorted(set(gold)), average="macro", zero_division=0)
    )


def test_two_sides_trade_coverage_for_accuracy_against_the_baseline():
    values = [GeneralizedTruthValue(*pair) for pair in ["tf", "ft", "tt", "ff", "tf"]]
    scores = score_batch(values, [True, False, False, True, None])
    assert (scores["classical"].coverage, scores["classical"].accuracy_answered) == (0.5, 1)
    assert (scores["one-sided"].coverage, scores["one-sided"].accuracy_answered) == (1, 0.5)
    assert spread([*values, None]) == dict.fromkeys(map(str, NINE_VALUES), 0) | {
        "<t,f>": 2,
        "<f,t>": 1,
        "<t,t>": 1,
        "<f,f>": 1,
    }


def test_a_rate_with_no_cases_is_none():
    assert score_batch([None], [True])["classical"] == Score(0, 0, 0, None)
    assert score_batch([], [])["classical"] == Score(None, None, None, None)


def test_the_word_false_is_not_taken_for_a_true_label():
    with pytest.raises(TypeError, match="'false'"):
        score_batch(NINE_VALUES[:1], ["false"])


def test_a_judge_that_abstains_is_also_scored_on_what_it_answered():
    values = [GeneralizedTruthValue(*pair) for pair in ["tf", "ft", "ft", "ff", "tt", "ff"]] * 10
    score = score_batch(values, [True, False, True, True, False, False] * 10)["classical"]
    assert (score.coverage, score.risk) == (0.5, pytest.approx(1 / 3))
    assert score.macro_f1 < score.macro_f1_answered == pytest.approx(2 / 3)
    low, high = score.intervals["macro_f1_answered"]
    assert 0.4 < low < 2 / 3 < high < 0.9
