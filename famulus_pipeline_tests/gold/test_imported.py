import pytest

from famulus_pipeline.gold.imported import load_imported, read_about, write_imported
from famulus_pipeline.gold.imports.intake import take_in
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.tables import PROBES, SENTENCES

TABLE = """sentence,probe,label,near_miss,mimics
Das Waſſer ist heiß.,Das Waſſer ist kalt.,contrary,contrary_as_contradictory,contradictory
Das Waſſer ist heiß.,Das Wasser ist nicht gefroren.,entailment
The lens is cracked.,The lens is whole.,contradiction
The lens is whole.,The lens is cracked.,neutral
"""


@pytest.fixture
def store(home):
    def write(**options):
        (home / "gold.csv").write_text(TABLE, encoding="utf-8")
        intake = take_in(home / "gold.csv", **options)
        write_imported(home / "gold.jsonl", intake.about, intake.pairs)
        return home / "gold.jsonl"

    return write


def test_a_stored_collection_loads_as_sentences_and_probes(store):
    loaded = load_imported(store(), "mine")
    assert (loaded.sentences.schema, loaded.probes.schema) == (SENTENCES, PROBES)
    assert loaded.sentences.select("text", "reading", "language", "provenance").rows() == [
        ("Das Waſſer ist heiß.", "Das Wasser ist heiß.", "de", []),
        ("The lens is cracked.", "The lens is cracked.", "en", []),
    ]
    assert loaded.probes.select("probe", "label", "cells", "mimics").rows()[:2] == [
        ("Das Wasser ist kalt.", "contrary", ["TT"], "contradictory"),
        ("Das Wasser ist nicht gefroren.", "equivalent|entails", ["TF"], None),
    ]
    assert set(loaded.probes["sentence_id"]) == set(loaded.sentences["id"])


@pytest.mark.parametrize(
    ("labelled_by", "status"), [(None, "generated"), ("model", "generated"), ("people", "human")]
)
def test_gold_is_human_only_if_it_is_said_to_be(store, labelled_by, status):
    probes = load_imported(store(labelled_by=labelled_by), "mine").probes
    assert probes["gold_status"].to_list() == [status, status, "inconsistent_cells"]


def test_a_stored_file_imports_again_with_its_credit_and_conflicts(store, home):
    path = store(credit="The\x1b seminar\n", licence="CC0", labelled_by="people")
    again = take_in(path)
    assert (again.about.credit, again.about.licence) == ("The seminar", "CC0")
    write_imported(home / "again.jsonl", again.about, again.pairs)
    assert load_imported(home / "again.jsonl", "x").probes.equals(load_imported(path, "x").probes)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: lines[1:], "was not written by import"),
        (lambda lines: lines[:1], "holds no pair"),
        (lambda lines: [*lines, lines[1]], "line 5: this pair is there twice"),
        (lambda lines: [lines[0].replace('"format":1', '"format":9')], "has format 9"),
        (lambda lines: [lines[0].replace('"independent"', '"x"')], "line 1: classes: each of"),
    ],
)
def test_a_damaged_store_is_refused(store, edit, message):
    path = store()
    path.write_text("\n".join(edit(path.read_text("utf-8").splitlines())), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_imported(path, "mine")


def test_a_missing_store_says_what_to_do(home):
    with pytest.raises(InputError, match="Import it again"):
        read_about(home / "gone.jsonl")
