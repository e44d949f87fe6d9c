import re
from collections import Counter
from itertools import chain, product

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.gold.rules.forms import EVERY_RELATION, HEDGED
from famulus_pipeline.gold.rules.generate import rule_probes
from famulus_pipeline.gold.rules.phrasing import template
from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import CELLS, LABELS, label_of
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.tables import PROBES

LANGUAGES = ("de", "la", "fr", "en")

# A reader of the four languages that shares nothing with the generator.
QUOTATION = r"[„“«] ?([^“”»]+?) ?[“”»]"
REGARDLESS = r"^(Ob|Sive|Que|Whether) .*?, "
DENIED = r"(?i)^(es trifft nicht|falsum est|il est faux|it is not)"
FALSE = r"falsch|falsam?\b|fausse|false"
HEDGE = r"jemand|aliquis|quelqu'un|someone|wahrscheinlich|probab"
SCOPES = {
    r"erste|priorem|première|first": lambda values: values[0],
    r"zweite|posteriorem|seconde|second": lambda values: values[1],
    r"mindestens|saltem|au moins|at least": any,
    r"": all,
}


def says(probe, source, truth):
    """The probe's truth value, given that of the source S, the partner Q and a hedged claim H."""
    text = re.sub(QUOTATION, lambda match: "<S>" if match[1] == source else "<Q>", probe)
    text = re.sub(REGARDLESS, "", text)
    values = [
        truth["H"] if re.search(HEDGE, claim) else truth[name] != bool(re.search(FALSE, claim))
        for claim in text.split(";")
        for name in re.findall("<(.)>", claim)
    ]
    combine = next(combine for words, combine in SCOPES.items() if re.search(words, text))
    return combine(values) != bool(re.search(DENIED, text))


def impossible_cells(probe, source):
    worlds = [dict(zip("SQH", values, strict=True)) for values in product([True, False], repeat=3)]
    possible = {"FT"[world["S"]] + "FT"[says(probe, source, world)] for world in worlds}
    return [cell for cell in CELLS if cell not in possible]


