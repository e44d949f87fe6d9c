"""The real model, and tiny ones with random weights in a folder."""

from collections import ChainMap

import numpy as np
import pytest

from famulus_pipeline.classifiers.nli.classifier import NliClassifier
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.classifiers.registry import source_version
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline_tests.made_up_pairs import denials, pairs_of, questions_of

pytestmark = pytest.mark.torch

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "sun", "moon", "star"]
DEBERTA = {"relative_attention": True, "position_buckets": 8, "pos_att_type": ["p2c", "c2p"]}
PAIRS = [("sun moon " * size, "star") for size in (0, 1, 1, 3, 12)] + [("moon sun", "sun")]


def save_model(folder, kind="bert", labels=("CONTRADICTION", "ENTAILMENT", "NEUTRAL"), **options):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, BertTokenizer

    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(WORDS),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=32,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
        **options,
    )
    model = AutoModelForSequenceClassification.from_config(config).eval()
    tokenizer = BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize(("kind", "options"), [("bert", {}), ("deberta-v2", DEBERTA)])
def test_the_shortcuts_give_the_scores_of_the_untouched_model(home, kind, options):
    import torch

    from famulus_pipeline.classifiers.nli.network import Network

    model, tokenizer = save_model(home, kind, **options)
    found = ChainMap(*Network(home, "cpu", torch.float32).run(PAIRS))
    for number, (premise, hypothesis) in enumerate(PAIRS):
        tokens = tokenizer([premise], [hypothesis], return_tensors="pt")
        scores = model(**tokens).logits.softmax(1)[0, [1, 2, 0]]
        state = model.base_model(**tokens).last_hidden_state[0, 0]
        assert found[number].probabilities == pytest.approx(scores.tolist(), abs=1e-4)
        assert found[number].state.tolist() == pytest.approx(state.tolist(), abs=1e-2)


def test_a_pair_is_scored_once_until_the_model_changes(make_project, home):
    project, spec = make_project(), ClassifierSpec(spec="nli:tiny")
    save_model(home / "tiny")
    version, first = source_version(project, spec), NliScorer(project, "tiny").score(PAIRS[:4])
    second = NliScorer(project, "tiny").score(PAIRS)
    assert not first.cached.any()
    assert second.cached.tolist() == [True] * 4 + [False] * 2
    assert (second.probabilities[:4] == first.probabilities).all()

    save_model(home / "tiny", "deberta-v2")
    assert not NliScorer(project, "tiny").score(PAIRS).cached.any()
    assert source_version(project, spec) != version


def test_an_interrupted_call_keeps_what_it_has_scored(make_project, home):
    def interrupt(*_):
        raise KeyboardInterrupt

    save_model(home / "tiny")
    with pytest.raises(KeyboardInterrupt):
        NliScorer(make_project(), "tiny", interrupt).score(PAIRS)
    assert 0 < NliScorer(make_project(), "tiny").score(PAIRS).cached.sum() < len(PAIRS)


def test_a_pair_one_token_too_long_is_not_cut(make_project, home):
    save_model(home / "tiny")
    scores = NliScorer(make_project(), "tiny").score([("sun " * n, "star") for n in (28, 29)])
    assert np.isnan(scores.probabilities).all(axis=1).tolist() == [False, True]


def test_calibration_needs_no_further_pass_and_gives_no_label_to_a_long_pair(make_project, home):
    save_model(home / "tiny")
    pairs = pairs_of([*denials(5), ("sun " * 40, "star", "entails")])
    NliClassifier(NliScorer(make_project(), "tiny")).predict(pairs)
    classifier = NliClassifier(NliScorer(make_project(), "tiny", lambda *_: pytest.fail("a pass")))
    encoded = classifier.encode(pairs)
    answers = classifier.learn(encoded, pairs["gold"].to_list())(encoded)
    assert answers["predicted"].to_list() == [*pairs["gold"][:-1], "abstain"]


def test_a_model_with_other_labels_is_refused(make_project, home):
    save_model(home / "tiny", labels=("negative", "positive"))
    with pytest.raises(InputError, match="answers negative, positive"):
        NliScorer(make_project(), "tiny").score(PAIRS)


@pytest.mark.parametrize("model", [".", "./no/such/folder"])
def test_a_folder_without_a_model_is_named(make_project, model):
    with pytest.raises(FamulusError, match=r"Cannot \w+ the model"):
        NliScorer(make_project(), model).score(PAIRS)


def test_the_default_model_tells_the_relations_apart(make_project):
    labelled = [
        ("Der Mars ist kleiner als die Erde.", "Die Erde ist größer als der Mars.", "equivalent"),
        ("Der Komet erschien im November 1680.", "Der Komet erschien 1680.", "entails"),
        ("Der Komet erschien 1680.", "Der Komet erschien im November 1680.", "entailed_by"),
        ("Die Uhr ist kaputt.", "Die Uhr ist nicht kaputt.", "contradictory"),
        ("Die Kugel ist rot.", "Die Kugel ist blau.", "contrary"),
        ("Der Himmel war klar.", "Die Uhr ging zwei Minuten vor.", "independent"),
    ]
    answers = NliClassifier(NliScorer(make_project())).predict(questions_of(labelled, "de"))
    assert answers["predicted"].to_list() == [label for *_, label in labelled]
