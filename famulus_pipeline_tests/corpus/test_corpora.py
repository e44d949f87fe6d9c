"""The public corpora, read in place."""

import polars as pl
import pytest

from benchmarks.sentence_quality import boundary_scores, harvested


@pytest.fixture(scope="module")
def sentences(shared):
    return harvested(shared / "corpora")


def of(sentences, document, path=""):
    chosen = sentences.filter(pl.col("document") == document).explode("provenance")
    return chosen.filter(pl.col("provenance").struct["path"].str.contains(path))


def test_boundaries_reach_a_mean_f1_of_0_88(shared):
    scores = boundary_scores(shared / "corpora/segmentation")
    assert len(scores) == 6
    assert sum(scores.values()) / 6 >= 0.88


@pytest.mark.parametrize(
    ("document", "language"),
    [
        ("scheuchzer-1708", "la"),
        ("schickard-1633", "de"),
        ("confucius-1688", "fr"),
        ("letter-72", "en"),
        ("imperiali-1640", "la"),
    ],
)
def test_a_document_is_in_its_language(sentences, document, language):
    statements = of(sentences, document).filter(pl.col("dropped").is_null())
    assert (statements["language"] == language).mean() > 0.95


@pytest.mark.parametrize(
    ("document", "word", "count"),
    [
        ("disputationes-1652", "Kodak|diglib", 0),
        ("thlblb-1866", "Literaturblatt — 1866", 0),
        ("scheuchzer-1708", "Nationis nis", 0),
        ("butler-birds", "^THIS family consists of a tropical", 1),
    ],
)
def test_furniture_is_out_and_initials_are_in(sentences, document, word, count):
    assert of(sentences, document)["reading"].str.contains(word).sum() == count


def test_a_sentence_jumps_over_plates(sentences):
    last = of(sentences, "butler-birds", "page_0031")["id"][-1]
    assert last == of(sentences, "butler-birds", "page_0036")["id"][0]


def test_a_page_gives_the_same_sentences_as_page_xml_and_as_alto(sentences):
    as_page = of(sentences, "thlblb-1866", "^fraktur.*0023")["text"].to_list()
    assert len(as_page) > 20
    assert as_page == of(sentences, "thlblb-1866", "^alto.*0023")["text"].to_list()
