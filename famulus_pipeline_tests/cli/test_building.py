import json
import shutil
import subprocess
import sys

import duckdb
import pytest
from sklearn import metrics

from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.llm.archive import statements, write_page
from famulus_pipeline_tests.mock_llm import Http, MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, page, write_archive


def collections_harvested(home):
    content = json.loads((home / "data/sentences.json").read_text("utf-8"))
    return {sentence["collection"] for sentence in content["sentences"]}


def test_real_pages_give_a_leaderboard_whose_metrics_are_scikit_learns(home, famulus, shared):
    assert famulus("harvest", "--root", shared / "corpora/pages", "--per-doc", 3).returncode == 0
    assert famulus("probe").returncode == 0
    assert famulus("bench", "--classifier", "lexical").returncode == 0
    assert "formal relations only" in famulus("report").stdout
    assert famulus("refresh").returncode == 0
    assert "up to date" in famulus("refresh").stderr

    with duckdb.connect(home / "runs/bench.duckdb", read_only=True) as database:
        runs = database.sql("SELECT run_id, accuracy, macro_f1, kappa FROM runs").fetchall()
        assert len(runs) == 7
        for run_id, *stored in runs:
            query = "SELECT gold, predicted FROM predictions WHERE run_id = ?"
            gold, predicted = zip(*database.execute(query, [run_id]).fetchall(), strict=True)
            assert stored == pytest.approx(
                [
                    metrics.accuracy_score(gold, predicted),
                    metrics.f1_score(gold, predicted, labels=sorted(set(gold)), average="macro"),
                    metrics.cohen_kappa_score(gold, predicted),
                ]
            )


def test_the_sample_project_builds_and_takes_an_archive_from_pdai_root(home, famulus, monkeypatch):
    assert famulus("init").returncode == 0
    refreshed = famulus("refresh")
    assert (refreshed.returncode, refreshed.stderr.count("Check ")) == (0, 0)
    assert "starter" in refreshed.stdout
    assert list((home / "runs/arguments").glob("*/argument.html"))

    write_archive(home.parent)
    monkeypatch.setenv("PDAI_ROOT", str(home.parent / "archive"))
    assert famulus("harvest", "--collections", "kirch", "--per-doc", 2).returncode == 0
    monkeypatch.delenv("PDAI_ROOT")
    assert collections_harvested(home) == {"kirch", "naturalien", "starter", "sternwarte"}
    assert "kirch: 4 of 10" in famulus("harvest").stdout
    assert "# This file declares" in (home / "famulus.toml").read_text("utf-8")


def test_globs_name_their_collections_and_remove_no_other(home, famulus):
    write_archive(home)
    declare(home)
    write_page(home / "snap/hevelius/pilot/mond/page_1.xml", statements(3))
    harvested = famulus("harvest", "--root", "snap", "--glob", "hevelius/pilot/*/page_*.xml")
    assert 'collection hevelius: root = "snap"' in harvested.stderr
    assert famulus("probe", "--limit", 7).returncode == 0
    collections = Project.open(home).settings.collections
    assert {name: c.probe_quota for name, c in collections.items()} == {
        "hevelius": 3,
        "kepler": 2,
        "kirch": 2,
    }


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("harvest --root nowhere", "nowhere"),
        ("harvest --root archive --collections kepler galilei", "galilei"),
        ("harvest --per-doc -1", "per-doc"),
        ("probe --collections galilei", "galilei"),
        ("probe --drop old --model new", "--drop"),
        ("bench --classifier lexcal", "lexcal"),
        ("bench --classifier lexical --split 0.7", "does not learn"),
        ("bench --classifier fast --split 7", "split"),
        ("bench --classifier fast --train-on galilei", "galilei"),
        ("bench --classifier llm:a,b", "a,b"),
        ("bench --classifier fast --mode lst", "lst"),
        ("bnech", "bnech"),
    ],
)
def test_a_wrong_call_is_named_and_changes_nothing(home, famulus, words, named):
    write_archive(home)
    declare(home)
    call = famulus(*words.split())
    assert (call.returncode, call.stdout) == (2, "")
    assert named in call.stderr
    assert len(call.stderr.splitlines()) <= 2
    assert {path.name for path in home.iterdir()} == {"archive", "famulus.toml"}
    assert (home / "famulus.toml").read_text() == SETTINGS


@pytest.mark.parametrize("words", ["probe --model typo --limit 1", "bench --classifier llm:typo"])
def test_a_model_that_does_not_exist_leaves_settings_and_results_as_they_were(
    home, famulus, monkeypatch, words
):
    write_archive(home)
    write_page(page(home, "blank"), ["Wer hat den Kometen zuerst gesehen?"])
    declare(home)
    before = famulus("refresh").stdout
    with MockLlm(Http(404, {"error": {"message": "model 'typo' not found"}})) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        assert famulus(*words.split()).returncode == 1
    assert (home / "famulus.toml").read_text() == SETTINGS
    assert famulus("report").stdout == before
    after = famulus("refresh")
    assert (after.returncode, after.stdout) == (0, before)


def test_with_the_drive_away_harvest_fails_and_bench_goes_on(home, famulus):
    write_archive(home)
    assert famulus("harvest", "--root", "archive").returncode == 0
    shutil.rmtree(home / "archive")
    assert famulus("harvest").returncode == 1
    benched = famulus("bench", "--classifier", "lexical")
    assert benched.returncode == 0
    assert "kepler is unchecked since 20" in benched.stderr


@pytest.mark.parametrize("words", [["--help"], ["relations"], ["report"], ["refresh", "--dry-run"]])
def test_commands_that_only_read_never_import_dagster(home, words):
    declare(home, "")
    script = (
        "import sys; from famulus_pipeline.cli.main import main\n"
        "main(sys.argv[1:]); sys.exit(bool({'dagster', 'sklearn'} & set(sys.modules)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, *words], capture_output=True).returncode == 0
    )


def test_a_dry_run_promises_the_budget_only_for_models_that_the_call_does_not_name(home, famulus):
    write_archive(home)
    declare(home, SETTINGS + '[collections.kepler]\ngenerator = "a:cloud"\n')
    call = ["probe", "--collections", "kepler", "--verifier", "b:cloud", "--dry-run"]
    assert famulus(*call).stdout.count("held to the daily budget") == 1
    named = famulus(*call, "--model", "a:cloud").stdout
    assert "  a:cloud: " in named and "  b:cloud: " in named
    assert "budget" not in named
