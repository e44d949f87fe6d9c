import sqlite3
from contextlib import closing

import pytest

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.settings import Price
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import MockLlm, Say, in_turn


def test_answers_come_in_order_and_identical_requests_are_sent_once(server, ask):
    server.reply = lambda call: {"true": int(call.user) % 2 == 0}
    answers = ask([question(number % 5) for number in range(20)])
    assert [answer.value for answer in answers] == [n % 5 % 2 == 0 for n in range(20)]
    assert len(server.calls) == usage(answers)["requests"] == 5


def test_a_cached_answer_keeps_its_first_latency_and_tokens(server, ask):
    (first,), (again,) = ask(), ask()
    assert len(server.calls) == 1
    assert (first.cached, again.cached) == (False, True)
    assert (again.latency, again.tokens_in, again.model) == (first.latency, 100, "m")
    assert first.seconds > 0 == again.seconds


@pytest.mark.parametrize(
    "change",
    [{"system": "Other."}, {"temperature": 1}, {"max_tokens": 9}, {"sample": 1}, {"schema": None}],
)
def test_whatever_could_change_an_answer_is_asked_anew(ask, change):
    ask()
    assert not ask([question(**change)])[0].cached


def test_another_model_server_or_setting_is_asked_anew(server, ask, make_project):
    ask()
    assert not ask(model="other")[0].cached
    tuned = make_project("[llm.parameters.m]\nreasoning_effort = 'none'", **server.env)
    assert not ask(to=tuned)[0].cached
    with MockLlm() as second:
        assert not ask(to=make_project(**second.env))[0].cached


def test_another_spelling_of_model_or_address_is_not_paid_again(server, ask, make_project):
    ask()
    base = server.url.replace("127.0.0.1", "localhost") + "/"
    respelt = make_project(FAMULUS_LOGIC_LLM_BASE=base, FAMULUS_LOGIC_LLM_KEY="new")
    assert ask(model="ollama/m:latest", to=respelt)[0].cached


def test_each_of_two_identical_requests_is_read_by_its_own_parser(server, ask):
    answers = ask([question(), question(parse=len)])
    assert [repr(answer.value) for answer in answers] == ["True", "1"]
    assert len(server.calls) == 1


def test_prefetched_answers_are_fresh_once(server, project):
    requests = [question(number) for number in range(4)]
    with Session(project) as session:
        session.prefetch("m", requests)
        assert [a.cached for a in session.ask("m", requests[:2])] == [False, False]
        assert [a.cached for a in session.ask("m", requests)] == [True, True, False, False]
    assert len(server.calls) == 4


def test_an_unusable_reply_is_asked_again_with_the_reason(server, ask):
    server.reply = in_turn({"true": "maybe"}, YES)
    (answer,) = ask()
    assert (answer.value, answer.retries, answer.tokens_in) == (True, 1, 200)
    assert '"true" must be of type boolean' in server.calls[1].user


@pytest.mark.parametrize(
    ("reply", "outcome", "calls"),
    [
        ("I would rather chat.", "invalid", 3),
        (Say(None), "empty", 3),
        ('<think>It could be {"true": true}', "empty", 3),
        (Say('{"true": true}', "length"), "truncated", 3),
        (Say('{"true": true}', "content_filter"), "refused", 1),
        (fault(403, "Input was flagged by moderation"), "refused", 1),
    ],
)
def test_replies_that_stay_unusable_give_no_value_and_are_cached(
    server, ask, reply, outcome, calls
):
    server.reply = reply
    (first,), (again,) = ask(), ask()
    assert (first.outcome, first.value) == (again.outcome, again.value) == (outcome, None)
    assert len(server.calls) == calls
    assert usage([first])["errors"] == {outcome: 1}


def test_a_reply_that_broke_off_gets_a_higher_limit(server, ask):
    server.reply = lambda call: YES if call.body["max_tokens"] > 300 else Say("{", "length")
    assert ask([question(max_tokens=100)])[0].value is True
    assert [call.body["max_tokens"] for call in server.calls] == [100, 200, 400]


def test_an_unusable_reply_is_not_paid_again_after_its_follow_up_failed(server, ask):
    server.reply = in_turn("no JSON", fault(401), YES)
    assert ask()[0].outcome == "error"
    assert ask()[0].tokens_in == 200
    assert server.calls[2].body == server.calls[1].body


def test_a_request_without_a_purpose_is_neither_read_nor_kept(server, ask, project):
    answers = ask([question(purpose=None)] * 2) + ask([question(purpose=None)])
    assert len(server.calls) == 3
    with AnswerCache(project) as cache:
        assert cache.export(answer.key for answer in answers) == []


def test_a_purpose_is_counted_and_cleared_alone(ask, project):
    ask([question(1), question(2, purpose="bilateral")])
    with AnswerCache(project) as cache:
        cache.put_results("bilateral", {"sky": "tf", "7": "1"})
        assert cache.get_results("bilateral", ["sky", "7", "sea"]) == {"sky": "tf", "7": "1"}
        assert cache.count("bilateral") == cache.clear("bilateral") == 3
        assert (cache.count("bilateral"), cache.count("benchmark")) == (0, 1)


def test_the_answers_behind_a_result_can_be_exported_by_key(ask, project):
    answers = ask(3)
    with AnswerCache(project) as cache:
        (exported,) = cache.export([answers[1].key, "unknown"])
    assert (exported["question"], exported["text"]) == ("1", '{"true":true}')
    assert exported["parameters"]["temperature"] == 0


def test_an_estimate_counts_what_is_not_cached_and_touches_nothing(server, ask, project):
    requests = [question(f"{number:029}") for number in (1, 1, 2, 3)]
    with Session(project) as session:
        assert session.estimate("m", requests) == Estimate(3, 30, 300)
        assert not project.state.exists() and not project.runs.exists() and not server.calls
        ask(requests[:1])
        assert session.estimate("m", requests) + Estimate(1, 1, 1) == Estimate(3, 21, 21)


def test_usage_prices_all_answers_and_the_fresh_ones_apart(ask):
    ask(1)
    figures = usage(ask(4), Price(input=1000, output=10_000))
    assert (figures["requests"], figures["cached"], figures["tokens_in"]) == (4, 1, 400)
    assert (figures["cost"], figures["fresh_cost"]) == pytest.approx((0.8, 0.6))
    assert figures["latency_p50"] <= figures["latency_p95"]


def test_cost_is_null_where_the_server_counts_no_tokens(server, ask):
    server.reply = Say('{"true": true}', tokens_in=None, tokens_out=None)
    assert usage(ask(model="anthropic/claude"), Price(input=1, output=1))["cost"] is None


def test_progress_ends_with_all_requests_tokens_and_retries(server, ask):
    server.reply, seen = in_turn(fault(500), YES), []
    ask(12, workers=1, progress=lambda *state: seen.append(state))
    assert seen[-1] == ("m", 12, 12, "1,320 tokens, 1 retries")


def test_a_damaged_cache_is_reported_before_anything_is_paid(server, ask, project):
    project.runs.mkdir()
    (project.runs / "answers.sqlite").write_text("no database " * 20)
    with pytest.raises(FamulusError, match="answer cache"):
        ask()
    assert not server.calls


def test_a_cache_of_a_later_format_is_refused(ask, project):
    ask()
    with closing(sqlite3.connect(project.runs / "answers.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(FamulusError, match="format 99"):
        ask()


@pytest.mark.parametrize("option", [{"workers": 0}, {"workers": 5000}, {"max_requests": -1}])
def test_senseless_limits_are_a_wrong_call(project, option):
    with pytest.raises(InputError):
        Session(project, **option)
