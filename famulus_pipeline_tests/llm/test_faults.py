from email.utils import formatdate

import pytest

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import HANG, HANG_UP, Http, MockLlm, Say, in_turn


@pytest.mark.parametrize(
    "passing",
    [
        *(fault(status) for status in (408, 409, 429, 500, 502, 503, 529)),
        fault(200, code=429),
        fault(429, "Rate limit reached: too many tokens per minute"),
        Http(200, {"choices": [{"error": {"code": 502}}]}, {"retry-after": "0"}),
        Http(400, headers={"x-should-retry": "true", "retry-after": formatdate(0, usegmt=True)}),
        Http(200, "<html>Gateway</html>"),
        Say('{"true": false}', "error"),
        HANG_UP,
    ],
)
def test_a_passing_fault_is_retried(server, ask, passing):
    server.reply = in_turn(passing, YES)
    (answer,) = ask()
    assert (answer.value, answer.retries) == (True, 1)


def test_the_pause_that_a_server_asks_for_is_kept(server, ask):
    server.reply = in_turn(Http(429, headers={"retry-after": "0.5"}), YES)
    ask()
    assert server.calls[1].time - server.calls[0].time >= 0.5


def test_rate_limits_lower_the_concurrency_until_all_is_answered(server, ask):
    server.latency = 0.01
    server.reply = lambda call: fault(429) if server.in_flight > 3 else YES
    answers = ask(120, workers=32)
    assert all(answer.value for answer in answers)
    assert 0 < usage(answers)["retries"] < 120


@pytest.mark.parametrize(
    ("reply", "kind", "remedy"),
    [
        (fault(401), "key", "FAMULUS_LOGIC_LLM_KEY"),
        (fault(403), "key", "FAMULUS_LOGIC_LLM_KEY"),
        (fault(404, type="not_found_error"), "unknown_model", "ollama pull m"),
        (fault(400, "x is not a valid model ID"), "unknown_model", "Check the name"),
        (fault(429, type="insufficient_quota"), "quota", "credit"),
        (fault(429, code="credit_balance_exhausted"), "quota", "credit"),
        (fault(429, code="organization_spend_limit_exceeded"), "quota", "credit"),
        (fault(429, code="project_spend_limit_exceeded"), "quota", "credit"),
        (fault(429, code="organization_usage_limit_exceeded"), "quota", "credit"),
        (Http(429, {"error": "you have reached your weekly usage limit"}), "quota", "wait"),
        (fault(429, details={"error_code": "enforced_spend_limit_reached"}), "quota", "credit"),
        (fault(400, "Your credit balance is too low"), "quota", "credit"),
        (fault(400, "You have reached your specified API usage limits"), "quota", "credit"),
        (fault(200, code=402), "quota", "credit"),
        (Http(429, headers={"retry-after": "3600"}), "rate_limit", "60 minutes"),
        (Http(307, headers={"location": "/elsewhere"}), "address", "FAMULUS_LOGIC_LLM_BASE"),
    ],
)
def test_a_lasting_fault_stops_the_model_with_the_remedy(server, project, reply, kind, remedy):
    server.reply = reply
    with Session(project, workers=4) as session:
        answers = session.ask("m", map(question, range(200)))
        answers += session.ask("m", [question("later")])
        (problem,) = session.problems()
    assert usage(answers)["errors"] == {kind: 201}
    assert len(server.calls) <= 4
    assert "201 requests" in problem and remedy in problem


def test_a_dead_server_stops_the_model_and_uses_no_budget(ask, make_project):
    with MockLlm() as gone:
        project = make_project("[llm]\ndaily-budget = 50", **gone.env)
    answers = ask(500, "kimi:cloud", to=project, paid=[])
    assert usage(answers)["errors"] == {"unreachable": 500}
    assert "ollama serve" in answers[0].reason
    with AnswerCache(project) as cache:
        assert cache.spent_today() == 0


def test_a_server_that_accepts_and_stays_silent_is_dead(server, ask, make_project):
    server.pages = {"/api/version": HANG}
    (answer,) = ask(to=make_project("[llm]\ntimeout = 0.1", **server.env))
    assert answer.fault == "unreachable"


def test_a_reply_that_never_comes_times_out(server, ask, make_project):
    server.reply = HANG
    (answer,) = ask(1, "m:cloud", to=make_project("[llm]\ntimeout = 0.1", **server.env))
    assert answer.fault == "timeout" and "llm.timeout" in answer.reason


@pytest.mark.parametrize("status", [400, 429, 500])
def test_a_server_that_fails_every_request_is_given_up(server, ask, status):
    server.reply = fault(status)
    assert all(answer.outcome == "error" for answer in ask(1000, workers=2))
    assert len(server.calls) < 40


def test_only_failed_requests_are_asked_again_and_only_by_the_next_call(server, project, ask):
    server.reply = lambda call: fault(500) if call.user == "3" else YES
    with Session(project) as session:
        session.prefetch("m", map(question, range(10)))
        sent = len(server.calls)
        answers = session.ask("m", map(question, range(10)))
    assert usage(answers)["errors"] == {"server": 1}
    assert len(server.calls) == sent
    server.reply = YES
    assert all(answer.value for answer in ask(10))
    assert [call.user for call in server.calls[sent:]] == ["3"]


def test_requests_that_always_fail_do_not_block_those_behind_them(server, ask):
    server.reply = lambda call: fault(400) if int(call.user) < 10 else YES
    assert sum(answer.outcome == "ok" for answer in ask(30, workers=1)) == 20


def test_a_server_can_forbid_the_retry(server, ask):
    server.reply = Http(500, headers={"x-should-retry": "false"})
    assert ask()[0].fault == "server"
    assert len(server.calls) == 1


def test_a_servers_message_cannot_drive_the_terminal(server, ask):
    server.reply = fault(400, "\x1b[2Jbad\nrequest" + "!" * 5000)
    reason = ask()[0].reason
    assert reason.isprintable() and "bad request" in reason and len(reason) < 400
