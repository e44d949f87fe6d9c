import base64

import pytest

from famulus_pipeline.llm.models import is_remote, resolve, same_model, with_access
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.llm.questions import SCHEMA, YES, fault, question
from famulus_pipeline_tests.mock_llm import Http, Say, in_turn

TEXT = '{"true": true}'
OLLAMA = {"/api/version": {"version": "0.24.0"}}


@pytest.mark.parametrize(
    ("name", "provider", "served"),
    [
        ("qwen3:8b", "endpoint", "qwen3:8b"),
        ("hf.co/vendor/model:Q4", "endpoint", "hf.co/vendor/model:Q4"),
        ("openai:latest", "endpoint", "openai:latest"),
        ("endpoint/openai/gpt-oss-20b", "endpoint", "openai/gpt-oss-20b"),
        ("ollama/llama3", "endpoint", "llama3"),
        ("OpenAI/gpt-4o", "openai", "gpt-4o"),
        ("openrouter/anthropic/claude:nitro", "openrouter", "anthropic/claude:nitro"),
    ],
)
def test_only_the_first_segment_chooses_a_provider(project, name, provider, served):
    model = resolve(project, name)
    assert (model.provider.name, model.served_name) == (provider, served)


@pytest.mark.parametrize(
    ("host", "remote"),
    [("localhost", False), ("[::1]", False), ("10.0.0.2", True), ("localhost.example.org", True)],
)
def test_a_model_is_remote_unless_this_machine_serves_it(make_project, host, remote):
    assert is_remote(make_project(FAMULUS_LOGIC_LLM_BASE=f"http://{host}:1/v1"), "m") is remote


def test_the_same_weights_are_known_under_any_provider():
    assert same_model("kimi-k3:cloud", "openrouter/moonshotai/Kimi-K3:nitro")
    assert same_model("openai/gpt-4o", "openai/gpt-4o-2024-08-06")
    assert not same_model("qwen3:8b", "qwen3:32b")


@pytest.mark.parametrize("base", ["localhost:11434", "ftp://x", "http://a:hidden@x:port"])
def test_an_unusable_address_is_refused_without_being_repeated(make_project, base):
    with pytest.raises(InputError, match="FAMULUS_LOGIC_LLM_BASE must be a URL") as raised:
        resolve(make_project(FAMULUS_LOGIC_LLM_BASE=base), "m")
    assert "hidden" not in str(raised.value)


def test_a_key_goes_to_its_own_provider_only(server, ask):
    for model in ("m", "openai/m", "anthropic/m", "openrouter/a/m"):
        ask(model=model)
    assert [[v for v in call.headers.values() if "key" in v] for call in server.calls] == [
        [],
        ["Bearer mock-key-for-openai"],
        ["mock-key-for-anthropic"],
        ["Bearer mock-key-for-openrouter"],
    ]


@pytest.mark.parametrize("key", ["", "sk-a\nb", "sk-…"])
def test_a_missing_or_garbled_key_stops_before_anything_is_sent(server, ask, make_project, key):
    project = make_project(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=key)
    assert "OPENAI_API_KEY" in ask(1, "openai/gpt", to=project)[0].reason
    assert not server.calls


def test_python_callers_can_pass_key_and_address(server, ask, make_project):
    project = with_access(make_project(), "openai/gpt", api_key="given", base_url=server.url)
    ask(1, "openai/gpt", to=project)
    assert server.calls[0].headers["authorization"] == "Bearer given"


@pytest.mark.parametrize("in_url", [False, True])
def test_no_secret_reaches_a_file_or_an_answer_though_it_is_echoed(
    server, ask, make_project, in_url
):
    secret = "s3cret-0123456789abcdef"
    base = server.url.replace("//", f"//me:{secret}@") if in_url else server.url
    project = make_project(
        FAMULUS_LOGIC_LLM_BASE=base, FAMULUS_LOGIC_LLM_KEY="" if in_url else secret
    )
    server.reply = in_turn(fault(400, f"bad {secret}"), f"{TEXT} {secret}")
    answers = ask(2, to=project, workers=1)
    sent = f"Basic {base64.b64encode(f'me:{secret}'.encode()).decode()}"
    assert server.calls[0].headers["authorization"] == (sent if in_url else f"Bearer {secret}")
    assert [answer.outcome for answer in answers] == ["error", "ok"]
    assert secret not in repr([answers, resolve(project, "m")])
    assert all(secret.encode() not in path.read_bytes() for path in project.runs.iterdir())


