"""Language models through the real commands."""

import json
import os
import signal
import subprocess

import pytest

from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_gold, write_page
from famulus_pipeline_tests.llm.questions import fault
from famulus_pipeline_tests.mock_llm import HANG

BENCH = ("bench", "--classifier", "llm:openai/gpt", "--workers", "4")
PAIRS = 40


@pytest.fixture(autouse=True)
def model(home, server, monkeypatch):
    server.reply = cloud_model
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def gold(home, famulus):
    write_gold(home / "gold.jsonl", statements(PAIRS))
    assert famulus("import", "gold.jsonl", "--collection", "gold").returncode == 0


def runs(home):
    records = [json.loads(path.read_text()) for path in (home / "runs").glob("*.json")]
    return sorted(
        (each for each in records if "run_id" in each), key=lambda each: each["created_at"]
    )


def test_a_model_writes_probes_and_two_are_benched_on_them(home, server, famulus):
    write_page(home / "pages/notes/book/page_0001.xml", statements(12))
    assert famulus("harvest", "--root", "pages").returncode == 0
    writer = "deepseek-v4.1-flash:cloud"
    assert famulus("probe", "--model", writer, "--limit", 500, "--workers", 8).returncode == 0
    assert len(server.calls) == 12 + 12

    bench = ("bench", "--classifier", "llm:kimi-k3:cloud", "--mode", "list", "--decide", "cells")
    assert "12 requests" in famulus(*bench, "--dry-run").stdout
    assert "llm:kimi-k3:cloud" in famulus(*bench).stdout
    assert famulus("bench", "--classifier", f"llm:{writer}", "--mode", "list").returncode == 0
    assert famulus(*bench).returncode == famulus("refresh").returncode == 0
    assert len(server.calls) == 4 * 12

    other, own = sorted(runs(home), key=lambda run: run["own_gold"])
    assert (other["usage"]["models"], own["usage"]["models"]) == (["kimi-k3:cloud"], [writer])
    assert (other["own_gold"], own["own_gold"], other["metrics"]["accuracy"]) == (False, True, 1)
    assert other["usage"]["tokens_in"] == 1200 and other["properties"]["template_sha256"]


def test_a_wrong_key_ends_the_call_and_reaches_no_file(home, server, famulus, gold):
    key = os.environ["OPENAI_API_KEY"]
    server.reply = lambda call: cloud_model(call) if call.number < 5 else fault(401, f"Bad {key}")
    done = famulus(*BENCH)
    assert done.returncode == 1 and "OPENAI_API_KEY" in done.stderr
    assert len(server.calls) <= 5 + 4
    assert key not in done.stdout + done.stderr
    assert not [p for p in home.rglob("*") if p.is_file() and key.encode() in p.read_bytes()]


def test_a_run_with_failed_requests_is_unfinished_until_just_those_are_asked(
    home, server, famulus, gold
):
    server.reply = lambda call: fault(500) if statements(1)[0] in call.user else cloud_model(call)
    assert famulus(*BENCH).returncode == 1
    (unfinished,) = runs(home)
    assert not unfinished["finished"] and unfinished["usage"]["errors"] == {"server": 1}

    server.reply, sent = cloud_model, len(server.calls)
    assert famulus("refresh").returncode == 1, "a remote model needs a budget or its name"
    assert famulus(*BENCH).returncode == 0
    assert len(server.calls) == sent + 1
    assert [run["usage"]["cached"] for run in runs(home) if run["finished"]] == [PAIRS - 1]


def test_max_requests_limits_one_call(server, famulus, gold):
    done = famulus(*BENCH, "--max-requests", 7)
    assert (done.returncode, len(server.calls)) == (1, 7) and "--max-requests" in done.stderr
    assert (famulus(*BENCH).returncode, len(server.calls)) == (0, PAIRS)


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_after_a_signal_only_the_requests_in_flight_are_asked_again(
    server, famulus, scripts, gold, sent, code
):
    server.reply = lambda call: cloud_model(call) if call.number < 20 else HANG
    with subprocess.Popen([scripts / "famulus-logic", *BENCH], stderr=subprocess.PIPE) as process:
        try:
            server.wait_for(20 + 4)
            process.send_signal(sent)
            assert b"Traceback" not in process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert process.returncode == code
    server.reply = cloud_model
    assert famulus(*BENCH).returncode == 0
    assert len(server.calls) == PAIRS + 4


def test_one_changed_sentence_in_500_asks_under_3_percent_again(home, server, famulus):
    sentences = statements(500)

    def build():
        for number in range(5):
            write_page(home / f"pages/notes/book{number}/page_0001.xml", sentences[number::5])
        assert famulus("harvest", "--root", "pages").returncode == 0
        assert famulus("probe", "--model", "writer").returncode == 0
        assert famulus("bench", "--classifier", "llm:judge").returncode == 0
        return sum(call.model == "judge" for call in server.calls)

    first = build()
    sentences[250] = "Der Gärtner fand die alte Sonnenuhr unter dem Laub."
    assert first == 500 * 5
    assert 0 < build() - first < 0.03 * first
