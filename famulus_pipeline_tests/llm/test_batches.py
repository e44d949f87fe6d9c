import json
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from famulus_pipeline.llm import batches
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.settings import Price
from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_gold
from famulus_pipeline_tests.llm.mock_batches import EXPIRED, MockBatches
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import HANG, HANG_UP

SETTINGS = '[llm]\nbatch = ["openai/gpt", "anthropic/claude"]\n'


@pytest.fixture
def server():
    with MockBatches(YES) as running:
        yield running


@pytest.fixture
def project(make_project, server):
    return make_project(SETTINGS, **server.env)


@pytest.fixture(params=["openai/gpt", "anthropic/claude"])
def model(request):
    return request.param


def states(answers):
    return Counter(answer.fault or answer.outcome for answer in answers)


def asked(server):
    """How often each question was put, at once or in a batch."""
    bodies = [body for batch in server.batches.values() for body in batch.bodies.values()]
    bodies += [call.body for call in server.calls]
    return Counter(body["messages"][-1]["content"] for body in bodies)


def test_a_batch_waits_and_is_collected_without_budget_at_half_the_price(server, ask, model):
    server.reply = lambda call: {"true": int(call.user) % 2 == 0}
    assert states(ask(11, model)) == states(ask(11, model)) == {"ok": 1, "batch": 10}
    server.end()
    answers = ask(11, model, paid=[], max_requests=0, batch=())
    assert [answer.value for answer in answers] == [number % 2 == 0 for number in range(11)]
    assert (len(server.calls), len(server.batches), max(asked(server).values())) == (1, 1, 1)
    figures = usage(answers, Price(input=10_000, output=100_000))
    assert (figures["cost"], figures["fresh_cost"]) == pytest.approx((2 + 10 * 1, 10 * 1))
    assert (figures["cached"], figures["tokens_in"]) == (1, 1100)
    assert all(answer.cached for answer in ask(11, model))


def test_what_waits_is_neither_estimated_nor_asked_at_once(server, ask, project, model):
    ask(5, model)
    with Session(project) as session:
        estimate = session.estimate(model, map(question, range(7)))
    assert (estimate.requests, estimate.waiting) == (2, 4)
    assert states(ask(7, model, batch=())) == {"ok": 3, "batch": 4}


def test_a_watcher_collects_batches_without_knowing_their_requests(server, ask, project, model):
    ask(5, model)
    for ended, count in ((False, 0), (True, 4), (True, 0)):
        if ended:
            server.end()
        with Session(project) as session:
            assert session.collect() == count
    with Session(project) as session:
        assert states(session.cached(model, map(question, range(6)))) == {"ok": 5, "not_cached": 1}


def test_the_limits_count_each_request_of_a_batch(server, ask, make_project, model):
    project = make_project(f"{SETTINGS}daily-budget = 6", **server.env)
    assert states(ask(9, model, to=project, paid=[])) == {"ok": 1, "batch": 5, "budget": 3}
    assert states(ask(20, model, to=project, max_requests=4))["max_requests"] == 10
    assert asked(server).total() == 10


def test_private_text_enters_no_batch(server, ask, model):
    ask([question(n, private=n > 2) for n in range(6)], model)
    assert set(asked(server)) == {"0", "1", "2"}


def test_a_parameter_that_the_model_rejects_is_found_before_the_batch_leaves(server, ask):
    complaint = fault(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    server.reply = lambda call: complaint if "temperature" in call.body else YES
    ask(5, "openai/gpt")
    server.end()
    assert states(ask(5, "openai/gpt")) == {"ok": 5}


def test_only_what_failed_expired_or_was_unusable_is_asked_again(server, ask, model):
    script = {"1": EXPIRED, "2": fault(400, "odd request"), "3": "no JSON", "4": "no\u2028JSON"}
    server.reply = lambda call: script.get(call.user, YES)
    ask(7, model)
    server.end()
    answers = ask(7, model)
    assert "expired" in answers[1].reason and "odd request" in answers[2].reason
    assert states(answers[3:5]) == {"ok": 1, "batch": 1}
    script.clear()
    ask(7, model)
    server.end()
    answers = ask(7, model)
    assert states(answers) == {"ok": 7} and answers[3].tokens_in == 200
    assert asked(server).total() == 7 + 4


def test_a_batch_over_the_accounts_queue_limit_says_how_to_send_less(server, ask):
    ask(5, "openai/gpt")
    server.end({"code": "token_limit_exceeded", "message": "Enqueued token limit reached."})
    assert "--max-requests" in ask(5, "openai/gpt")[-1].reason


def test_many_requests_go_in_several_batches(server, ask, model, monkeypatch):
    monkeypatch.setattr(batches, "MOST_REQUESTS", 4)
    ask(11, model)
    assert [len(batch.bodies) for batch in server.batches.values()] == [4, 4, 2]
    server.end()
    assert states(ask(11, model)) == {"ok": 11}


def test_overlapping_calls_put_each_question_once_in_a_batch_or_at_once(server, ask, model):
    server.latency = 0.005
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda batch: ask(60, model, batch=batch), [None, (), None, ()]))
    server.end()
    ask(60, model, batch=())
    assert asked(server) == Counter(map(str, range(60)))


