import json

import pytest

from benchmarks.race_example import simulated_models, write_project
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.race.racing import race
from famulus_pipeline_tests.mock_llm import Http, MockLlm

SKILLS = {"good": 0.95, "twin": 0.95, "poor": 0.3, "poor:cloud": 0.3}


@pytest.fixture
def server(home, monkeypatch):
    write_project(home, sentences=50, distractors=1)
    with MockLlm(simulated_models(home, SKILLS)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def names(*models):
    return [f"llm:{model}+mode=list" for model in models]


def asked(server, model):
    return [call.user for call in server.calls if call.model == model]


def test_a_race_stops_asking_the_settled_and_bench_pays_only_for_the_rest(server, famulus):
    entered = [*names("poor", "good", "twin"), "--json"]
    result = json.loads(famulus("race", *entered).stdout)
    assert (result["order"][-1], result["settled"]) == (*names("poor"), False)
    assert result["undecided"] == [names("good", "twin")]
    raced, whole = len(asked(server, "poor")), len(asked(server, "good"))
    assert 0 < raced < whole / 2
    assert result["classifiers"][names("good")[0]]["pairs"] == result["pairs"]

    assert famulus("bench", "--classifier", *names("poor"), "--sample", 20).returncode == 0
    assert len(asked(server, "poor")) == raced
    assert famulus("bench", "--classifier", *names("poor")).returncode == 0
    assert len(asked(server, "poor")) == len(set(asked(server, "poor"))) == whole


def test_classifiers_that_learn_race_too_and_a_dry_run_sends_nothing(server, famulus):
    famulus("race", "fast", "lexical")
    planned = famulus("race", *names("good"), "lexical", "--dry-run").stdout
    assert "At most" in planned and "good" in planned and not server.calls
    done = famulus("race", "lexical", *names("good"))
    assert "The order is settled" in done.stdout
    assert done.stdout.index("llm:good") < done.stdout.index("lexical")


def test_failed_requests_stop_the_race_and_decide_nothing(server, famulus):
    answer = server.reply
    server.reply = lambda call: Http(400) if call.model == "good" else answer(call)
    done = famulus("race", *names("poor", "good"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "the same call goes on" in done.stderr


def test_private_text_never_reaches_a_remote_model(server, home, famulus):
    with (home / "famulus.toml").open("a") as settings:
        settings.write("private = true\n")
    done = famulus("race", *names("good", "poor:cloud"))
    assert done.returncode == 2 and "is private" in done.stderr
    assert not server.calls


def test_nothing_is_sent_if_the_most_that_it_could_ask_is_not_approved(server, home):
    def refuse(estimate):
        if estimate.requests:
            raise InputError(" and ".join(sorted(estimate.by_model)))

    with pytest.raises(InputError, match="good and poor"):
        race(names("good", "poor"), project=home, listener=Listener(approve=refuse))
    assert not server.calls


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fast", "fast"], "two different classifiers"),
        (["fast", "probe-only"], "only some of the pairs"),
        (["fast", "slow"], "Unknown classifier"),
        (["fast", "lexical", "--board", "rules"], "Choose from: constructed"),
        (["fast", "lexical", "--sample", "0"], "1 or more"),
    ],
)
def test_a_race_that_cannot_be_run_says_why(server, famulus, words, message):
    done = famulus("race", *words)
    assert done.returncode == 2 and message in done.stderr
