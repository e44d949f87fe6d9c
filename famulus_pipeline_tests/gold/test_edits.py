"""Edits in ``data/benchmark.json``, through the stages that read and rewrite it."""

import pytest

from famulus_pipeline.gold.edits import benchmark_file, take_in_edits
from famulus_pipeline.gold.verdicts import add_verdicts, current_verdicts, read_verdicts
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.small_project import (
    attribute,
    opened,
    rebuild_gold,
    save,
    small_project,  # noqa: F401
    verdict,
)


def first(content):
    """A constructed attribute whose label is ``entails``."""
    return next(a for s in content["sentences"] for a in s["attributes"] if a["label"] == "entails")


def edit(project, probe, content=None, **fields):
    """Type into the file, or into an older buffer of it, and return the gold after a rebuild."""
    content = content or opened(project)
    attribute(content, probe)[0].update(fields)
    save(project, content)
    now, _ = attribute(rebuild_gold(project), probe)
    return now["label"], now["gold_status"]


@pytest.fixture
def probe(project):
    return first(opened(project))["probe"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"label": "contrary"}, ("contrary", "human")),
        ({"label": " Entailed By"}, ("entailed_by", "human")),
        ({"label": "CONTRARY | entails"}, ("entails|contrary", "human")),
        ({"gold_status": "Verified"}, ("entails", "verified")),
        ({"gold_status": "human"}, ("entails", "human")),
        ({"gold_status": "rejected"}, ("entails", "rejected")),
        ({"label": "contrary", "gold_status": "verified"}, ("contrary", "human")),
        ({"label": "contrary", "cells": ["TT"]}, ("contrary", "human")),
    ],
)
def test_an_edit_becomes_one_verdict_with_the_former_gold(project, typed, meant):
    content = opened(project)
    first(content).update(typed)
    save(project, content)
    assert (take_in_edits(project), take_in_edits(project)) == (1, 0)
    (found,) = read_verdicts(project)
    assert (found.label, found.gold_status) == meant
    assert (found.former_label, found.former_status) == ("entails", "constructed")
    assert (found.source["probe"]["label"], found.source["probe"]["cells"]) == ("entails", ["TF"])


def test_another_spelling_or_layout_is_no_verdict(project):
    content = opened(project)
    first(content).update(label="Entails", gold_status="Constructed")
    save(project, content)
    path = benchmark_file(project)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert take_in_edits(project) == 0


def test_the_rewritten_file_shows_the_verdict_and_the_gold_before_it(project, probe):
    edit(project, probe, label="contradictory")
    now, _ = attribute(opened(project), probe)
    assert now["cells"] == ["TT", "FF"]
    before = {"label": "entails", "cells": ["TF"], "gold_status": "constructed"}
    assert now["before_review"] == before
    assert take_in_edits(project) == 0


@pytest.mark.parametrize(
    "back",
    [{"label": "entails", "gold_status": "constructed"}, {"gold_status": "constructed"}],
)
def test_an_edit_can_be_reverted_and_made_again(project, probe, back):
    assert edit(project, probe, label="contrary") == ("contrary", "human")
    assert edit(project, probe, **back) == ("entails", "constructed")
    assert current_verdicts(read_verdicts(project)) == {}
    assert edit(project, probe, label="contrary") == ("contrary", "human")


def test_a_stale_buffer_brings_its_new_edits_and_undoes_nothing(project, probe):
    untouched, buffer = opened(project), opened(project)
    edit(project, probe, buffer, label="contrary")
    reading = attribute(buffer, probe)[1]["reading"]
    add_verdicts(project, [verdict(reading, probe, label="subcontrary")])

    assert edit(project, "Er kam.", buffer, label="entails") == ("entails", "human")
    assert attribute(opened(project), probe)[0]["label"] == "subcontrary"
    assert edit(project, probe, untouched) == ("subcontrary", "human")
    assert len(read_verdicts(project)) == 3

    assert edit(project, probe, buffer, label="equivalent") == ("equivalent", "human")
    assert read_verdicts(project)[-1].former_label == "subcontrary"
    assert edit(project, probe, buffer, label="contrary") == ("contrary", "human")


def test_broken_json_stops_the_build_names_the_line_and_leaves_the_file(project):
    path = benchmark_file(project)
    lines = path.read_text(encoding="utf-8").split("\n")
    number = next(n for n, line in enumerate(lines) if '"label"' in line)
    lines[number] = '"label": contrary,'
    path.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=f"benchmark.json, line {number + 1}: not JSON"):
        rebuild_gold(project)
    assert path.read_text(encoding="utf-8") == "\n".join(lines)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"label": "entials"}, "'entials' is not one of"),
        ({"gold_status": "done"}, "'done' is not one of verified, human, rejected"),
        ({"probe": "Ein anderer Satz."}, "sentence or probe was changed"),
        ({"cells": ["TT"]}, "cells do not fit"),
        ({"seal": ""}, "seal was changed"),
        ({"label": None}, "of the wrong kind"),
    ],
)
def test_an_edit_that_is_no_verdict_is_named_and_none_is_taken_in(project, typed, cause):
    content = opened(project)
    content["sentences"][0]["attributes"][0]["gold_status"] = "verified"
    wrong, _ = attribute(content, "Er kam.")
    wrong.update(typed)
    save(project, content)
    lines = benchmark_file(project).read_text().split("\n")
    line = next(n for n, text in enumerate(lines, 1) if wrong["probe_id"] in text)
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        take_in_edits(project)
    assert read_verdicts(project) == []
