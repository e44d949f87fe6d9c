"""Servers that refuse a part of a request, or say in their own way why there is no reply."""

import pytest

from famulus_pipeline.llm.prompts import object_schema
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import Http, Say, in_turn

NO_HOST = fault(404, "No endpoints found that can handle the requested parameters.")


@pytest.mark.parametrize(
    "lacking", [{"seed"}, {"temperature"}, {"response_format"}, {"seed", "temperature"}]
)
def test_openrouter_loses_only_the_parameters_that_no_host_takes(server, ask, lacking):
    server.latency = 0.01
    server.reply = lambda call: NO_HOST if lacking & set(call.body) else YES
    for answer in ask(20, "openrouter/a/b"):
        assert answer.value is True
        assert {"seed", "temperature", "response_format"} - set(answer.parameters) == lacking


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (NO_HOST, "set under llm.parameters"),
        (fault(404, "No endpoints found matching your data policy."), "data_collection"),
    ],
)
def test_a_model_without_a_host_stops_with_the_remedy(server, ask, refusal, remedy):
    server.reply = refusal
    assert all(remedy in answer.reason for answer in ask(30, "openrouter/a/b", workers=1))
    assert len(server.calls) <= 16


@pytest.mark.parametrize(
    "complaint",
    [
        "The compiled grammar is too large, which would cause performance issues.",
        "Schema is too complex for compilation.",
    ],
)
def test_only_schemas_as_large_as_a_refused_one_are_left_out(server, ask, make_project, complaint):
    large = object_schema(true={"type": "boolean", "description": "long " * 50})
    server.reply = lambda call: fault(400, complaint) if call.schema == large else YES
    toml = "[llm.parameters.'anthropic/claude']\noutput_config.effort = 'low'"
    requests = [question(0, schema=large), question(1), question(2, schema=large)]
    answers = ask(requests, "anthropic/claude", to=make_project(toml, **server.env), workers=1)
    assert all(answer.value for answer in answers)
    assert [bool(call.schema) for call in server.calls] == [True, False, True, False]
    assert answers[0].parameters["output_config"] == {"effort": "low"}


@pytest.mark.parametrize(
    ("toml", "limit"), [("", 4096), ("[llm.parameters.m]\nmax_tokens = 70", 70)]
)
def test_the_token_limit_is_renamed_for_a_server_that_wants_that(
    server, ask, make_project, toml, limit
):
    complaint = (
        "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    )
    server.reply = lambda call: fault(400, complaint) if "max_tokens" in call.body else YES
    answers = ask(3, to=make_project(toml, **server.env), workers=1)
    assert {answer.parameters["max_completion_tokens"] for answer in answers} == {limit}
    assert len(server.calls) == 4


def test_ollama_gets_think_and_keep_alive_beside_its_options(server, ask, make_project):
    server.pages = {"/api/version": {"version": "0.24.0"}}
    toml = "[llm.parameters.m]\nthink = false\nkeep_alive = '1h'\ntop_k = 5"
    ask(to=make_project(toml, **server.env))
    body = server.calls[0].body
    assert (body["think"], body["keep_alive"]) == (False, "1h")
    assert set(body["options"]) == {"temperature", "seed", "num_predict", "top_k"}


def gemini(status, message, **more):
    return Http(status, [{"error": {"code": status, "message": message, **more}}])


def test_geminis_errors_are_read_out_of_their_array(server, ask):
    server.reply = gemini(400, "API key not valid. Please pass a valid API key.")
    assert {answer.fault for answer in ask(20, workers=1)} == {"key"} and len(server.calls) == 1
    server.reply = gemini(400, "Penalty is not enabled.")
    assert "(Penalty is not enabled)" in ask()[0].reason
    server.reply = gemini(429, "Quota exceeded.", details=[{"retryDelay": "600s"}])
    assert "in 10 minutes" in ask()[0].reason


@pytest.mark.parametrize("reason", ["content_filter", "content_filter: PROHIBITED_CONTENT"])
def test_a_filtered_reply_without_a_message_is_a_refusal(server, ask, reason):
    server.reply = Http(200, {"choices": [{"index": 0, "finish_reason": reason}]})
    assert ask()[0].outcome == ask()[0].outcome == "refused" and len(server.calls) == 1


@pytest.mark.parametrize("model", ["anthropic/claude", "m"])
def test_a_reply_that_missed_its_schema_is_asked_again_under_the_same_limit(server, ask, model):
    missed = Say('{"true": false}', "schema_enforcement_failed")
    server.reply = in_turn(missed, YES, missed)
    assert [(each.outcome, each.value) for each in ask(2, model, workers=1)] == [
        ("ok", True),
        ("invalid", None),
    ]
    assert {call.body["max_tokens"] for call in server.calls} == {4096}