def test_openai_gets_a_strict_schema_and_its_own_name_for_the_limit(server, ask):
    ask(model="openai/gpt")
    ask(model="local")
    hosted, local = (call.body for call in server.calls)
    assert hosted["response_format"]["json_schema"] == {
        "name": "reply",
        "strict": True,
        "schema": SCHEMA,
    }
    assert "max_tokens" not in hosted and hosted["max_completion_tokens"] == 4096
    assert (local["max_tokens"], local["temperature"]) == (4096, 0)


def test_a_refusal_is_no_answer_whatever_comes_with_it(server, ask):
    server.reply = Http(200, {"choices": [{"message": {"content": TEXT, "refusal": "No."}}]})
    assert ask(model="openai/gpt")[0].outcome == "refused"


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize(
    ("content", "thought", "finish", "outcome", "value"),
    [
        ("", TEXT, "stop", "ok", True),  # LM Studio applies the schema to the thinking
        (None, f"It could be {TEXT}", "stop", "empty", None),
        (None, TEXT, "length", "truncated", None),
        ('{"true": false}', TEXT, "stop", "ok", False),
    ],
)
def test_thinking_is_the_answer_only_if_it_is_nothing_else(
    server, ask, field, content, thought, finish, outcome, value
):
    choice = {"message": {"content": content, field: thought}, "finish_reason": finish}
    server.reply = Http(200, {"choices": [choice]})
    assert [(each.outcome, each.value) for each in ask() + ask()] == [(outcome, value)] * 2


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ("response_format", "'response_format' of type 'json_schema' is not supported."),
        ("max_tokens", "Maximum context length is 4096. You requested 4096 output tokens."),
    ],
)
def test_a_rejected_parameter_is_left_out_and_the_record_says_so(server, ask, parameter, complaint):
    server.reply = lambda call: fault(400, complaint) if parameter in call.body else YES
    (sent,) = usage(ask(5, workers=1))["parameters"]
    assert parameter not in sent and "seed" in sent
    assert len(server.calls) == 6


def test_a_parameter_that_the_user_set_is_never_dropped(server, ask, make_project):
    server.reply = fault(400, "temperature is not supported")
    project = make_project("[llm.parameters.m]\ntemperature = 0.5", **server.env)
    assert "llm.parameters" in ask(to=project)[0].reason


def test_a_seed_in_the_settings_keeps_samples_apart(server, ask, make_project):
    project = make_project("[llm.parameters.m]\nseed = 50\nmax_tokens = 70", **server.env)
    ask([question(sample=0), question(sample=1)], to=project, workers=1)
    assert [(c.body["seed"], c.body["max_tokens"]) for c in server.calls] == [(50, 70), (51, 70)]


def test_openrouter_is_pinned_and_its_host_recorded(server, ask, make_project):
    toml = "[llm.parameters.'openrouter/a/b']\nprovider.order = ['host']"
    answered = {"model": "a/b", "provider": "Host", "choices": [{"message": {"content": TEXT}}]}
    no_host = fault(404, "No endpoints found that can handle the requested parameters.")
    server.reply = lambda call: no_host if "seed" in call.body else Http(200, answered)
    (answer,) = ask(1, "openrouter/a/b", to=make_project(toml, **server.env))
    assert answer.model == "a/b via Host"
    assert answer.parameters["provider"] == {
        "require_parameters": True,
        "allow_fallbacks": False,
        "data_collection": "deny",
        "order": ["host"],
    }
    assert answer.parameters["plugins"] == [{"id": "context-compression", "enabled": False}]


