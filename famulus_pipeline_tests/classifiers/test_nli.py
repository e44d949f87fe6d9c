"""The step from scores to labels, with a scorer that reasons perfectly about sets of cases."""

from itertools import combinations, product

import numpy as np
import pytest

from famulus_pipeline.classifiers.nli.cells import DENIALS
from famulus_pipeline.classifiers.nli.classifier import TOO_LONG, NliClassifier
from famulus_pipeline.classifiers.nli.scores import Scores
from famulus_pipeline.classifiers.training import answer_pairs
from famulus_pipeline.logic.relations import CELLS, LABELS, label_of
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline_tests.made_up_pairs import denials, pairs_of, questions_of

CASES = frozenset("1234")


class Scorer:
    model, revision, engine, loading_seconds = "model", "revision", "int8", 0

    def __init__(self, judge):
        self.judge, self.asked = judge, []

    def score(self, pairs):
        self.asked += pairs
        scores = np.array([self.judge(*pair) for pair in pairs], dtype=float).reshape(-1, 3)
        return Scores(scores, np.zeros(len(pairs), dtype=bool))

    def states(self, pairs):
        return np.zeros((len(pairs), 2))


def cases_of(text):
    return CASES - set(text) if text.startswith(tuple(DENIALS.values())) else CASES & set(text)


def by_cases(premise, hypothesis):
    premise, hypothesis = cases_of(premise), cases_of(hypothesis)
    entails, contradicts = premise <= hypothesis, not premise & hypothesis
    return [entails, not (entails or contradicts), contradicts]


def relation(sentence, probe):
    met = {"FT"[case in sentence] + "FT"[case in probe] for case in CASES}
    return label_of(set(CELLS) - met)


@pytest.mark.parametrize("language", [*DENIALS, "und"])
def test_a_perfect_model_gives_all_seven_relations_rightly(language):
    claims = [
        f"fair die thrown twice shows face {' '.join(cases)}"
        for size in (1, 2, 3)
        for cases in combinations(sorted(CASES), size)
    ]
    pairs = list(product(claims, claims))
    answers = NliClassifier(Scorer(by_cases)).predict(questions_of(pairs, language))
    assert answers["predicted"].to_list() == [relation(*pair) for pair in pairs]
    assert set(answers["predicted"]) == set(LABELS)
    assert set(answers["confidence"]) == {1}


@pytest.mark.parametrize(
    ("probe", "contradiction", "label"),
    [
        ("The sky was dark.", 0.7, "contrary"),
        ("The clock ran fast.", 0.9, "independent"),
        ("Der Himmel war bedeckt.", 0.99, "contrary"),
    ],
)
def test_the_fewer_words_a_pair_shares_the_surer_the_model_must_be(probe, contradiction, label):
    scorer = Scorer(lambda *pair: [0, 1 - contradiction, contradiction])
    answers = NliClassifier(scorer).predict(questions_of([("The sky was clear.", probe)]))
    assert answers["predicted"][0] == label
    assert len(scorer.asked) == (2 if label == "independent" else 4)


def test_a_pair_that_is_too_long_in_any_question_gets_no_label():
    scorer = Scorer(lambda *pair: [np.nan] * 3 if len("".join(pair)) > 50 else [0, 0, 1])
    pairs = [("sky " * words, "sky") for words in (1, 10, 100)]
    answers = NliClassifier(scorer).predict(questions_of(pairs))
    assert answers.select("predicted", "confidence", "detail").rows() == [
        ("contrary", 1, None),
        *[("abstain", None, TOO_LONG)] * 2,
    ]


def test_it_learns_only_when_asked_to():
    def answer(training=None, **options):
        spec, scorer = ClassifierSpec(spec="nli", **options), Scorer(lambda *pair: [0, 1, 0])
        pairs = pairs_of(denials(30)[20:])
        frame = answer_pairs(lambda: NliClassifier(scorer), spec, pairs, Task(), training).frame
        return (frame["predicted"] == frame["gold"]).mean()

    assert answer() == 0
    assert answer(split=0.5) == answer(pairs_of(denials(10)), train_on=["other"]) == 1


def test_calibration_leaves_the_fourth_cell_to_the_model_where_gold_is_silent_on_it():
    def judge(premise, hypothesis):
        denied = (premise + hypothesis).count("not") == 1
        return [0, 0, 1] if denied else [1, 0, 0]

    labelled = [(*pair, gold.replace("ory", "ory|contrary")) for *pair, gold in denials(10)]
    classifier, pairs = NliClassifier(Scorer(judge)), pairs_of(labelled)
    encoded = classifier.encode(pairs)
    answers = classifier.learn(encoded, pairs["gold"].to_list())(encoded)
    assert answers["predicted"].to_list() == ["contradictory", "entails"] * 10
