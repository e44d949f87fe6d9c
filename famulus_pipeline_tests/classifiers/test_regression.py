import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from famulus_pipeline.classifiers.regression import fit_regression
from famulus_pipeline.logic.relations import LABELS, gold_of


def test_on_plain_gold_it_is_scikit_learns_logistic_regression():
    random = np.random.default_rng(0)
    features = random.normal(size=(200, 4))
    noisy = features[:, :3] + random.normal(size=(200, 3))
    gold = np.array(["independent", "entails", "equivalent"])[noisy.argmax(axis=1)]
    model = fit_regression(features, None, gold, penalty=2)
    reference = LogisticRegression(C=1 / 2, fit_intercept=False).fit(features, gold)
    columns = [list(reference.classes_).index(label) for label in model.labels]
    expected = reference.predict_proba(features)[:, columns]
    assert np.allclose(model.probabilities(features, None), expected, atol=2e-3)


def test_of_labels_that_gold_never_tells_apart_it_gives_the_one_that_claims_least():
    gold = ["equivalent|entails", "contradictory|contrary", "entailed_by|subcontrary|independent"]
    answers = fit_regression(np.eye(3), None, gold, 0.1).answers(np.eye(3), None)
    assert answers["predicted"].to_list() == ["entails", "contrary", "independent"]


def test_two_partial_labels_together_fix_the_one_that_they_share():
    features = np.ones((2, 1))
    model = fit_regression(features, None, ["equivalent|entails", "equivalent|entailed_by"], 0.1)
    assert model.answers(features, None)["predicted"][0] == "equivalent"


def test_gold_in_one_direction_teaches_the_converse():
    forward, backward = np.eye(3)[[0, 2]], np.eye(3)[[1, 2]]
    model = fit_regression(forward, backward, ["entails", "independent"], 0.1)
    assert model.answers(backward, forward)["predicted"].to_list() == ["entailed_by", "independent"]


@given(st.lists(st.sets(st.sampled_from(LABELS), min_size=1), min_size=1, max_size=4))
@example([{"equivalent", "entails", "entailed_by"}, {"independent"}])
def test_any_partial_gold_is_learnt_from_features_that_give_it_away(sets):
    forward, backward = np.split(np.eye(2 * len(sets)), 2)
    model = fit_regression(forward, backward, [gold_of(labels) for labels in sets], 0.01)
    answers = model.answers(forward, backward)["predicted"]
    assert all(label in labels for label, labels in zip(answers, sets, strict=True))
