"""The parts of the search, and the whole of it on real models."""

import json

import numpy as np
import polars as pl
import pytest

from famulus_pipeline.ask import ask, ask_all
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.search.directions import SentenceSpace
from famulus_pipeline.search.embedder import Embedder, unit_length
from famulus_pipeline.search.models import Embeddings, as_bytes
from famulus_pipeline.search.modern_spelling import modernised
from famulus_pipeline.search.terms import terms_of
from famulus_pipeline_tests.ask.archive import CLAIM, WORDS_ALONE
from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.tiny_models import save_model
from famulus_pipeline_tests.two_collections import SETTINGS, declare, page


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Theyl vnnd Waſſer", "Teil und Wasser"),
        ("Aufklaͤrung", "Aufklärung"),
        ("Cometen Centrum", "Kometen Zentrum"),
        ("cœlum vniuersum", "coelum universum"),
        ("Philoſophie ſey", "Filosofie sei"),
    ],
)
def test_old_and_new_spellings_give_the_same_terms(old, new):
    terms = terms_of(pl.Series([old, new]))
    assert set(terms.filter(row=0)["term"]) == set(terms.filter(row=1)["term"]) != set()


def test_each_language_is_modernised_by_its_own_rules():
    texts = {
        "la": ("Vt uiri qvoq; cũ ijs & ciuibus", "Ut viri quoque cum iis et civibus"),
        "de": ("Er sey vnnd bleibe vmb jhn vor Ort", "Er sei und bleibe umb ihn vor Ort"),
        "fr": ("Ils étoient las & voient peu", "Ils étaient las et voient peu"),
        "en": ("They & you enjoy it", "They & you enjoy it"),
    }
    frame = pl.DataFrame({"language": list(texts), "reading": [old for old, _ in texts.values()]})
    assert modernised(frame) == [new for _, new in texts.values()]


def test_meaning_outweighs_language_once_each_language_is_centred():
    chance = np.random.default_rng(0)
    meanings, (german, latin) = chance.normal(size=(1000, 64)), chance.normal(size=(2, 64))
    vectors = unit_length(meanings + np.repeat([german, latin], 500, axis=0))
    space = SentenceSpace(as_bytes(vectors), pl.Series(["de"] * 500 + ["la"] * 500))
    claims, sought = unit_length(meanings[-50:] + german).astype(np.float32), np.arange(950, 1000)
    assert np.mean((claims @ vectors.T).argmax(axis=1) == sought) < 0.5
    assert np.mean([space.cosines(claim).argmax() for claim in claims] == sought) > 0.9


def save_embedder(folder, pooling, **options):
    """A tiny sentence-transformers model, and a function that embeds as that library would."""
    import torch
    from safetensors.torch import save_file

    model, tokenizer = save_model(folder, **options)
    dense = torch.nn.Linear(64, 8)
    modules = {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3": "Normalize"}
    files = {
        "modules.json": [{"path": path, "type": f"st.{kind}"} for path, kind in modules.items()],
        "1_Pooling/config.json": pooling,
        "2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    tensors = {f"linear.{name}": each for name, each in dense.state_dict().items()}
    save_file(tensors, folder / "2_Dense/model.safetensors")

    def embed(text, pool):
        states = model.base_model(**tokenizer([text], return_tensors="pt")).last_hidden_state[0]
        return torch.nn.functional.normalize(dense(pool(states)).tanh(), dim=0).tolist()

    return embed


@pytest.mark.torch
@pytest.mark.parametrize(
    ("pooling", "pool", "options"),
    [
        ({"pooling_mode_cls_token": True}, lambda states: states[0], {}),
        ({"pooling_mode_mean_tokens": True}, lambda states: states.mean(0), {}),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0).values, {}),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1], {"hidden_act": "relu"}),
    ],
)
def test_a_model_is_pooled_as_its_files_say(home, pooling, pool, options):
    expected, texts = save_embedder(home, pooling, **options), ["sun", "moon star sun", "star"]
    embedder = Embedder(home, home / "converted")
    found = embedder.embed(texts)
    assert found == pytest.approx(np.array([expected(text, pool) for text in texts]), abs=0.06)
    assert embedder.embed_tokens([5]) == pytest.approx(found[:1], abs=1e-3)
    assert embedder.align("moon star sun", texts)[1] == pytest.approx([1, 1, 1], abs=1e-3)


@pytest.mark.torch
def test_an_unknown_pooling_is_refused(home):
    save_embedder(home, {"pooling_mode": "median"})
    with pytest.raises(InputError, match="no known pooling"):
        Embedder(home, home / "converted")


@pytest.mark.torch
def test_no_sentence_is_embedded_twice_and_each_row_is_its_sentences(home, make_project):
    save_embedder(home / "tiny", {"pooling_mode": "mean"})
    make_project('[search]\nembeddings = "tiny"')
    totals = []
    model = Embeddings(Project.open(), lambda task, done, total: totals.append(total))
    first = model.of_sentences(["sun", "moon", "sun"])
    second = model.of_sentences(["star", "moon", "sun"])
    assert totals == [2, 1]
    assert (second[1:] == first[1:]).all() and (second[0] != second[1]).any()


@pytest.mark.torch
@pytest.mark.usefixtures("archive")
def test_a_model_that_cannot_be_had_is_named_with_the_way_round_it(home):
    declare(home, WORDS_ALONE.replace('""', '"./no/such/folder"'))
    with pytest.raises(FamulusError, match='set embeddings = ""'):
        ask(CLAIM, classifier="eager:All")


@pytest.mark.torch
@pytest.mark.usefixtures("archive")
@pytest.mark.parametrize("search", ["", "embed-up-to = 0", 'reranker = ""'])
def test_the_defaults_find_each_side_across_languages_and_leave_the_unsettled(home, search):
    french = "Les abeilles ne quittent pas la ruche pendant les mois les plus froids."
    latin = "Aqua marina multo gravior est quam aqua fluminum."
    write_page(page(home, "kepler", "ruche"), [french])
    write_page(page(home, "kepler", "aqua"), [latin])
    declare(home, f"{SETTINGS}[search]\n{search}")
    claims = {
        "Im Winter bleiben die Bienen in ihrem Stock.": [("for", french)],
        "Sea water is lighter than the water of rivers.": [("against", latin)],
        "Der Kaiser von Japan trinkt keinen Wein.": [],
    }
    tasks = set()
    answers = ask_all(list(claims), listener=Listener(lambda task, *_: tasks.add(task)))
    assert [each.nearest[0].text for each in answers[:2]] == [french, latin]
    if "reranker" not in search:
        found = [[(f.side, f.text) for f in each.related] for each in answers]
        assert found == list(claims.values())
    assert answers[0].classifier == "nli"
    assert ("embed sentences" in tasks) == (search != "embed-up-to = 0")
