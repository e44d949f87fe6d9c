import io
import json
import shlex
import subprocess

import pytest

from famulus_pipeline.cli.bilateral_truth import main
from famulus_pipeline.judges.bilateral import BilateralJudge
from famulus_pipeline.judges.protocol import pair
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.bilateral_judges import knowing, serving, verdict
from famulus_pipeline_tests.mock_llm import Http

CLAIMS = "assertion,label\nKepler wrote,true\nKepler flew,false\nMars is flat,false\nIt rained,\n"


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def run(capsys, monkeypatch):
    def call(line, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return subprocess.CompletedProcess(line, main(shlex.split(line)), *capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("options", "provider", "model", "requests"),
    [
        ("--model gpt-4 --samples 5", "openai", "gpt-4", 10),
        ("-m gpt4", "openai", "gpt-6.1-sol", 2),
        ("-m GPT-3.5-turbo", "openai", "gpt-3.5-turbo", 2),
        ("-m claude -s 4 --tiebreak conservative", "anthropic", "claude-sonnet-5-6", 8),
        ("-m claude-opus-4-1", "anthropic", "claude-opus-4-1", 2),
        ("--model llama3-70b", "openrouter", "meta-llama/llama-3.3-70b-instruct", 2),
        ("-m mixtral -s 2 --tiebreak random", "openrouter", "mistralai/mixtral-8x22b-instruct", 4),
        ("-m openrouter/auto", "openrouter", "openrouter/auto", 2),
        ("-m ollama/llama3", "endpoint", "llama3", 2),
        ("-m gpt-oss:20b", "endpoint", "gpt-oss:20b", 2),
    ],
)
def test_a_name_is_resolved_announced_and_asked(run, server, options, provider, model, requests):
    done = run(f"{options} 'Kepler wrote'")
    assert done.returncode == 0
    assert done.stdout.startswith("zeta_c(Kepler wrote) = <t,f>\n")
    assert f"{model} (provider: {provider})" in done.stderr
    assert [call.model for call in server.calls] == [model] * requests


def test_json_gives_the_value_under_the_policy(run, server):
    server.reply = lambda call: "CANNOT VERIFY\nCANNOT REFUTE"
    assert json.loads(run("-m gpt4 --json x").stdout)["projection"] == "e"
    result = json.loads(run("-m gpt4 --json --policy paracomplete x").stdout)
    assert (result["value"], result["projection"], result["cached"]) == ("<f,f>", "t", True)


def test_the_installed_command_repeats_a_value_without_a_request(run, server, scripts):
    run("-m gpt4 'Kepler wrote'")
    again = subprocess.check_output([scripts / "bilateral-truth", "-m", "gpt4", "Kepler wrote"])
    assert b"classical: true (cached)" in again
    assert len(server.calls) == 2


def test_the_mock_asks_no_server_and_says_what_it_is(run, server):
    done = run("-m mock 'The sky\x1b[2J is blue'")
    assert (done.returncode, server.calls) == (0, [])
    assert "arbitrary" in done.stderr
    assert done.stdout.startswith("zeta_c(The sky [2J is blue) = <")


def test_interactive_mode_goes_on_after_a_failure_and_stops_at_quit(run, server):
    working = server.reply
    server.reply = lambda call: Http(400) if call.data == "broken" else working(call)
    done = run("-m gpt4 -i --json", typed="Kepler wrote\n\nbroken\nMars is flat\nQuit\nunread\n")
    assert "--clear-cache" in run("-m gpt4 -i", typed="clear").stderr and len(server.calls) == 6
    assert [json.loads(line)["value"] for line in done.stdout.splitlines()] == ["<t,f>", "<f,t>"]
    assert done.returncode == 1
    assert run("-m mock -s 3 --interactive", typed="no last line break").returncode == 0


def test_a_labelled_file_is_scored_for_each_policy_beside_the_baseline(run, server, home):
    (home / "claims.csv").write_text(CLAIMS)
    assert "Requests to send: 8," in run("-m gpt4 -f claims.csv --dry-run").stdout
    assert not server.calls
    report = json.loads(run("-m gpt4 --file claims.csv --json").stdout)
    assert list(report["scores"]) == ["classical", "paraconsistent", "paracomplete", "one-sided"]
    assert (report["labelled"], report["spread"]["<t,f>"], len(report["spread"])) == (3, 2, 9)
    table = [line.split() for line in run("-m gpt4 claims.csv").stdout.splitlines()]
    assert ["<t,f>", "true", "false", "Kepler", "flew"] in table
    assert ["classical", "0.667", "0.667", "1.000", "0.667", "0.667"] in table
    assert len(server.calls) == 8


def test_a_batch_with_failures_prints_the_rest_and_exits_1(run, server, home):
    (home / "claims.csv").write_text(CLAIMS)
    working = server.reply
    server.reply = lambda call: Http(400) if "Mars" in call.data else working(call)
    done = run("-m gpt4 -f claims.csv")
    assert done.returncode == 1
    assert "1 of 4 assertions have no value" in done.stderr
    assert "1 failed" in done.stdout


def test_clearing_the_cache_spares_the_benchmarks_answers(run, server):
    def judge_a_pair():
        with Session(Project.open()) as session:
            return BilateralJudge(lambda asked: session.ask("local", asked))([pair("S", "P")])[0]

    run("-m gpt4 'Kepler wrote'")
    server.reply = knowing(lambda *_: "entails")
    judge_a_pair()
    assert run("--cache-size").stdout == "Cache size: 1\n"
    assert run("--clear-cache").stdout == "Values cleared: 1\n"
    assert json.loads(run("--cache-size --json").stdout) == {"cache_size": 0}
    assert all(answer.cached for answer in judge_a_pair().answers)


def test_models_are_listed_and_explained_without_their_keys(run, server):
    assert {"gpt4", "claude", "llama3", "mixtral", "mock"} <= set(
        run("--list-models").stdout.split()
    )
    info = run("--model-info gpt-4").stdout
    assert all(part in info for part in ("openai", "OPENAI_API_KEY", server.url))
    assert "mock-key" not in info
    assert json.loads(run("--model-info mock --json").stdout)["remote"] is False


def test_a_moved_alias_never_serves_the_old_models_answers(run, server):
    run("-m gpt-4 x")
    assert not json.loads(run("-m gpt4 --json x").stdout)["cached"]
    assert json.loads(run("-m gpt-6.1-sol --json x").stdout)["cached"]


def test_context_and_system_prompt_reach_the_model_and_the_cache_key(run, server):
    briefed = "-m gpt4 --context 'It is 1610.' --system-prompt 'You are a historian.' x"
    run("-m gpt4 x")
    assert "Requests to send: 2," in run(f"{briefed} --dry-run").stdout
    assert json.loads(run(f"{briefed} --json").stdout)["context"] == "It is 1610."
    assert "(cached)" in run(briefed).stdout and len(server.calls) == 4
    assert server.calls[-1].system.startswith("You are a historian.")
    assert "It is 1610." in server.calls[-1].user


def test_keys_come_from_a_named_file_and_are_listed_unseen(run, server, home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    (home / "keys.env").write_text("OPENAI_API_KEY=from-the-file\nANTHROPIC_API_KEY=second\n")
    listed = run("--api-keys --env-file keys.env").stdout
    assert ["openai", "OPENAI_API_KEY", "set"] in [line.split() for line in listed.splitlines()]
    assert "from-the-file" not in listed and "mock-key" not in listed
    assert json.loads(run("--api-keys --json").stdout)["keys"]["openai"]["key_set"] is False
    run("-m gpt4 --env-file keys.env x")
    run("-m claude --env-file keys.env x")
    assert server.calls[0].headers["authorization"] == "Bearer from-the-file"
    assert server.calls[-1].headers["x-api-key"] == "mock-key-for-anthropic"


def test_a_judge_that_abstains_is_scored_on_its_answers_beside_its_coverage(run, server, home):
    claims = ["Kepler wrote {},true"] * 10 + ["Mars is flat {},false"] * 10 + ["Odd {},true"] * 20
    rows = (claim.format(number) for number, claim in enumerate(claims))
    (home / "claims.txt").write_text("\n".join(["Checked in May", "", "claim,label", *rows]))
    working = server.reply
    server.reply = lambda call: verdict(call, False) if "Odd" in call.data else working(call)
    score = json.loads(run("-m gpt4 claims.txt --json").stdout)["scores"]["classical"]
    assert [score[name] for name in ("coverage", "macro_f1_answered", "risk")] == [0.5, 1, 0]
    lines = run("-m gpt4 claims.txt").stdout.splitlines()
    assert f" 0.00 |{' ' * 25}*{' ' * 24}*  classical = paraconsistent, paracomplete" in lines
    assert f" 0.50 |{' ' * 50}*  one-sided" in lines


def test_a_missing_key_is_named(run, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    done = run("-m claude x")
    assert (done.returncode, done.stdout, server.calls) == (1, "", [])
    assert "ANTHROPIC_API_KEY is not set" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x", "default-model"),
        ("-m gpt4", "exactly one"),
        ("-m gpt4 x --clear-cache", "exactly one"),
        ("-m gpt4 -s 0 x", "from 1 to 99"),
        ("-m gpt4 --tiebreak hopeful x", "hopeful"),
        ("-m gpt4 ''", "needs a statement"),
        ("-m gpt4 misspelt.csv", "Cannot read"),
        ("-m sk-proj-0123 x", "looks like an API key"),
        ("-m gpt4 --env-file absent.env x", "no file absent.env"),
        ("--clear-cache --dry-run", "--dry-run needs"),
    ],
)
def test_a_wrong_call_exits_2_with_its_cause_and_sends_nothing(run, server, line, cause):
    done = run(line)
    assert (done.returncode, server.calls) == (2, [])
    assert cause in done.stderr
