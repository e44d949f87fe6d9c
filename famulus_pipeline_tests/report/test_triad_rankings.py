import json
import re
import shutil
from pathlib import Path

import pytest

import famulus_pipeline
from famulus_pipeline.argument.triad_items import read_triads
from famulus_pipeline.argument.triad_scores import answer_records, score_triads
from famulus_pipeline.judges.protocol import Judgement
from famulus_pipeline.project.files import write_json
from famulus_pipeline.report.comparison import compare, comparison_table
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline.report.wording import Wording

TRIADS = read_triads(Path(famulus_pipeline.__file__).parent / "examples" / "triads.json").triads


@pytest.fixture
def run(tmp_path):
    def store(judge, right, triads=TRIADS, day=1, without=(), **fields):
        judged = [
            Judgement(t.gold_cells if n % 10 < right else {}, "") for n, t in enumerate(triads)
        ]
        answers = [
            {key: value for key, value in answer.items() if key not in without}
            for answer in answer_records(triads, judged)
        ]
        record = {"items": "triads.json", "note": "ours", "private": False, "judge": judge}
        record |= {"created_at": f"2027-01-0{day}", "answers": answers, **fields}
        write_json(tmp_path / "triads" / f"{judge}-{day}.json", record)
        return score_triads(answers)

    return store


def rankings(runs):
    return build_leaderboard(runs, [], {})["triads"]


def test_the_newest_run_of_each_judge_is_ranked_with_intervals(run, tmp_path):
    run("oracle", 10), run("good", 1), run("old", 3, without=("key", "group"))
    metrics = run("good", 9, day=2)
    (ranking,) = rankings(tmp_path)
    assert [(row["classifier"], row["rank"]) for row in ranking["rows"]] == [
        ("good", 1),
        ("old", 2),
    ]
    low, high = ranking["rows"][0]["metrics"]["intervals"]["accuracy"]
    assert [low, high] == metrics["intervals"]["accuracy"] and low < 0.9 < high


def test_runs_on_an_edited_file_are_ranked_apart_and_a_private_note_is_not_shown(run, tmp_path):
    run("a", 9), run("b", 9, TRIADS[:30], day=2, private=True)
    found = [(of["name"], of["triads"], of["note"]) for of in rankings(tmp_path)]
    assert found == [("triads.json", 30, ""), ("triads.json as of 2027-01-01", len(TRIADS), "ours")]


def test_two_judges_can_be_compared_where_there_is_no_leaderboard(run, tmp_path):
    run("good", 9), run("poor", 3)
    (found,) = compare(tmp_path, "good", "poor")
    assert found["differences"]["accuracy"]["p_value"] < 0.001
    assert comparison_table(found, Wording()).notes[0].startswith("good")


def test_report_ranks_triad_runs_without_a_refresh(run, tmp_path, make_project, famulus):
    run("good", 9), run("poor", 3)
    shutil.copytree(tmp_path / "triads", make_project().runs / "triads")
    (ranking,) = json.loads(famulus("report", "--json").stdout)["triads"]
    assert [row["classifier"] for row in ranking["rows"]] == ["good", "poor"]


def test_triad_prints_its_scores_with_intervals(make_project, famulus):
    make_project()
    printed = famulus("triad", "--judge", "oracle").stdout
    assert re.search(r"Accuracy +1\.000 \[0\.9\d+, 1\.000\]", printed)
