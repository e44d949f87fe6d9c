import json

import pytest

from famulus_pipeline.gold.imported import read_about
from famulus_pipeline.gold.imports.destination import Destination
from famulus_pipeline.gold.imports.intake import take_in
from famulus_pipeline.logic.relations import gold_of
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline.runs.store import load_run

TABLE = """Our pairs;;
Sentence;Probe;Label
Der Ring ist aus Gold.;Der Ring ist aus Metall.;entails
Die Eiche blüht.;Ein Baum blüht.;entails
Die Uhr steht.;Die Uhr geht.;Contradiction
Der See ist tief.;Der Turm ist alt.;independent
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(TABLE, encoding="utf-8")
    return path


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_an_import_is_declared_built_and_stays_private_when_replaced(famulus, table, home):
    options = ["--collection", "Übung", "--credit", "The seminar", "--licence", "CC0"]
    done = famulus("import", table, *options, "--private", "--swap-half")
    assert done.returncode == 0, done.stderr
    assert "Übung: 4 pairs to score" in done.stdout
    about = read_about(home / Project.open().settings.collections["Übung"].gold)
    assert (about.credit, about.licence, about.swap_seed) == ("The seminar", "CC0", 0)

    again = famulus("import", table, *options, "--distractors")
    collection = Project.open().settings.collections["Übung"]
    assert "Replaced data/private/imported/" in again.stderr
    assert collection.private
    assert collection.distractors


def test_imported_gold_reaches_the_benchmark(famulus, table, home):
    famulus("import", table, "--collection", "mine", "--labelled-by", "people")
    sentences = json.loads((home / "data/benchmark.json").read_text("utf-8"))["sentences"]
    gold = {(a["probe"], a["label"], a["gold_status"]) for s in sentences for a in s["attributes"]}
    assert len(gold) == 4
    assert ("Die Uhr geht.", "contradictory|contrary", "human") in gold


@pytest.mark.parametrize(
    ("last_row", "options", "message"),
    [
        ("A;B;maybe", ["--collection", "mine"], "line 7: unknown label 'maybe'"),
        ("", ["--collection", "a|b"], "Choose another --collection"),
        ("", ["--collection", "letters"], "letters is a collection of pages"),
        ("", ["--collection", "own"], "own.jsonl was not written by import"),
        ("", ["--collection", "mine", "--language", "German"], "--language takes a code"),
    ],
)
def test_a_refused_import_changes_nothing(
    famulus, table, home, make_project, last_row, options, message
):
    make_project('[collections.letters]\nroot = "pages"\n')
    (home / "data/imported").mkdir(parents=True)
    (home / "data/imported/own.jsonl").write_text('{"sentence": "A", "probe": "B", "label": "x"}')
    table.write_text(TABLE + last_row, encoding="utf-8")
    before = files_in(home)
    done = famulus("import", table, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert files_in(home) == before


def test_private_text_does_not_stay_in_a_collection_that_was_not_made_private(table, make_project):
    project = make_project('[collections.mine]\ngold = "data/imported/mine.jsonl"\n')
    with Destination.of(project, "mine").holding(take_in(table, credit="first")):
        pass
    private = Destination.of(project, "mine", private=True)
    with pytest.raises(FamulusError), private.holding(take_in(table, credit="second")):
        raise FamulusError("The build failed.")
    assert read_about(project.data / "imported/mine.jsonl").credit == "first"
    assert not private.path.exists()


def test_a_second_import_keeps_the_origin_and_counts_what_is_scored(famulus, table, home):
    origin = ["--credit", "The seminar", "--licence", "CC0", "--labelled-by", "people"]
    famulus("import", table, "--collection", "mine", *origin)
    benchmark = json.loads((path := home / "data/benchmark.json").read_text("utf-8"))
    edits = {
        "Ein Baum blüht.": "verified",
        "Die Uhr geht.": "verified",
        "Der Turm ist alt.": "rejected",
    }
    for probe in (each for sentence in benchmark["sentences"] for each in sentence["attributes"]):
        probe["gold_status"] = edits.get(probe["probe"], probe["gold_status"])
    path.write_text(json.dumps(benchmark), encoding="utf-8")
    assert famulus("bench", "--classifier", "lexical").returncode == 0

    rows = [row for row in TABLE.splitlines() if "Eiche" not in row and "Uhr" not in row]
    table.write_text("\n".join(rows), encoding="utf-8")
    again = famulus("import", table, "--collection", "mine")
    assert "mine: 3 pairs to score" in again.stdout
    assert "2  more kept from an earlier import" in again.stdout
    about = read_about(home / "data/imported/mine.jsonl")
    assert (about.credit, about.licence, about.labelled_by) == ("The seminar", "CC0", "people")
    famulus("bench", "--classifier", "lexical")
    records = [load_run(home / "runs", run_id) for run_id in run_ids(home / "runs")]
    assert max(records, key=lambda record: record.created_at).metrics["pairs"] == 3


def test_the_credit_of_a_published_set_does_not_pass_to_another_file(table, home):
    (home / "sick").write_text("sentence_A\tsentence_B\tentailment_label\nA\tB\tNEUTRAL")
    about = take_in(table, earlier=take_in(home / "sick").about).about
    assert (about.credit, about.labelled_by) == ("", "unstated")


def test_other_columns_are_stored_with_their_pair(famulus, table, home):
    table.write_text("Shelf mark,sentence,probe,label,note\nMs 7,Es taut.,Es friert.,1,\n")
    assert famulus("import", table, "--collection", "a", "--labels", "entails", "contrary").stdout
    [pair] = take_in(home / "data/imported/a.jsonl").pairs
    assert (pair.labels, pair.extra) == ({"contrary"}, {"shelf_mark": "Ms 7"})


@pytest.mark.parametrize(
    "case", ["excel-cp1252", "glue-snli-ragged", "hf-numeric-labels", "labelstudio-json"]
)
def test_files_as_other_programs_save_them(shared, case):
    expected = json.loads((shared / "cases" / case / "expect.json").read_text("utf-8"))
    _, _, file, *options = expected["command"].split()
    pairs = take_in(shared / "cases" / case / file, labels=options[3:]).pairs
    gold = {pair.sentence: gold_of(pair.labels) for pair in pairs}
    assert list(gold) == expected["must_contain"]
    assert gold.items() >= expected.get("labels", {}).items()
