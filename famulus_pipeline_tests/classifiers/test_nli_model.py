"""The real model, and tiny ones with random weights in a folder."""

from collections import ChainMap

import numpy as np
import pytest

from famulus_pipeline.classifiers.nli.classifier import NliClassifier
from famulus_pipeline.classifiers.nli.network import load_network
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.classifiers.nli.transformer import engine_for, load_transformer
from famulus_pipeline.classifiers.registry import source_version
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline_tests.made_up_pairs import denials, pairs_of, questions_of
from famulus_pipeline_tests.tiny_models import save_model

pytestmark = pytest.mark.torch

DEBERTA = {"relative_attention": True, "position_buckets": 8, "pos_att_type": ["p2c", "c2p"]}
DEBERTA_V3 = DEBERTA | {
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "pooler_hidden_size": 64,
}
PAIRS = [("sun moon " * size, "star") for size in (0, 1, 1, 3, 12)] + [("moon sun", "sun")]


@pytest.mark.parametrize(
    ("kind", "options", "engine", "tolerance"),
    [
        ("bert", {}, "int8", 0.05),
        ("xlm-roberta", {"pad_token_id": 0, "type_vocab_size": 2}, "int8", 0.05),
        ("deberta-v2", DEBERTA_V3, "int8", 0.05),
        ("bert", {"hidden_act": "relu"}, "torch", 1e-4),
        ("deberta-v2", DEBERTA, "torch", 1e-4),
    ],
)
def test_each_engine_gives_the_scores_of_the_untouched_model(
    home, monkeypatch, kind, options, engine, tolerance
):
    import torch

    monkeypatch.setattr(
        "famulus_pipeline.classifiers.nli.torch_engine.choose_device",
        lambda: ("cpu", torch.float32),
    )
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    model, tokenizer = save_model(home / "tiny", kind, **options)
    assert engine_for(home / "tiny") == engine
    found = ChainMap(*load_network(home / "tiny", home / "converted").run(PAIRS))
    for number, (premise, hypothesis) in enumerate(PAIRS):
        tokens = tokenizer([premise], [hypothesis], return_tensors="pt")
        scores = model(**tokens).logits.softmax(1)[0, [1, 2, 0]]
        state = model.base_model(**tokens).last_hidden_state[0, 0]
        assert found[number].probabilities == pytest.approx(scores.tolist(), abs=tolerance)
        assert found[number].state.tolist() == pytest.approx(
            state.tolist(), abs=0.01 + 3 * tolerance
        )


def test_a_score_does_not_depend_on_the_other_pairs_of_its_batch(home):
    save_model(home / "tiny", "deberta-v2", **DEBERTA_V3)
    network = load_network(home / "tiny", home / "converted")
    pairs = [("sun moon", "star"), ("star star", "sun"), ("moon sun", "moon")]
    together = ChainMap(*network.run(pairs))
    for number, pair in enumerate(pairs):
        (alone,) = network.run([pair])
        assert alone[0].probabilities == pytest.approx(together[number].probabilities, abs=1e-5)


def test_a_model_is_converted_once(home):
    save_model(home / "tiny")
    times = []
    for _ in range(2):
        load_transformer(home / "tiny", "verdict", home / "converted")
        times.append([file.stat().st_mtime_ns for file in (home / "converted").glob("*.onnx")])
    assert times[0] == times[1] != []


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