def frame(readings, language="de", documents=3):
    rows = [(f"s{n}", text, language, f"d{n % documents}") for n, text in enumerate(readings)]
    schema = dict.fromkeys(["id", "reading", "language", "document"], pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def unrelated(count):
    """Sentences of made-up words, no two alike."""
    letters = str.maketrans("0123456789", "ghiklmnopr")
    words = [[short_id(n, k)[:7].translate(letters) for k in range(5)] for n in range(count)]
    return [" ".join(five).capitalize() + "." for five in words]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_form_reads_as_its_label_says(language):
    for drawn in chain(HEDGED, *EVERY_RELATION):
        for form in drawn, drawn.twin:
            probe = template(form, language).format(source="Eins.", partner="Zwei.")
            assert label_of(impossible_cells(probe, "Eins.")) == form.label, probe


@given(st.sampled_from(LANGUAGES), st.integers(1, 9), st.integers(1, 3), st.integers(0, 2**32))
def test_the_truth_table_of_each_probe_gives_its_cells_and_label(language, count, documents, seed):
    sentences = frame(unrelated(count), language, documents)
    probes = rule_probes(sentences, seed).join(sentences, left_on="sentence_id", right_on="id")
    assert probes["sentence_id"].n_unique() == count
    for probe, reading, cells, label in probes.select("probe", "reading", "cells", "label").rows():
        assert impossible_cells(probe, reading) == cells
        assert label_of(cells) == label


def test_each_sentence_gets_all_seven_relations_as_constructed_gold():
    probes = rule_probes(frame(unrelated(50)), 0)
    assert probes.schema == PROBES
    assert probes["probe_id"].is_unique().all()
    assert probes.select("gold_status", "generator").unique().rows() == [("constructed", "rules")]
    for own in probes.partition_by("sentence_id"):
        assert set(own["label"]) == set(LABELS)
        assert own.height in (8, 10)


def test_every_label_has_positives_and_a_near_miss_mimics_another_label():
    probes = rule_probes(frame(unrelated(200)), 0)
    near_misses = probes.drop_nulls("near_miss")
    assert set(probes.filter(pl.col("near_miss").is_null())["label"]) == set(LABELS)
    assert (near_misses["mimics"] != near_misses["label"]).all()
    assert set(NEAR_MISSES) - set(near_misses["near_miss"]) == {
        "false_synonym",
        "temporal_shift",
        "entity_substitution",
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_with_its_quotations_hidden_every_probe_has_two_labels_equally_often(language):
    probes = rule_probes(frame(unrelated(300), language), 0)
    wordings = probes.with_columns(pl.col("probe").str.replace_all(QUOTATION, "…"))
    for same_words in wordings.partition_by("probe"):
        assert same_words["label"].unique_counts().to_list() == [same_words.height / 2] * 2


@pytest.mark.parametrize("word", ["not the case", "false", "at least one"])
def test_a_word_is_as_common_under_one_compound_relation_as_under_the_others(word):
    forms = [form for drawn in chain(HEDGED, *EVERY_RELATION[2:]) for form in (drawn, drawn.twin)]
    counts = Counter(form.label for form in forms for _ in re.findall(word, template(form, "en")))
    assert counts["entails"] == counts["entailed_by"] == counts["contrary"] == counts["subcontrary"]


def test_uses_names_every_other_sentence_that_stands_in_the_probe():
    readings = unrelated(12)
    sentences = frame(readings + readings[:3], documents=4)
    for row in rule_probes(sentences, 0).iter_rows(named=True):
        inside = {id_ for id_, reading, *_ in sentences.rows() if reading in row["probe"]}
        assert inside - {row["sentence_id"]} <= set(row["uses"])
        assert row["sentence_id"] not in row["uses"]


def test_sentences_that_quote_each_other_form_small_clusters_across_documents():
    sentences = frame(unrelated(401))
    links = rule_probes(sentences, 0).select("sentence_id", "uses").explode("uses").drop_nulls()
    assert max(map(len, nx.connected_components(nx.Graph(links.rows())))) <= 12
    document = dict(sentences.select("id", "document").rows())
    assert sum(document[one] == document[other] for one, other in links.rows()) < links.height / 10


def test_a_new_sentence_changes_the_probes_of_few_others():
    readings = unrelated(310)
    before = rule_probes(frame(readings[:300]), 0)
    changed = [
        before.join(rule_probes(frame([*readings[:300], new]), 0), on="probe_id", how="anti")
        for new in readings[300:]
    ]
    assert sum(lost["sentence_id"].n_unique() for lost in changed) <= 2 * len(changed)


def test_probes_depend_on_the_seed_and_not_on_the_order_of_rows():
    sentences = frame(unrelated(20))
    assert rule_probes(sentences, 0).equals(rule_probes(sentences.reverse(), 0))
    assert not rule_probes(sentences, 0).equals(rule_probes(sentences, 1))


@pytest.mark.parametrize(
    "readings",
    [
        ["Der Komet stand hoch am Himmel.", "Den Cometen hat dort niemand gesehen."],
        ["Die Röhre ist ganz aus Holz.", "Aus Blei sind alle Roehren gemacht."],
        ["Er starb im Mai 1630 zu Ulm.", "Nach 1630 hat sie ihn oft besucht."],
        ["Der Mond war an dem Tag voll.", "Der Mond war an dem Tag nicht voll."],
    ],
)
def test_sentences_that_may_be_related_are_not_made_partners(readings):
    probes = rule_probes(frame(readings), 0)
    assert Counter(probes["label"]) == {"equivalent": 2, "contradictory": 2}
    assert probes["uses"].list.len().sum() == 0


def test_a_partner_is_of_the_same_language():
    sentences = frame(unrelated(2)).with_columns(language=pl.Series(["de", "la"]))
    assert rule_probes(sentences, 0)["uses"].list.len().sum() == 0


def test_braces_in_a_sentence_stay_text():
    reading = "Das Zeichen {partner} steht auf dem Rand."
    assert all(reading in probe for probe in rule_probes(frame([reading]), 0)["probe"].to_list())


@pytest.mark.parametrize(
    ("language", "reading"),
    [
        ("it", "La cometa apparve nel mese di novembre."),
        ("de", "Er rief „Feuer“ und lief aus dem Haus."),
        ("de", "Zweimal 3 macht 6 nach dieser kleinen Tafel."),
        ("de", "Eine Zahl ohne Teiler heißt Primzahl."),
        ("de", "Für jede Kugel gilt $V = 4r^3$ genau."),
        ("de", "Das ist nach meiner Meinung ganz falsch."),
        ("de", "Ueber Kometen und Nordlichter, neue Auflage 325."),
        ("de", "So ist es nun aber nicht."),
        ("la", "Figura tribus lineis clausa triangulum dicitur."),
        ("la", "In tabula sequenti \ufffd\ufffd habemus."),
        ("fr", "Voici les espèces que nous avons trouvées :"),
        ("en", "This sentence was added by another hand."),
        ("de", "Der Gehilfe hat die Uhr " + "sehr " * 150 + "spät gestellt."),
    ],
)
def test_a_sentence_whose_labels_would_be_uncertain_gets_no_probe(language, reading):
    probes = rule_probes(frame([reading], language), 0)
    assert probes.is_empty()
    assert probes.schema == PROBES
