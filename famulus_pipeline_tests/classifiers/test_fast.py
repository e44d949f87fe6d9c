import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.classifier_quality import SICK_TRAIN, SICK_TRIAL, gold
from famulus_pipeline.classifiers.fast.classifier import FastClassifier
from famulus_pipeline.logic.relations import converse, labels_in
from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline_tests.made_up_pairs import denials, invented_words, pairs_of, questions_of

#: For each language: a claim, its denial, a claim on all, one on some, and a year as a limit.
WORDINGS = {
    "de": ("Der {} leuchtet", "Der {} leuchtet nicht", "Alle {}", "Einige {}", "vor {}"),
    "la": ("{} lucet", "{} non lucet", "Omnes {}", "Nonnulli {}", "ante annum {}"),
    "fr": ("Le {} brille", "Le {} ne brille pas", "Tous les {}", "Quelques {}", "avant {}"),
    "en": ("The {} shines", "The {} doesn't shine", "All {}", "Some {}", "before {}"),
}


def fitted(pairs):
    classifier = FastClassifier()
    predict = classifier.learn(classifier.encode(pairs), pairs["gold"].to_list())
    return lambda questions: predict(classifier.encode(questions))


@pytest.fixture(scope="module")
def predict():
    return fitted(pairs_of(denials(20), distractors=1))


@pytest.mark.parametrize("language", WORDINGS)
def test_negation_quantifiers_years_and_roles_carry_over_to_new_words(language):
    claim, denial, every, some, before = (wording.format for wording in WORDINGS[language])
    labelled = []
    words = invented_words(60)
    for number, (word, other) in enumerate(zip(words[::2], words[1::2], strict=True)):
        early, late = (f"{claim(word)} {before(1500 + 9 * number + gap)}" for gap in (0, 4))
        labelled += [
            (claim(word), denial(word), "contradictory"),
            (every(word), some(word), "entails"),
            (early, late, "entails"),
            (late, early, "entailed_by"),
            (f"{claim(word)} {other}", f"{claim(other)} {word}", "independent"),
            (f"{claim(word)} {other}", f"{claim(word)} {other}.", "equivalent"),
        ]
    training, test = pairs_of(labelled[:-12], language), pairs_of(labelled[-12:], language)
    assert fitted(training)(test)["predicted"].to_list() == test["gold"].to_list()


VOCABULARY = "the pale comet is not all dog animal by before 3 4,5 May ² ٣ l' \0 1e9 nan"
texts = st.lists(st.sampled_from(VOCABULARY.split(" "))).map(" ".join) | st.text()


@given(texts, texts, st.sampled_from([*WORDINGS, "und", None]))
def test_any_pair_turned_round_gets_the_converse_label(predict, one, other, language):
    forth, back = predict(questions_of([(one, other), (other, one)], language)).rows()
    # Where entails and entailed_by are equally likely, both orders get the first.
    assert forth[1] == back[1]
    assert back[0] == converse(forth[0]) or forth[1] <= 0.5


def test_an_answer_does_not_depend_on_the_other_questions(predict):
    questions = pairs_of(denials(40)[-10:], distractors=2)
    assert predict(questions).head(1).equals(predict(questions.head(1)))


def test_the_answers_are_the_same_in_another_process(tmp_path):
    pairs, _ = gold(EXAMPLES / "starter.jsonl")
    pairs.write_parquet(path := tmp_path / "pairs.parquet")
    script = """
import sys, polars
from famulus_pipeline.classifiers.fast.classifier import FastClassifier
pairs, fast = polars.read_parquet(sys.argv[1]), FastClassifier()
predict = fast.learn(fast.encode(pairs[:300]), pairs["gold"][:300].to_list())
print(predict(fast.encode(pairs[300:])).rows())
"""
    env = os.environ | {"PYTHONHASHSEED": "1", "OMP_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", script, path], env=env, text=True)
    assert output.strip() == str(fitted(pairs[:300])(pairs[300:]).rows())


def test_trained_on_sick_it_is_right_on_four_pairs_in_five(shared):
    (training, _), (test, _) = gold(SICK_TRAIN), gold(SICK_TRIAL)
    answers = zip(fitted(training)(test)["predicted"], test["gold"], strict=True)
    assert sum(label in labels_in(right) for label, right in answers) / len(test) > 0.8


def test_turning_encoded_pairs_is_the_same_as_encoding_the_turned_pairs():
    pairs, _ = gold(EXAMPLES / "starter.jsonl", swap_seed=None)
    turned = FastClassifier().encode(pairs).turned()
    encoded = FastClassifier().encode(pairs.with_columns(sentence="probe", probe="sentence"))
    assert (turned.forward != encoded.forward).nnz == (turned.backward != encoded.backward).nnz == 0
    assert (turned.forward != turned.backward).nnz
