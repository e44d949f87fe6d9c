import polars as pl
import pytest

from famulus_pipeline.classifiers.fast.classifier import FastClassifier
from famulus_pipeline.classifiers.lexical import LexicalClassifier
from famulus_pipeline.classifiers.probe_only import ProbeOnlyClassifier
from famulus_pipeline.classifiers.training import NOTHING_TO_LEARN, answer_pairs, answer_questions
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import ANSWERS, PAIRS, QUESTIONS
from famulus_pipeline_tests.made_up_pairs import denials, invented_words, pairs_of, questions_of


def answer(make, pairs, training=None, spec="fast", **options):
    return answer_pairs(make, ClassifierSpec(spec=spec, **options), pairs, Task(), training)


def returning(answers):
    return type("Fixed", (), {"predict": lambda self, questions: answers})


class Rote:
    """Right on every probe that it has seen, and silent on all others."""

    def __init__(self):
        self.seen = {}

    def fit(self, questions, gold):
        assert questions.columns == QUESTIONS.names()
        self.seen.update(zip(questions["probe"], gold, strict=True))

    def predict(self, questions):
        assert questions.columns == QUESTIONS.names()
        return [self.seen.get(probe, "abstain") for probe in questions["probe"]]


def test_cross_fitting_answers_every_pair_in_its_place():
    pairs = pairs_of(denials(30), distractors=2)
    answered = answer(FastClassifier, pairs)
    assert answered.frame.columns == [*PAIRS, *ANSWERS, "swapped"]
    assert answered.frame.select(PAIRS.names()).equals(pairs)
    assert answered.frame["predicted"].to_list() == pairs["gold"].to_list()
    assert (answered.leaked, answered.fresh_pairs) == (0, len(pairs))


def test_learning_by_rote_gains_nothing():
    answered = answer(Rote, pairs_of(denials(20), distractors=2))
    assert set(answered.frame["predicted"]) == {"abstain"}
    assert min(answered.properties["training_pairs"]) > 0


def test_wrong_groups_show_as_a_leak():
    pairs = pairs_of(denials(20)).with_columns(group="probe", sentence_group="probe")
    assert answer(Rote, pairs).leaked > 0


def test_a_split_scores_only_the_groups_held_out():
    answered = answer(FastClassifier, pairs_of(denials(30)), split=0.7)
    assert answered.frame["group"].n_unique() == 9
    assert answered.properties["training_pairs"] == [42]
    assert (answered.frame["predicted"] == answered.frame["gold"]).all()


def test_train_on_drops_the_test_pairs_in_either_order():
    test = [("a", "b", "entails"), ("c", "d", "entails"), ("e", "f", "entails")]
    others = [("x", "f", "contrary"), ("x", "y", "entails")]
    training = pairs_of([test[0], ("d", "c", "entailed_by"), *others])
    answered = answer(Rote, pairs_of(test), training)
    assert answered.frame["predicted"].to_list() == ["abstain", "abstain", "contrary"]
    assert (answered.properties["training_pairs"], answered.leaked) == ([2], 0)


@pytest.mark.parametrize("make", [FastClassifier, ProbeOnlyClassifier, Rote])
@pytest.mark.parametrize("options", [{}, {"split": 0.7}])
@pytest.mark.parametrize("labelled", [denials(1), denials(9)[::2]], ids=["one group", "one label"])
def test_with_nothing_to_learn_a_classifier_abstains_and_says_why(make, options, labelled):
    answered = answer(make, pairs_of(labelled), **options)
    assert set(answered.frame.select("predicted", "detail").rows()) == {
        ("abstain", NOTHING_TO_LEARN)
    }
    assert answered.fresh_pairs == 0


@pytest.mark.parametrize("make", [FastClassifier, ProbeOnlyClassifier, LexicalClassifier])
@pytest.mark.parametrize("groups", [0, 2])
def test_the_smallest_benchmarks_are_answered(make, groups):
    frame = answer(make, pairs_of(denials(groups))).frame
    assert len(frame) == 2 * groups
    assert "abstain" not in frame["predicted"]


def test_source_pairs_alone_are_also_asked_the_other_way_round():
    frame = answer(FastClassifier, pairs_of(denials(30), distractors=1)).frame
    assert dict(frame.select("gold", "swapped").unique().rows()) == {
        "entails": "entailed_by",
        "contradictory": "contradictory",
        "independent": None,
    }


def test_a_model_backed_classifier_is_asked_each_pair_once():
    asked = []

    class Paid:
        def predict(self, questions):
            asked.extend(questions["probe"])
            return pl.DataFrame({"predicted": ["entails", "error"] * 2, "cached": [1, 0, 0, 0]})

        def requests(self, questions):
            return []

        def usage(self):
            return {"fresh_seconds": 7.0}

    answered = answer(Paid, pairs_of(denials(2)), spec="llm:model")
    assert len(asked) == 4
    assert (answered.fresh_pairs, answered.fresh_seconds) == (1, 7.0)


def test_probe_only_learns_what_the_probes_give_away_and_reads_no_sentence():
    pairs = pairs_of(denials(30), distractors=2)
    frame = answer(ProbeOnlyClassifier, pairs, spec="probe-only").frame
    assert set(frame["role"]) == {"positive"}
    assert (frame["predicted"] == frame["gold"]).all()
    blind = answer(ProbeOnlyClassifier, pairs.with_columns(sentence="group"), spec="probe-only")
    assert blind.frame["confidence"].equals(frame["confidence"])


def test_probe_only_cannot_solve_probes_that_serve_two_labels():
    labelled = [
        (sentence.format(word), f"The {word} is seen.", gold)
        for word in invented_words(20)
        for sentence, gold in [("A {} is seen.", "equivalent"), ("No {} is seen.", "contrary")]
    ]
    frame = answer(ProbeOnlyClassifier, pairs_of(labelled), spec="probe-only").frame
    assert (frame["predicted"] == frame["gold"]).mean() == 0.5


def test_what_is_no_label_is_invalid_and_never_independent():
    frame = answer(returning(["yes", None]), pairs_of(denials(1))).frame
    assert frame.select("predicted", "detail").rows() == [
        ("invalid", "not a label: yes"),
        ("invalid", "not a label: None"),
    ]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["entails"], "1 answers to 2 questions"),
        (pl.DataFrame({"label": ["entails"] * 2}), "without the column predicted"),
        (pl.DataFrame({"predicted": ["entails"] * 2, "confidence": "high"}), "wrong type"),
    ],
)
def test_answers_of_the_wrong_shape_are_refused(answers, message):
    with pytest.raises(FamulusError, match=message):
        answer(returning(answers), pairs_of(denials(1)))


def test_new_questions_are_answered_after_fitting_on_given_pairs():
    spec = ClassifierSpec(spec="fast")
    questions = questions_of([("The star is a pale comet.", "The star is not a pale comet.")])

    def labels(make, training):
        return answer_questions(make, spec, questions, training)["predicted"].to_list()

    assert labels(FastClassifier, pairs_of(denials(10))) == ["contradictory"]
    assert labels(FastClassifier, None) == ["abstain"]
    assert labels(LexicalClassifier, None) == ["contradictory"]
