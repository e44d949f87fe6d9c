import csv
from unicodedata import normalize

import pytest

from famulus_pipeline.gold.verdicts import add_verdicts, current_verdicts, read_verdicts
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.audit_file import apply_audit, audit_file, typed_files, write_audit
from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.small_project import (
    PAGE,
    attribute,
    audit_rows,
    evidence_of,
    rebuild_gold,
    verdict,
    write_lines,
)


@pytest.fixture
def evidence(project):
    return evidence_of(project)


@pytest.fixture
def rows(project, evidence):
    write_audit(evidence)
    return audit_rows(project)


def take_in(evidence):
    return apply_audit(evidence, typed_files(evidence.project, None, None))


def apply(evidence, rows):
    write_lines(audit_file(evidence.project), rows)
    return [(each.label, each.gold_status) for each in take_in(evidence)]


def test_the_file_lists_each_disagreement_once_with_its_page(evidence, rows):
    answers = evidence.answers.join(evidence.pairs, on=["probe_id", "sentence_id"]).to_dicts()
    disputed = [each for each in answers if each["predicted"] not in each["gold"].split("|")]
    listed = sorted((row["sentence"], row["probe"]) for row in rows)
    assert listed == sorted({(each["sentence"], each["probe"]) for each in disputed})
    assert all(row["predicted"] in row["answers"].values() for row in rows)
    assert all(bool(row["page"]) == (row["collection"] == "notes") for row in rows)


def test_each_way_of_typing_a_verdict_is_taken_in_once(evidence, rows):
    gold, other = [row["gold"] for row in rows], "entailed_by|contrary"
    typed = [
        ({"verdict": " OK "}, (gold[0], "verified")),
        ({"verdict": gold[1].title()}, (gold[1], "verified")),
        ({"verdict": "Contrary | entailed-by", "note": "see p. 3"}, (other, "human")),
        ({"verdict": "Reject"}, (gold[3], "rejected")),
        ({"gold_status": "verified"}, (gold[4], "verified")),
        ({"gold": other, "gold_status": "human"}, (other, "human")),
        ({"label": other}, (other, "human")),
    ]
    for row, (fields, _) in zip(rows, typed, strict=False):
        row.update(fields)
    assert apply(evidence, rows) == [meant for _, meant in typed]
    assert apply(evidence, rows) == []
    recorded = read_verdicts(evidence.project)
    assert recorded[2].note == "see p. 3"
    for each, row in zip(recorded, rows, strict=False):
        assert bool(each.source) == (row["role"] != "distractor")


def test_a_verdict_can_be_changed_or_withdrawn_but_never_overrides_a_later_one(evidence, rows):
    project, row = evidence.project, rows[0]
    row["verdict"] = "reject"
    apply(evidence, rows)
    add_verdicts(project, [verdict(row["sentence"], row["probe"], label="entails|contrary")])
    assert apply(evidence, rows) == []
    row["verdict"] = "withdraw"
    assert apply(evidence, rows) == [(row["gold"], "withdrawn")]
    assert current_verdicts(read_verdicts(project)) == {}

    write_audit(evidence)
    again = audit_rows(project)[0]
    assert apply(evidence, [again | {"verdict": "reject"}]) == [(row["gold"], "rejected")]


def test_a_new_audit_overwrites_no_verdict_and_no_note(project, evidence, rows):
    rows[0]["verdict"], rows[1]["note"] = "ok", "ask the editor"
    write_lines(audit_file(project), rows)
    with pytest.raises(InputError, match="not applied yet: 1"):
        write_audit(evidence)
    assert audit_rows(project) == rows
    take_in(evidence)
    write_audit(evidence)
    assert [row | {"seal": ""} for row in audit_rows(project)] == [
        row | {"seal": ""} for row in rows[1:]
    ]


def test_a_new_audit_does_not_overwrite_a_file_that_it_cannot_read(project, evidence, rows):
    broken = audit_file(project).read_bytes().replace(b'"verdict": ""', b'"verdict": ok', 1)
    audit_file(project).write_bytes(broken)
    with pytest.raises(InputError, match=r"audit\.jsonl, line 1: not JSON"):
        write_audit(evidence)
    assert audit_file(project).read_bytes() == broken


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"verdict": "yes"}, "'yes' is no verdict. Type ok, reject"),
        ({"verdict": "ok", "probe": "Anders."}, "sentence or probe was changed"),
        ({"verdict": "ok", "probe": "Er i?t da."}, "save the table as CSV UTF-8"),
        ({"verdict": "ok", "gold": "entails|contradictory"}, "say different things"),
        ({"verdict": "ok", "gold_status": "rejected"}, "say different things"),
        ({"format": 2}, "format 2"),
    ],
)
def test_a_fault_names_its_line_and_no_verdict_is_taken_in(evidence, rows, typed, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        apply(evidence, [rows[0] | {"verdict": "ok"}, rows[1] | typed])
    assert read_verdicts(evidence.project) == []


def test_two_verdicts_on_one_pair_are_refused(evidence, rows):
    with pytest.raises(InputError, match="line 2: the same pair has another verdict"):
        apply(evidence, [rows[0] | {"verdict": "ok"}, rows[0] | {"verdict": "reject"}])


def test_the_file_may_come_back_sorted_and_cut_as_a_table(project, evidence, rows):
    with audit_file(project).open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, sorted(rows[0]), delimiter=";", extrasaction="ignore")
        table.writeheader()
        table.writerows([rows[5] | {"verdict": "ok"}, rows[2]])
    assert [each.probe for each in take_in(evidence)] == [rows[5]["probe"]]


def test_texts_that_a_spreadsheet_has_changed_matter_only_if_they_cannot_be_restored(
    evidence, rows
):
    row = next(row for row in rows if normalize("NFD", row["sentence"]) != row["sentence"])
    saved = normalize("NFD", row["sentence"]).replace(" ", "\xa0") + " "
    untouched = rows[0] | {"sentence": "#NAME?"}
    assert apply(evidence, [untouched, row | {"sentence": saved, "verdict": "OK."}])
    assert read_verdicts(evidence.project)[0].sentence == row["sentence"]


def test_a_verdict_typed_before_its_page_changed_still_keeps_the_pair(project, rows):
    row = next(r for r in rows if r["role"] != "distractor" and "book0" in (r["page"] or ""))
    write_page(project.home / PAGE, ["Der Gärtner fand die alte Sonnenuhr unter dem Laub."])
    rebuild_gold(project)
    apply(evidence_of(project), [row | {"verdict": "ok"}])
    kept, sentence = attribute(rebuild_gold(project), row["probe"])
    assert kept["gold_status"] == "verified" and sentence["source_changed"]
