import unicodedata
from collections import Counter

import pytest

from famulus_pipeline.classifiers.lexical import LexicalClassifier
from famulus_pipeline.classifiers.words.lexicon import lexicon
from famulus_pipeline.classifiers.words.meanings import word_relation
from famulus_pipeline.classifiers.words.sentences import word_pairs
from famulus_pipeline.words.lists import word_lists
from famulus_pipeline_tests.made_up_pairs import questions_of


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Zwey Theile der Kometen", "2 Teile des Komets"),
        ("de", unicodedata.normalize("NFD", "fünf Gläser im März"), "Fünf Gläser im März"),
        ("la", "Stellae vix lucent", "stella uix lucet"),
        ("fr", "L’étoile n'est pas observée", "Les étoiles ne sont point observées"),
        ("en", "The men aren’t running", "A man is not run"),
        ("en", "She doesn't write 'Mars'", "She does not write Mars"),
    ],
)
def test_spelling_and_inflection_do_not_tell_words_apart(language, one, other):
    [(sentence, probe)] = word_pairs(questions_of([(one, other)], language))
    assert sentence.words == probe.words


def test_a_word_has_the_role_that_it_has_in_its_language():
    roles = [lexicon(language)["not"].role for language in ("en", "de", None)]
    assert roles == ["not", "content", "not"]


def test_no_form_but_may_is_listed_in_two_classes():
    for lists in word_lists("lexicon").values():
        forms = Counter(" ".join(lists["roles"].values()).replace("/", " ").split())
        assert {form for form, count in forms.items() if count > 1} <= {"may"}


@pytest.mark.parametrize(
    ("language", "one", "other", "relation"),
    [
        ("de", "junggesellen", "menschen", "narrower"),
        ("de", "stern", "fixstern", "wider"),
        ("de", "sichtbar", "unsichtbar", "opposite"),
        ("de", "fernrohr", "teleskop", "same"),
        ("la", "aurum", "ferrum", "sibling"),
        ("fr", "chaude", "froide", "opposite"),
        ("en", "puppies", "animals", "narrower"),
        ("en", "comet", "ledger", None),
    ],
)
def test_related_words_are_known_in_their_inflected_forms(language, one, other, relation):
    keys = [lexicon(language)[form].key for form in (one, other)]
    assert word_relation(*keys, language) == relation


@pytest.mark.parametrize(
    ("language", "sentence", "probe", "label"),
    [
        ("de", "Der Komet ist hell.", "Hell ist der Komet.", "equivalent"),
        ("de", "Der Komet hat einen langen Schweif.", "Der Komet hat einen Schweif.", "entails"),
        ("la", "Stella lucet.", "Stella nova lucet.", "entailed_by"),
        ("fr", "La lune brille.", "La lune ne brille pas.", "contradictory"),
        ("en", "The tube is long and thin.", "The tube is not thin.", "contrary"),
        ("en", "The tube is not long.", "The tube is not long.", "equivalent"),
        ("en", "The tube is long.", "The clock is not slow.", "independent"),
        ("en", "", "…", "independent"),
    ],
)
def test_lexical_labels_by_containment_and_negation(language, sentence, probe, label):
    assert LexicalClassifier().predict(questions_of([(sentence, probe)], language)) == [label]


def test_a_text_that_recurs_far_apart_is_split_once_and_no_pair_is_mixed_up():
    pairs = [(f"Komet {number % 7}", f"Stern {number // 5}") for number in range(45_000)]
    found = list(word_pairs(questions_of(pairs, "de")))
    numbers = [(sentence.words[1].key, probe.words[1].key) for sentence, probe in found]
    assert numbers == [(sentence[6:], probe[6:]) for sentence, probe in pairs]
    assert found[0][0] is found[44_996][0]
