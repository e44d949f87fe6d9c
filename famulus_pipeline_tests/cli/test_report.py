import json
import subprocess
import sys

import pytest
from rich.console import Console

from famulus_pipeline.report.details import print_details, run_entry
from famulus_pipeline.report.leaderboard import (
    build_leaderboard,
    read_leaderboard,
    write_leaderboard,
)
from famulus_pipeline.report.terminal import print_leaderboard
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

KEPLER, KIRCH = benchmark(100, "kepler"), benchmark(60, "kirch", seed=1)


@pytest.fixture
def runs(home):
    """A stored leaderboard, and its runs by classifier and collection."""
    folder = home / "runs"
    starter = {"board": "imported:starter", "credit": {"labelled_by": "model", "licence": "CC0"}}
    records = [
        *(store_run(folder, "fast", answered(pairs, 0.9)) for pairs in (KEPLER, KIRCH)),
        *(store_run(folder, "lexical", answered(pairs, 0.3)) for pairs in (KEPLER, KIRCH)),
        store_run(folder, "llm:[b]m\x1b[2J", answered(KIRCH, 0.9, 1), own_gold=True),
        store_run(folder, "llm:down", answered(KIRCH, 0.1), finished=False),
        store_run(folder, "fast", answered(benchmark(20, "starter"), 0.5), **starter),
    ]
    write_leaderboard(folder, build_leaderboard(folder, records, {}))
    return {(record.classifier, record.collection): record for record in records}


def test_report_prints_each_board_with_what_its_gold_is_worth(runs, famulus):
    done = famulus("report")
    assert done.returncode == 0
    for phrase in ("formal relations only", "always independent", "model-labelled", "Licence: CC0"):
        assert phrase in done.stdout
    assert "llm:[b]m [2J (own gold)  lacks kepler" in done.stdout


def test_report_says_on_standard_error_that_the_leaderboard_is_behind(runs, famulus):
    done = famulus("report", "--json")
    assert "famulus-logic refresh" in done.stderr
    assert json.loads(done.stdout)["boards"][0]["rankings"][0]["rows"][0]["classifier"] == "fast"


def test_report_loads_no_heavy_library(runs):
    script = "import sys, famulus_pipeline.cli.main as m; m.main(['report']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "lexical" in done.stdout
    assert {"dagster", "polars", "numpy", "duckdb"}.isdisjoint(done.stdout.split())


@pytest.mark.parametrize("width", [80, 200])
def test_no_score_is_cut_on_a_narrow_terminal(runs, home, width):
    leaderboard, console = read_leaderboard(home / "runs"), Console(width=width)
    with console.capture() as printed:
        print_leaderboard(leaderboard, console)
    low, high = leaderboard["boards"][0]["entries"][0]["metrics"]["intervals"]["macro_f1"]
    assert f"[{low:.3f}, {high:.3f}]" in printed.get()


def test_a_narrow_terminal_shows_every_column_and_keeps_the_matrix_whole(runs, home):
    record, console = runs["fast", "kirch"], Console(width=60)
    with console.capture() as printed:
        print_leaderboard(read_leaderboard(home / "runs"), console)
        print_details([run_entry(home / "runs", record)], record, console)
    lines = [line.split() for line in printed.get().splitlines()]
    assert ["(2)", "entails", *map(str, record.metrics["matrix"]["counts"][1])] in lines
    assert any(line[:2] == ["rank", "classifier"] and "related" in line for line in lines)


def test_one_run_shows_its_matrix_and_how_it_was_made(runs, famulus):
    record = runs["fast", "kirch"]
    lines = [line.split() for line in famulus("report", "--run", record.run_id).stdout.splitlines()]
    assert ["entails", *map(str, record.metrics["matrix"]["counts"][1])] in lines
    assert ["environment.host", "pult"] in lines
    as_json = json.loads(famulus("report", "--run", record.run_id, "--json").stdout)
    assert as_json["metrics"] == record.metrics


def test_a_classifiers_name_stands_for_its_runs_pooled_by_board(runs, famulus):
    boards = json.loads(famulus("report", "--run", "fast", "--json").stdout)["boards"]
    assert [(board["board"], board["metrics"]["pairs"]) for board in boards] == [
        ("imported:starter", 100),
        ("constructed", 800),
    ]
    assert runs["fast", "kepler"].run_id in famulus("report", "--run", "fast").stdout


def test_an_unknown_name_gets_the_known_ones(runs, famulus):
    done = famulus("report", "--run", "slow")
    assert (done.returncode, done.stdout) == (2, "")
    assert "slow" in done.stderr and "fast, lexical" in done.stderr


def test_without_a_leaderboard_report_says_how_to_get_one_and_writes_nothing(home, famulus):
    done = famulus("report")
    assert (done.returncode, list(home.iterdir())) == (2, [])
    assert "famulus-logic bench" in done.stderr


def test_compare_names_the_better_one(runs, famulus):
    assert "fast has the better macro F1" in famulus("compare", "lexical", "fast").stdout
    (board,) = json.loads(famulus("compare", "lexical", "fast", "--json").stdout)["boards"]
    difference = board["differences"]["accuracy"]
    assert difference["interval"][0] < difference["value"] < difference["interval"][1] < 0
    assert (board["a"]["alone_right"] - board["b"]["alone_right"]) / 800 == pytest.approx(
        difference["value"]
    )


def test_compare_keeps_to_the_pairs_that_both_have(runs, famulus):
    printed = famulus("compare", "fast", "llm:[b]m\x1b[2J").stdout
    for phrase in ("The 300 pairs", "500 pairs of fast", "(own gold)", "cannot tell"):
        assert phrase in printed


def test_compare_refuses_runs_that_share_nothing_or_are_unfinished(runs, famulus):
    apart = famulus("compare", runs["fast", "kepler"].run_id, runs["lexical", "kirch"].run_id)
    assert (apart.returncode, "share no pairs" in apart.stderr) == (2, True)
    assert "unfinished" in famulus("compare", "fast", "llm:down").stderr
