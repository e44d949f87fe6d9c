import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.ask import ask
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.progress import silent
from famulus_pipeline.search.terms import terms_of
from famulus_pipeline.search.vectors import similarities, write_vectors
from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.mock_llm import Http, MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, page, rebuilt, write_archive

WORDS_ALONE = SETTINGS + 'per-doc = 2\n[search]\nembeddings = ""\n'
OLD = "Der Comet hatte zween helle Schweyffe vnd war sehr roth."
PAGE = ["Der Himmel war in dieser Nacht heiter.", OLD, "Die Uhr ging zwei Minuten vor."]
CLAIM = "Der Komet war rot."
EAGER = "class All:\n  def predict(self, q): return ['entails'] * len(q)\n"


@pytest.fixture(autouse=True)
def archive(home):
    write_archive(home)
    write_page(page(home, "kirch", "kometen"), PAGE)
    (home / "eager.py").write_text(EAGER)
    declare(home, WORDS_ALONE)


def serve(monkeypatch, server):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)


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


def test_a_modern_claim_finds_an_old_sentence_with_its_page_and_neighbours():
    findings = ask(CLAIM, classifier="eager:All", top=1)
    (found,) = findings.related
    assert (found.text, found.before, found.after) == (OLD, PAGE[0], PAGE[2])
    assert (found.relation, found.cells, found.document) == ("entails", ["TF"], "kometen")
    assert found.provenance[0]["path"] == "kirch/kometen/page_001.xml"
    assert (findings.searched, findings.judged, findings.precision) == (23, 1, [])


def test_the_index_follows_an_edited_page(home):
    assert ask("Saturn trägt Ringe", classifier="eager:All").judged == 0
    write_page(page(home, "kirch", "kometen"), ["Der Saturn hat einen breiten Ring."])
    assert ask("Saturn trägt Ringe", classifier="eager:All").judged == 1


def test_the_default_is_the_best_local_classifier_with_its_measured_precision(home, famulus):
    assert "lexical has no measured precision" in famulus("ask", CLAIM).stdout
    declare(home, WORDS_ALONE.replace('"lexical"', '"eager:All", "lexical"'))
    rebuilt(home)
    rows = json.loads(famulus("report", "--json").stdout)["boards"][0]["rankings"][0]["rows"]
    answer = json.loads(famulus("ask", CLAIM, "--json").stdout)
    assert answer["classifier"] == rows[0]["classifier"]
    assert answer["precision"][0]["related"] == rows[0]["metrics"]["related_precision"]
    printed = famulus("ask", CLAIM, "--classifier", "eager:All", "--top", 1).stdout
    assert f"S: {OLD}\n     kirch, kometen, p. 1\n" in printed
    assert "formal relations only" in printed


def test_a_classifier_that_learns_needs_gold_and_then_judges(home):
    with pytest.raises(InputError, match="no gold to learn from"):
        ask(CLAIM, classifier="fast")
    rebuilt(home)
    assert ask(CLAIM, classifier="fast", top=3).judged == 3


def test_only_the_shortlist_goes_to_a_model_and_only_once(monkeypatch):
    with MockLlm() as server:
        serve(monkeypatch, server)
        for _ in range(2):
            assert ask(CLAIM, classifier="llm:big:cloud", top=4).judged == 4
        assert len(server.calls) == 4


def test_private_text_goes_to_no_remote_model(home, monkeypatch):
    declare(home, WORDS_ALONE + "[collections.kirch]\nprivate = true\n")
    with MockLlm() as server:
        serve(monkeypatch, server)
        assert ask(CLAIM, classifier="llm:big:cloud").collections == ["kepler"]
        with pytest.raises(InputError, match="private"):
            ask(CLAIM, classifier="llm:big:cloud", collections=["kirch"])
        assert not any("Comet" in call.user for call in server.calls)


def test_sentences_that_a_model_has_not_judged_do_not_pass_for_unrelated(famulus, monkeypatch):
    with MockLlm(Http(401)) as server:
        serve(monkeypatch, server)
        call = famulus("ask", CLAIM, "--classifier", "llm:local", "--top", 3)
    assert call.returncode == 1
    assert "no label to 3 more" in call.stdout


@pytest.mark.parametrize("claim", ["", " ?! ", "x " * 2000])
def test_a_claim_that_is_none_is_refused(claim):
    with pytest.raises(InputError, match="claim"):
        ask(claim)


def test_a_claim_stays_text_in_the_query():
    assert ask("'); DROP TABLE terms; -- Komet", classifier="eager:All").judged == 1


@given(st.lists(st.lists(st.integers(0, 20), max_size=8), min_size=1, max_size=3))
def test_no_sentence_is_embedded_again_and_each_row_is_its_sentences(tmp_path_factory, harvests):
    path, last = tmp_path_factory.mktemp("vectors") / "vectors.npy", set()

    def vector(number):
        return np.array([np.cos(number), np.sin(number)], np.float32)

    def embed(texts):
        assert last.isdisjoint(map(int, texts))
        return np.array([vector(int(text)) for text in texts])

    for numbers in filter(None, harvests):
        rows = pl.DataFrame({"id": [f"{n:016}" for n in numbers]}).with_columns(reading="id")
        write_vectors(path, rows, embed, silent, "")
        last = set(numbers)
        assert similarities(path, vector(0)) == pytest.approx(np.cos(numbers), abs=0.01)


@pytest.mark.torch
def test_with_embeddings_a_german_claim_finds_french_and_refresh_keeps_them_fresh(home):
    french = "Les abeilles ne quittent pas la ruche pendant les mois les plus froids."
    write_page(page(home, "kepler", "ruche"), [french])
    declare(home)
    findings = ask("Im Winter bleiben Bienen im Stock.", classifier="eager:All", top=1)
    assert [found.text for found in findings.related] == [french]
    write_page(page(home, "kepler", "ruche"), PAGE)
    assert "search_index[kepler]" in rebuilt(home)
    (vectors,) = (home / ".famulus/search/kepler").glob("*/*.npy")
    assert len(np.load(vectors)) == 13


def test_an_unreadable_collection_is_named_and_the_others_are_searched(home):
    write_page(page(home, "broken"), [])
    page(home, "broken").write_text("<<")
    findings = ask(CLAIM, classifier="eager:All", top=1)
    assert (findings.collections, findings.judged) == (["kepler", "kirch"], 1)
    assert "broken" in findings.unfinished[0]
