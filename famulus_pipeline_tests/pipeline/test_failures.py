import json
import shutil

import pytest

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.status import outdated
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.leaderboard import runs_named
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, edit_page, page, rebuilt

CLOUD = SETTINGS.replace('"lexical"', '"lexical", {spec = "llm:big:cloud", collections = "kirch"}')


def sentences(home):
    return json.loads((home / "data/sentences.json").read_text("utf-8"))


def leaderboard(home):
    return (home / "runs/leaderboard.json").read_text("utf-8")


@pytest.mark.parametrize("gone", ["archive", "archive/kepler", "archive/kepler/*"])
def test_a_source_that_is_away_fails_its_harvest_and_nothing_else(built, gone):
    before, board = sentences(built)["sentences"], leaderboard(built)
    for folder in list(built.glob(gone)):
        shutil.rmtree(folder)
    outcome = update(Project.open(built))
    assert {partition.stage for partition in outcome.failures} == {"sentences"}
    assert sentences(built)["sentences"] == before
    assert sentences(built)["stats"]["collections"]["kepler"]["unchecked_since"]
    assert leaderboard(built) == board
    assert "kepler is unchecked since" in outdated(Project.open(built))[0]

    declare(built, SETTINGS.replace("lexical", "probe-only"))
    run = Partition("runs", "probe-only|kepler")
    outcome = update(Project.open(built), Scope([run]))
    assert run in outcome.built and not outcome.failures


def test_a_drive_that_is_back_needs_no_new_harvest(built):
    (built / "archive").rename(built / "away")
    update(Project.open(built))
    (built / "away").rename(built / "archive")
    assert rebuilt(built) == {"report"}
    assert outdated(Project.open(built)) == []


def test_a_broken_page_is_counted_and_the_rest_goes_on(built):
    page(built).write_text("<PcGts>\n<Page>\n<<")
    assert "runs[lexical|kepler]" in rebuilt(built)
    stats = sentences(built)["stats"]
    assert (stats["pages"], stats["unreadable_pages"]) == (4, 1)
    assert "kepler/briefe/page_001.xml, line 3" in stats["collections"]["kepler"]["problems"][0]


def test_a_classifier_that_raises_or_is_unknown_stops_no_other(built):
    (built / "faulty.py").write_text("class Bad:\n  def predict(self, q): return 1 / 0\n")
    declare(built, SETTINGS.replace('"lexical"', '"faulty:Bad", "lexcal", "lexical"'))
    edit_page(page(built))
    outcome = update(Project.open(built))
    assert Partition("runs", "lexical|kepler") in outcome.built
    with pytest.raises(UnfinishedError, match=r"(?s)ZeroDivisionError.*Unknown classifier lexcal"):
        outcome.raise_if_incomplete()


def test_an_archive_that_was_never_there_is_named(home):
    declare(home)
    with pytest.raises(InputError, match="no folder archive"):
        rebuilt(home)


def test_refresh_asks_a_remote_model_only_within_the_daily_budget(built):
    with MockLlm() as server:
        declare(built, CLOUD)
        with pytest.raises(UnfinishedError, match="daily-budget"):
            rebuilt(built, **server.env)
        assert server.calls == []

        declare(built, CLOUD + "[llm]\ndaily-budget = 7\n")
        stored = []
        for _ in range(4):
            with pytest.raises(UnfinishedError):
                rebuilt(built, **server.env)
            stored.append(run_ids(built / "runs"))
        assert len(server.calls) == 7
        assert stored[-1] == stored[-2]


def test_a_private_collection_has_no_run_for_a_remote_model(built):
    settings = SETTINGS.replace("lexical", "llm:big:cloud") + "[llm]\ndaily-budget = 9999\n"
    declare(built, settings + "[collections.kepler]\nprivate = true\n")
    with MockLlm() as server:
        rebuilt(built, **server.env)
    assert [run.collection for run in runs_named(built / "runs", "llm:big:cloud")] == ["kirch"]
    secret = [s["reading"] for s in sentences(built)["sentences"] if s["collection"] == "kepler"]
    assert not any(text in call.user for call in server.calls for text in secret)
