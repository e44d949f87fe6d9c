"""A project that release 0.1.0 made, with paid answers, verdicts, private text and a frozen result.

The archive is never made anew. Its ``.env`` names the port of a mock that is long gone, so each
call is limited to no request at all, and would fail if it needed one.
"""

import json
import shutil
from pathlib import Path

import pytest

from famulus_pipeline import FamulusError, refresh
from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline_tests.llm.archive import cloud_model
from famulus_pipeline_tests.mock_llm import MockLlm

FREE = ("--max-requests", 0)


@pytest.fixture(autouse=True)
def old_project(home):
    shutil.unpack_archive(Path(__file__).with_name("release-0.1.0.zip"), home)


def scores(home):
    return {
        (board["board"], entry["classifier"]): [
            entry["metrics"][name] for name in ("pairs", "accuracy", "macro_f1")
        ]
        for board in read_leaderboard(home / "runs")["boards"]
        for entry in board["entries"]
    }


def test_it_opens_whole_with_the_same_leaderboard_and_no_request(home, famulus):
    before = scores(home)
    (home / "archive/notizen/heft").mkdir(parents=True)
    (home / "archive/notizen/heft/1.txt").write_text("Diese Notiz hat bisher niemand gelesen.")
    done = famulus("refresh", *FREE)
    assert done.returncode == 0, done.stderr
    assert scores(home) == before
    assert "earlier benchmark" in done.stdout
    for told in "benchmark[sternwarte]: a rebuild would keep", "judge: ", "refresh --rebuild":
        assert told in done.stderr
    assert Project.open().settings.archives[0].exclude == ("notizen",)
    assert len(read_verdicts(Project.open())) == 2
    assert famulus("report", "--frozen", "frozen/paper.zip").returncode == 0
    assert "ProjectStorage" not in (home / "dagster.yaml").read_text()

    assert "naturalien" not in (home / "data/reviews.jsonl").read_text("utf-8")
    assert [path.name for path in (home / "data/probes").iterdir()] == ["sternwarte"]
    assert not list((home / "data").glob("imported/*"))

    assert "up to date" in famulus("refresh", *FREE).stderr
    shutil.rmtree(home / ".famulus")
    assert famulus("refresh", *FREE).returncode == 0
    assert scores(home) == before


@pytest.mark.parametrize("words", ["bench --classifier lexical --collections own", "audit --apply"])
def test_another_first_command_empties_no_board_either(home, famulus, words):
    before = scores(home)
    famulus(*words.split())
    assert {key: of for key, of in scores(home).items() if key[1] != "lexical"} == {
        key: of for key, of in before.items() if key[1] != "lexical"
    }


def test_a_kept_benchmark_takes_verdicts_and_outlasts_a_drive_that_is_away(home, famulus):
    before = scores(home)
    shutil.move(home / "archive", home / "away")
    assert famulus("refresh", *FREE).returncode == 1
    assert scores(home) == before
    shutil.move(home / "away", home / "archive")

    file = home / "data/benchmark.json"
    content = json.loads(file.read_text("utf-8"))
    probes = (each for sentence in content["sentences"] for each in sentence["attributes"])
    next(each for each in probes if each["gold_status"] == "generated")["label"] = "contrary"
    file.write_text(json.dumps(content), "utf-8")
    assert famulus("refresh", *FREE).returncode == 0
    judge = "generated", "llm:judge+mode=list"
    assert scores(home)[judge][0] == before[judge][0]
    assert scores(home)[judge][1] < before[judge][1]


def test_a_rebuild_is_made_and_paid_for_when_it_is_asked_for(home, famulus):
    def refuse(estimate):
        raise FamulusError("no")

    assert famulus("refresh", *FREE).returncode == 0
    with pytest.raises(FamulusError, match="no"):
        refresh(rebuild=[], max_requests=0, listener=Listener(approve=refuse))
    assert "up to date" in famulus("refresh", *FREE).stderr
    with MockLlm(cloud_model) as server:
        (home / ".env").write_text(f"FAMULUS_LOGIC_LLM_BASE={server.url}")
        done = famulus("refresh", "--rebuild")
        assert done.returncode == 0, done.stderr
        assert server.calls
    assert "--rebuild" not in done.stderr
    assert not any(board.get("earlier") for board in read_leaderboard(home / "runs")["boards"])
