import orjson
import pytest

from famulus_pipeline.gold.imports.intake import take_in
from famulus_pipeline.logic.relations import gold_of
from famulus_pipeline.project.errors import InputError


@pytest.fixture
def take(home):
    """The sentence and gold of each pair in such a file, and the reasons for skipping rows."""

    def read(content, **options):
        data = content.encode() if isinstance(content, str) else orjson.dumps(content)
        (home / "file").write_bytes(data)
        intake = take_in(home / "file", **options)
        gold = {p.sentence: "conflict" if p.conflict else gold_of(p.labels) for p in intake.pairs}
        return gold, intake.about.skipped

    return read


def texts(sentence):
    return {"premise": sentence, "hypothesis": "P"}


def chosen(*labels, **marks):
    comment = {"from_name": "comment", "value": {"text": ["contrary"]}}
    return {"result": [comment, {"from_name": "nli", "value": {"choices": labels}}], **marks}


def test_label_studio_gives_what_was_submitted_and_no_prediction(take):
    annotations = {
        "A": [chosen("Entails"), chosen("contrary", was_cancelled=True)],
        "B": [chosen("entails"), chosen("contrary")],
        "C": [chosen("entails"), chosen("contrary", ground_truth=True)],
        "D": [chosen("contrary", "contradictory")],
        "E": [],
    }
    tasks = [
        {"data": texts(sentence), "annotations": given, "predictions": [chosen("equivalent")]}
        for sentence, given in annotations.items()
    ]
    gold = {"A": "entails", "B": "conflict", "C": "contrary", "D": "contradictory|contrary"}
    assert take(tasks) == (gold, {"no submitted label": 1})


@pytest.mark.parametrize("question", ["label", "relation"])
def test_label_studios_table_may_name_its_question_freely(take, question):
    table = (
        f"annotation_id,annotator,hypothesis,id,{question},premise\n1,1,P,1,entails,A\n,,P,2,,B\n"
        '2,1,P,3,"{""choices"": [""entails"", ""equivalent""]}",C\n'
    )
    assert take(table) == ({"A": "entails", "C": "equivalent|entails"}, {"no submitted label": 1})


def test_argilla_gives_neither_drafts_nor_suggestions(take):
    def record(sentence, status, *labels):
        return {
            "fields": texts(sentence),
            "suggestions": {"nli": {"value": "equivalent"}},
            "responses": {"nli": [{"value": v} for v in labels], "sure": [{"value": 3}]},
            "status": status,
        }

    nested = [record("A", "completed", "entails"), record("B", "pending", "contrary")]
    assert take(nested) == ({"A": "entails"}, {"still pending": 1})
    flat = [
        {**texts("B"), "nli.responses": None, "nli.suggestion": "equivalent"},
        {
            **texts("A"),
            "nli.responses": ["entails", "contrary"],
            "nli.responses.status": ["submitted", "draft"],
        },
    ]
    assert take(flat) == ({"A": "entails"}, {"no submitted label": 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"data": {"text": "A"}, "annotations": [chosen("entails")]}], "record 1: name the two"),
        ([{"data": texts("A"), "annotations": "none"}], "record 1: this is not a record"),
        ("premise,hypothesis,verdict\nA,P,entails\n", "no column named label"),
        ("premise,hypothesis,label\nA,P,0\n", "line 2: .* as in --labels"),
    ],
)
def test_what_is_no_export_is_refused(take, content, message):
    with pytest.raises(InputError, match=message):
        take(content)


def test_numbers_stand_for_the_given_words(take):
    table, words = "A,P,1\nB,P,0.0\nC,P,-1\n", ["entails", "Entailed by"]
    gold, skipped = take(table, labels=words)
    assert (gold, sum(skipped.values())) == ({"A": "entailed_by", "B": "entails"}, 1)
    with pytest.raises(InputError, match="line 4: the label is 2, but --labels names only 0 to 1"):
        take(table + "D,P,2\n", labels=words)
    with pytest.raises(InputError, match="--labels has 'yes'"):
        take(table, labels=["yes", "no"])


@pytest.mark.parametrize("labellers", ["label1", "label1\tlabel2\tlabel3"])
def test_the_gold_of_a_ragged_snli_row_is_its_last_cell(take, labellers):
    table = (
        f"sentence1\tsentence2\t{labellers}\tgold_label\nA\tP\tneutral\tentailment\n"
        '"B\tP\tneutral\tneutral\tneutral\tneutral\tcontradiction\n'
    )
    assert take(table)[0] == {"A": "equivalent|entails", '"B': "contradictory|contrary"}