def test_anthropic_is_spoken_to_in_its_own_format(server, ask):
    counts = {"input_tokens": 5, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 95}
    content = [{"type": "thinking", "thinking": '{"true": false}'}, {"type": "text", "text": TEXT}]
    server.reply = Http(200, {"content": content, "stop_reason": "end_turn", "usage": counts})
    (answer,), (call,) = ask(model="anthropic/claude"), server.calls
    assert (answer.value, answer.tokens_in) == (True, 1000)
    assert (call.path, call.headers["anthropic-version"]) == ("/v1/messages", "2023-06-01")
    assert set(call.body) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert call.body["system"][0]["cache_control"] and call.schema == SCHEMA


@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        ("refusal", "refused"),
        ("max_tokens", "truncated"),
        ("model_context_window_exceeded", "error"),
    ],
)
def test_anthropic_is_read_only_at_the_end_of_its_turn(server, ask, reason, outcome):
    server.reply = Say(TEXT, reason)
    assert ask(model="anthropic/claude")[0].outcome == outcome


def test_a_server_that_answers_with_another_model_is_stopped(server, ask):
    server.reply = Say(TEXT, model="smol")
    assert ask(model="renamed-by-a-gateway")[0].model == "smol"
    server.pages = {"/v1/models": {"data": [{"id": "smol"}]}}
    (answer,) = ask(model="qwen3")
    assert answer.fault == "unknown_model" and "serves smol instead" in answer.reason


def test_ollama_is_told_never_to_cut(server, ask, make_project):
    server.pages = OLLAMA
    toml = "[llm.parameters.m]\nreasoning_effort = 'none'\nnum_ctx = 8192"
    assert ask(to=make_project(toml, **server.env))[0].value is True
    (call,) = server.calls
    assert (call.path, call.schema) == ("/api/chat", SCHEMA)
    assert [call.body[name] for name in ("truncate", "shift", "think")] == [False] * 3
    assert call.body["options"] == {
        "temperature": 0,
        "seed": 0,
        "num_predict": 4096,
        "num_ctx": 8192,
    }


@pytest.mark.parametrize(
    ("pages", "reply"),
    [
        (OLLAMA, Http(400, {"error": "the input length exceeds the context length"})),
        (OLLAMA, Say('{"tr', "length", tokens_out=3)),
        ({}, fault(400, type="exceed_context_size_error")),
        ({}, Say(TEXT, tokens_in=2048)),
        (
            {
                "/api/version": {"version": "0.11.0"},
                "/api/ps": {"models": [{"name": "m:latest", "context_length": 3000}]},
            },
            Say(TEXT, tokens_in=1502),
        ),
    ],
)
def test_an_over_long_prompt_gets_no_value_until_the_window_is_raised(server, ask, pages, reply):
    server.pages = pages
    server.reply = lambda call: reply if call.user.startswith("1") else YES
    short, long = ask(2)
    assert (short.value, long.value, long.fault) == (True, None, "too_long")
    assert "OLLAMA_CONTEXT_LENGTH" in long.reason
    server.reply = YES
    assert ask(2)[1].value is True


def test_prompts_as_long_as_a_window_by_chance_cost_one_test_in_all(server, ask):
    server.reply = lambda call: Say(TEXT, tokens_in=1023 + len(call.user))
    answers = ask(10, workers=1)
    assert all(answer.value for answer in answers) and len(server.calls) == 11
    assert usage(answers)["tokens_in"] == sum(1023 + len(call.user) for call in server.calls)


def test_ollama_behind_a_proxy_for_v1_is_asked_there_and_its_window_respected(server, ask):
    server.pages = OLLAMA | {"/api/ps": {"models": [{"name": "m", "context_length": 300}]}}
    server.reply = lambda call: Http(404, "") if call.path == "/api/chat" else YES
    short, long = ask([question(), question("Wort " * 500)], workers=1)
    assert (short.value, long.fault) == (True, "too_long")
    assert len(server.calls) == 2
