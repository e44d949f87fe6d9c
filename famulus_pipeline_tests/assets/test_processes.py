"""Cron, overlapping calls, interrupts, kills and a full disk, with real processes."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from famulus_pipeline.gold.verdicts import add_verdicts
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline_tests.assets.deployment import (
    BY_HAND,
    MATERIALIZE,
    REFRESH,
    SCRIPTS,
    call,
    kill,
    not_fresh,
    start,
    statuses,
)
from famulus_pipeline_tests.assets.fault_injection import Disturbances
from famulus_pipeline_tests.mock_llm import HANG, MockLlm, simplest
from famulus_pipeline_tests.small_project import verdict
from famulus_pipeline_tests.two_collections import (
    SETTINGS,
    declare,
    edit_page,
    page,
    rebuilt,
    write_archive,
)

CHECKOUT = Path(__file__).parents[2]
CRON = [*MATERIALIZE, "--select", "refresh"]
LOCAL = SETTINGS.replace('"lexical"', '"lexical", "llm:small"')


def held(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return tmp_path / "elsewhere"


def test_the_documented_cron_line_does_what_it_can_and_reports_the_rest(refreshed, elsewhere):
    manual = (CHECKOUT / "docs/unattended.md").read_text("utf-8")
    [line] = re.findall(r"^0 3 \* \* \* (.*)$", manual, re.MULTILINE)
    line = line.replace("/path/to/.venv/bin", str(SCRIPTS))
    line = line.replace("/path/to/project", str(refreshed))
    declare(refreshed, SETTINGS + '[collections.away]\nroot = "nowhere"\n')
    edit_page(page(refreshed))
    page(refreshed, "kirch").write_text("<PcGts><<")
    before = held(refreshed)
    assert call(refreshed, ["/bin/sh", "-c", line], cwd=elsewhere).returncode == 1
    log = (refreshed / "cron.log").read_text()
    assert "sentences[away]" in log
    assert re.search(
        r"unreadable_pages fails on sentences\[kirch\].*page_001.xml.*Fix or remove", log
    )
    assert "dreimal" in (refreshed / "data/benchmark.json").read_text("utf-8")
    assert statuses(refreshed, BY_HAND) == ["FAILURE"]
    assert held(refreshed) == before | {"cron.log"}
    assert held(elsewhere) == held(refreshed.with_name("user")) == set()


@pytest.mark.parametrize("names", [["FAMULUS_HOME"], ["FAMULUS_HOME", "DAGSTER_HOME"]])
def test_a_call_from_another_folder_shares_the_history(refreshed, elsewhere, names):
    before, earlier = held(refreshed), len(statuses(refreshed))
    edit_page(page(refreshed))
    done = call(refreshed, CRON, cwd=elsewhere, **dict.fromkeys(names, refreshed))
    assert done.returncode == 0, done.stderr
    assert len(statuses(refreshed)) > earlier and not_fresh(refreshed) == {}
    assert held(refreshed) == before


def test_cron_in_the_wrong_folder_fails_and_leaves_nothing(home):
    done = call(home, CRON)
    assert done.returncode == 1 and "has no famulus.toml" in done.stderr
    assert held(home) == set()


def test_a_new_classifier_is_a_partition_at_once(refreshed):
    declare(refreshed, SETTINGS.replace('"lexical"', '"lexical", "probe-only"'))
    done = call(refreshed, [*MATERIALIZE, "--select", "runs", "--partition", "probe-only|kirch"])
    assert done.returncode == 0, done.stderr
    assert not_fresh(refreshed) == {"runs[probe-only|kepler]": "MISSING"}
    assert "probe-only" in (refreshed / "runs/report.html").read_text("utf-8")


def test_verdicts_that_are_saved_while_cron_runs_do_not_fail_it(refreshed):
    declare(refreshed, LOCAL)
    pair = load_table(Project.open(), "kirch", "pairs").row(0, named=True)

    def judge_meanwhile(asked):
        if asked.number == 0:
            add_verdicts(
                Project.open(), [verdict(pair["sentence"], pair["probe"], collection="kirch")]
            )
        return simplest(asked.schema)

    with MockLlm(judge_meanwhile) as server:
        done = call(refreshed, CRON, **server.env)
        assert done.returncode == 0, done.stderr
        assert "llm:small" in (refreshed / "runs/report.html").read_text("utf-8")
        assert "benchmark[kirch]" in rebuilt(refreshed, **server.env)


def test_two_first_calls_at_once_both_succeed(home):
    write_archive(home)
    declare(home)
    calls = [start(home, REFRESH) for _ in range(2)]
    assert [each.wait() for each in calls] == [0, 0], home.with_name("started.log").read_text()
    assert set(statuses(home)) == {"SUCCESS"}


def test_overlapping_calls_ask_nothing_twice(refreshed):
    declare(refreshed, LOCAL)
    with MockLlm(latency=0.02) as server:
        calls = [start(refreshed, words, **server.env) for words in (REFRESH, CRON)]
        assert [process.wait() for process in calls] == [0, 0]
    assert 0 < len(server.calls) == len({json.dumps(asked.body) for asked in server.calls})
    assert set(statuses(refreshed)) == {"SUCCESS"}


@pytest.mark.parametrize(("words", "code"), [(REFRESH, 130), (CRON, 1)])
def test_an_interrupt_ends_the_run_and_a_live_run_is_left_alone(refreshed, famulus, words, code):
    declare(refreshed, LOCAL.replace('"llm:small"', '{spec = "llm:small", collections = "kepler"}'))
    with MockLlm(HANG) as server:
        process = start(refreshed, words, **server.env)
        try:
            server.wait_for(1, 300)
            assert famulus("harvest").returncode == 0
            assert "STARTED" in statuses(refreshed)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == code
        finally:
            kill(process)
    assert set(statuses(refreshed)) == {"SUCCESS", "FAILURE"}


def test_refresh_recovers_from_kills_and_a_full_disk(tmp_path):
    disturbances = Disturbances(tmp_path)
    disturbances.kill(1)
    disturbances.kill_at(".famulus/dagster/history/runs.db")
    told = disturbances.fill_disk(200_000)
    assert "error: " in told and "Traceback" not in told


def test_the_checkout_is_configured_like_a_new_project():
    for name in ("dagster.yaml", "workspace.yaml"):
        template = CHECKOUT / "famulus_pipeline/project/template" / name
        assert (CHECKOUT / name).read_text() == template.read_text()


def test_loading_the_definitions_imports_no_library_for_tables():
    script = "import sys, famulus_pipeline.definitions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"polars", "numpy", "duckdb", "lxml", "httpx"} & set(loaded)
