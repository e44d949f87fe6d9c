"""Prompt caching, tiers and batches: what is sent, what it costs, and what stays out of the key."""

from contextlib import closing

import pytest

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import cost_at, usage
from famulus_pipeline.project.settings import Price
from famulus_pipeline_tests.llm.first_release import first_release_cache, key_of, store
from famulus_pipeline_tests.llm.questions import YES, fault, question
from famulus_pipeline_tests.mock_llm import Say

PRICE = Price(input=1000, output=5000)
CACHING = [
    "openai/gpt-5.6-luna",
    "openai/gpt-6-luna",
    "anthropic/claude-sonnet-5-6",
    "openrouter/anthropic/claude-sonnet-5.6",
    "openrouter/openai/gpt-6-luna",
]


def long(number):
    """A request of 2,000 fixed tokens and 50 of its own."""
    return question(f"{number:0200}", system="Is it so? " * 800, schema=None, parse=str)


def prompt_cache():
    """A provider that caches a prompt up to a mark.

    Unless told otherwise, OpenAI also writes the rest of each request to its cache.
    """
    seen = set()

    def reply(call):
        (block,) = call.body.get("system") or call.body["messages"][0]["content"]
        gpt = "gpt" in call.model
        mark = {"mode": "explicit"} if gpt else {"type": "ephemeral"}
        assert block["prompt_cache_breakpoint" if gpt else "cache_control"] == mark
        fixed, own = len(call.system) // 4, len(call.user) // 4
        cached = fixed * (call.system in seen)
        seen.add(call.system)
        rest = own * (gpt and call.body.get("prompt_cache_options") != mark)
        return Say('{"true": true}', None, fixed + own, 100, None, cached, fixed - cached + rest)

    return reply


@pytest.mark.parametrize("model", CACHING)
def test_fixed_text_is_cached_and_priced_as_the_estimate_said(server, make_project, model):
    server.reply = prompt_cache()
    toml = f"[llm]\nworkers = 1\nprices.'{model}' = {{ input = 1000, output = 5000 }}"
    with Session(make_project(toml, **server.env), paid=[model]) as session:
        estimate = session.estimate(model, map(long, range(11)))
        figures = usage(session.ask(model, map(long, range(11))), PRICE)
    assert (figures["tokens_in"], figures["tokens_cached"]) == (22_550, 20_000)
    assert (estimate.tokens_in, estimate.tokens_cached) == (22_550, 20_000)
    written, read, fresh, output = 2 * 1.25, 20 * 0.1, 0.55, 1.1 * 5
    assert figures["cost"] == estimate.cost == pytest.approx(written + read + fresh + output)
    own_prices = Price(input=1000, output=5000, cached_input=50, cache_write=2000)
    assert cost_at(figures, own_prices) == pytest.approx(4 + 1 + fresh + output)


@pytest.mark.parametrize("model", ["openai/gpt-5.5", "openrouter/google/gemini", "gpt-6-luna"])
def test_other_models_get_no_breakpoint(server, ask, model):
    ask(1, model)
    assert "cache" not in str(server.calls[0].body)


def test_a_gateway_that_rejects_breakpoints_is_asked_without(server, ask):
    complaint = fault(400, "Unknown parameter: 'prompt_cache_options'.")
    server.reply = lambda call: complaint if "prompt_cache" in str(call.body) else YES
    assert all(answer.value for answer in ask(3, "openai/gpt-6-luna", workers=1))
    assert len(server.calls) == 4


def test_an_estimate_keeps_models_apart_and_prices_batches(server, make_project):
    toml = "[llm]\nbatch = ['openai/b']\n" + "".join(
        f"prices.'openai/{name}' = {{ input = 1000, output = 5000 }}\n" for name in "ab"
    )
    with Session(make_project(toml, **server.env)) as session:
        a, b, local = (session.estimate(m, [question(0)]) for m in ("openai/a", "openai/b", "m"))
        nothing = session.estimate("m", [])
    assert b.cost == a.cost / 2 and (Estimate() + a + b + nothing).cost == pytest.approx(
        1.5 * a.cost
    )
    total = a + local + a
    assert total.cost is None and total.by_model == {"openai/a": a + a, "m": local}
    assert str(a + a) == "2 requests, about 58 tokens in and 200 out, cost about 1.06"


@pytest.mark.parametrize(
    ("model", "parameter", "share"),
    [
        ("openai/m", "service_tier = 'flex'", 0.5),
        ("openai/m", "service_tier = 'priority'", 2),
        ("openai/m", "prompt_cache_key = 'ours'", 1),
        ("m", "keep_alive = '1h'", 1),
        ("openrouter/a/m", "provider.data_collection = 'allow'", 1),
    ],
)
def test_price_and_transport_stay_out_of_the_key(
    server, ask, make_project, model, parameter, share
):
    ask(1, model)
    tuned = make_project(f"[llm.parameters.'{model}']\n{parameter}", **server.env)
    before, after = ask(2, model, to=tuned)
    assert before.cached and parameter.split("'")[1] in str(server.calls[-1].body)
    assert usage([after], PRICE)["cost"] == pytest.approx(usage([before], PRICE)["cost"] * share)


def test_answers_that_the_first_release_cached_under_a_tier_hold_under_any(
    server, ask, make_project
):
    def under(tier):
        line = f"service_tier = '{tier}'" if tier else ""
        return make_project(f"[llm.parameters.m]\ntop_p = 0.5\n{line}", **server.env)

    with closing(first_release_cache(under(None))) as database:
        for number in (0, 1):
            sent = {"seed": 0, "top_p": 0.5, "service_tier": "flex"}
            store(database, key_of(under("flex"), number), sent=sent)
        store(database, key_of(under(None), 1), text='{"true": false}')
    for tier, second in (("flex", True), (None, False), ("priority", False)):
        assert [answer.value for answer in ask(3, to=under(tier))] == [True, second, True]
    assert len(server.calls) == 1
