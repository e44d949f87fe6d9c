import json
from pathlib import Path

from famulus_pipeline.argument.api import argue
from famulus_pipeline.argument.jobs import run_argument, run_triads
from famulus_pipeline.argument.storage import move_private_arguments
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.settings import Section
from famulus_pipeline_tests.mock_llm import MockLlm

CONTENT = {
    "sentences": ["The ice is thin.", "The ice breaks."],
    "readings": {"Q": {"steps": [{"premises": [1], "conclusion": 2}]}},
}
SECTION = Section(file="s.json")


def test_the_version_follows_content_and_options_and_not_the_layout_of_the_file(home, make_project):
    project = make_project()

    def version(text, judge=None, **options):
        (home / "s.json").write_text(text)
        section = Section(file="s.json", **options)
        with Session(project) as session:
            return run_argument(project, session, judge, "ice", section).record["version"]

    plain = json.dumps(CONTENT)
    assert version(plain) == version(json.dumps(CONTENT, indent=2), "oracle")
    assert version(plain) != version(plain, proposer="reading")
    assert version(plain) != version(plain.replace("thin", "old"))


def test_what_the_pipeline_records_of_a_private_section_holds_no_text(home, make_project):
    (home / "s.json").write_text(json.dumps(CONTENT | {"private": True}))
    project = make_project()
    with Session(project) as session:
        stored = run_argument(project, session, None, "diary", SECTION)
    assert stored.summary["thesis"] == "2"
    assert "ice" not in stored.markdown + json.dumps(stored.summary)


def test_a_private_triad_run_leaves_no_text_under_runs(home, make_project):
    triad = {
        "id": "Geheimnis",
        "a": "Geheimnis eins.",
        "b": "Zwei.",
        "c": "Drei.",
        "impossible": [],
    }
    (home / "t.json").write_text(
        json.dumps({"private": True, "note": "Geheimnis", "triads": [triad]})
    )
    project = make_project()
    with Session(project) as session:
        stored = run_triads(project, session, "oracle", Path("t.json"))
    [ranked] = project.runs.glob("triads/*")
    assert "Geheimnis" not in ranked.read_text()
    assert json.loads(ranked.read_text())["answers"][0]["predicted"] == "irrelevant"
    assert all(f.is_relative_to(project.private_data) for f in stored.files)
    assert "Geheimnis eins." in stored.files[1].read_text()


def test_results_follow_a_collection_that_becomes_private(home, make_project):
    project = make_project()
    for name in ("diary", "letters"):
        (home / f"{name}.json").write_text(json.dumps(CONTENT | {"collection": name}))
        argue(section=f"{name}.json", project=project)

    move_private_arguments(project, "diary")

    assert [path.name[:5] for path in project.runs.glob("arguments/*")] == ["lette"]
    assert len(list(project.private_data.glob("arguments/diary*/*"))) == 4


def test_the_function_gives_frames_whose_ids_join(home):
    (home / "s.json").write_text(json.dumps(CONTENT | {"distractors": ["Ink is brown."]}))

    result = argue(section="s.json", distractors=True, thesis=2)

    joined = result.claimed.join(result.units, left_on="conclusion", right_on="id")
    assert joined["premises", "outcome", "text"].rows() == [(["1"], "holds", "The ice breaks.")]
    assert (result.thesis, result.steps.height, result.scores["exact"]) == ("2", 1, True)
    assert result.units.drop_nulls("excluded")["id"].to_list() == ["d1"]


def test_a_second_run_leaves_an_edited_section_file_alone(home, make_project):
    (home / "s.json").write_text(json.dumps(CONTENT))
    project = make_project()
    with Session(project) as session:
        edited = run_argument(project, session, None, "ice", SECTION).files[-1]
        edited.write_text("my own reading")
        assert run_argument(project, session, None, "ice", SECTION).files[-1] == edited
    assert edited.read_text() == "my own reading"


def test_unattended_work_waits_for_a_budget_and_stores_nothing(make_project):
    with MockLlm() as server:
        project = make_project(**server.env)
        with Session(project) as session:
            stored = run_triads(project, session, "llm:big:cloud", Path("examples/triads.json"))
    assert (stored.finished, stored.files, server.calls) == (False, [], [])
    assert "69 of 69 triads are not judged" in stored.markdown