def test_a_refused_batch_is_given_back_to_the_budget(server, ask, make_project, model):
    project = make_project(f"{SETTINGS}daily-budget = 5", **server.env)
    server.refusal = fault(429, "Too many batches.")
    assert "Too many batches" in ask(5, model, to=project, paid=[])[-1].reason
    server.refusal = None
    assert states(ask(5, model, to=project, paid=[])) == {"ok": 2, "batch": 3}


@pytest.mark.parametrize("receipt", [HANG_UP, fault(502), "<html>"])
def test_a_batch_whose_receipt_is_lost_is_found_among_others(server, ask, model, receipt):
    server.receipt = receipt
    ask(5, model)
    (ours,) = server.batches.values()
    for number in range(3):  # of other users of the same key, and as large as ours
        server.add(ours.path, {f"{number}{id_}": body for id_, body in ours.bodies.items()})
    assert states(ask(5, model)) == {"ok": 1, "batch": 4}
    server.end()
    assert states(ask(5, model)) == {"ok": 5} and server.creations == 1


def test_a_batch_that_never_arrived_is_sent_again_once_that_is_sure(
    server, ask, model, monkeypatch
):
    server.refusal = HANG_UP
    ask(5, model)
    server.refusal = None
    assert "may yet arrive" in ask(5, model)[-1].reason and not server.batches
    monkeypatch.setattr(batches, "ARRIVAL", 0)
    assert states(ask(5, model)) == {"ok": 2, "batch": 3}


def test_a_batch_that_this_key_cannot_see_is_kept_as_long_as_its_results_are(
    server, ask, make_project, model, monkeypatch
):
    ask(5, model)
    for key in ("", "wrong"):
        env = server.env | {"OPENAI_API_KEY": key, "ANTHROPIC_API_KEY": key}
        assert states(ask(5, model, to=make_project(SETTINGS, **env))) == {"ok": 1, "key": 4}
    server.batches.clear()
    assert "the key that submitted it" in ask(5, model)[-1].reason and server.creations == 1
    monkeypatch.setattr(batches, "RETENTION", 0)
    ask(5, model)
    assert server.creations == 2


def test_a_provider_without_batches_is_a_wrong_setting(ask):
    with pytest.raises(InputError, match="take batches"):
        ask(2, "qwen3", batch=["qwen3"])


def test_a_batch_survives_a_kill_and_refresh_collects_it(
    home, server, project, famulus, scripts, model, monkeypatch
):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    write_gold(home / "gold.jsonl", statements(12))
    assert famulus("import", "gold.jsonl", "--collection", "gold").returncode == 0
    server.reply, server.receipt = cloud_model, HANG
    bench = ("bench", "--classifier", f"llm:{model}")
    with subprocess.Popen([scripts / "famulus-logic", *bench]) as process:
        while not server.batches:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()

    waiting = famulus("refresh")
    assert waiting.returncode == 1 and "batch" in waiting.stderr
    server.end()
    assert famulus("refresh").returncode == 0
    assert (len(server.calls), len(server.batched), server.creations) == (1, 11, 1)
    records = [json.loads(path.read_text()) for path in (home / "runs").glob("2*.json")]
    (finished,) = (record for record in records if record["finished"])
    assert finished["usage"]["billed"]["batch input"] == 1100
