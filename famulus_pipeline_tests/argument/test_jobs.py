import json
from pathlib import Path

from famulus_pipeline.argument.jobs import run_argument, run_triads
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
