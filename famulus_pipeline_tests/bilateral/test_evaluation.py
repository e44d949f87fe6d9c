import itertools
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from famulus_pipeline.bilateral import (
    Assertion,
    FunctionEvaluator,
    GeneralizedTruthValue,
    InputError,
    MockLLMEvaluator,
    OpenAIEvaluator,
    UnfinishedError,
    ZetaCache,
    clear_cache,
    create_llm_evaluator,
    evaluate_batch,
    get_cache_size,
    zeta,
    zeta_c,
)
from famulus_pipeline_tests.bilateral_judges import believing, serving, verdict, verifying
from famulus_pipeline_tests.mock_llm import Http, MockLlm, Say

KEPLER = Assertion("Kepler died in 1630")
TRUE, FALSE = GeneralizedTruthValue("t", "f"), GeneralizedTruthValue("f", "t")


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    with serving(monkeypatch) as server:
        yield server


def python(code):
    script = f"from famulus_pipeline.bilateral import *\n{code}"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_assertions_print_as_predicates_and_compare_by_content():
    assert str(Assertion("loves", "alice", "bob")) == "loves(alice, bob)"
    assert str(Assertion("distance", start="NYC", end="LA")) == "distance(end=LA, start=NYC)"
    assert len({Assertion("d", a=[1], b=2), Assertion("d", b=2, a=[1])}) == 1
    assert Assertion("prime", 7) != Assertion("prime", "7")
    with pytest.raises(InputError, match="needs a statement"):
        Assertion(" ")


@pytest.mark.parametrize(
    ("provider", "options", "model", "key"),
    [
        ("openai", {}, "gpt-6.1-sol", "mock-key-for-openai"),
        ("openai", {"model": "ft:gpt-4o:lab", "api_key": "own"}, "ft:gpt-4o:lab", "own"),
        ("anthropic", {}, "claude-sonnet-5-6", "mock-key-for-anthropic"),
        ("openrouter", {"model": "openai/gpt-4o"}, "openai/gpt-4o", "mock-key-for-openrouter"),
        ("openrouter", {"model": "openrouter/auto"}, "openrouter/auto", "mock-key-for-openrouter"),
        ("ollama", {"model": "llama3"}, "llama3", ""),
    ],
)
def test_each_provider_is_asked_for_both_sides_with_its_own_key(
    server, provider, options, model, key
):
    assert zeta_c(KEPLER, create_llm_evaluator(provider, **options).evaluate_bilateral) == TRUE
    assert sorted(map(verifying, server.calls)) == [False, True]
    for call in server.calls:
        sent = call.headers.get("x-api-key") or call.headers.get("authorization", "")
        assert (call.model, sent.removeprefix("Bearer ")) == (model, key)


def test_values_outlast_the_process_but_for_those_of_a_plain_function(server):
    zeta_c(KEPLER, OpenAIEvaluator())
    zeta_c(KEPLER, FunctionEvaluator(lambda _: TRUE, cache_id="almanac"))
    zeta_c(KEPLER, lambda _: TRUE)
    assert get_cache_size() == 3
    printed = python(f"""
import sys
other = lambda _: GeneralizedTruthValue("e", "e")
print(get_cache_size())
for evaluator in OpenAIEvaluator(), FunctionEvaluator(other, cache_id="almanac"), other:
    print(zeta_c("{KEPLER}", evaluator))
print(*{{"dagster", "sklearn", "polars", "httpx"}} & set(sys.modules))""")
    assert printed == ["2", "<t,f>", "<t,f>", "<e,e>"]
    assert len(server.calls) == 2


def test_a_second_model_or_server_never_gets_the_first_ones_answer():
    assert zeta_c(KEPLER, OpenAIEvaluator(model="gpt-4")) == TRUE
    with MockLlm(believing(lambda _: False)) as doubter:
        assert zeta_c(KEPLER, OpenAIEvaluator(model="gpt-4", base_url=doubter.url)) == FALSE
        doubter.reply = believing(lambda _: True)
        assert zeta_c(KEPLER, OpenAIEvaluator(model="gpt-4o", base_url=doubter.url)) == TRUE


def test_functions_mocks_and_subclasses_never_share_answers():
    @dataclass
    class Unhashable:
        value: GeneralizedTruthValue

        def __call__(self, assertion):
            return self.value

    class Contrarian(OpenAIEvaluator):
        def evaluate_bilateral(self, assertion):
            value = super().evaluate_bilateral(assertion)
            return GeneralizedTruthValue(value.v, value.u)

    for value in TRUE, FALSE:
        assert zeta_c(KEPLER, lambda _, value=value: value) == value
        assert zeta_c(KEPLER, Unhashable(value)) == value
        assert zeta_c(KEPLER, MockLLMEvaluator({KEPLER: value})) == value
    assert (zeta_c(KEPLER, OpenAIEvaluator()), zeta_c(KEPLER, Contrarian())) == (TRUE, FALSE)


def test_denials_in_free_text_are_read_as_denials(server):
    server.reply = lambda call: "UNVERIFIED" if verifying(call) else "CANNOT BE REFUTED"
    assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<f,f>"


def test_a_failed_request_is_an_error_and_only_it_is_asked_again(server):
    working = server.reply
    server.reply = lambda call: working(call) if verifying(call) else Http(400)
    with pytest.raises(UnfinishedError, match="scripted fault"):
        zeta_c(KEPLER, OpenAIEvaluator())
    assert get_cache_size() == 0
    server.reply, server.calls = working, []
    assert zeta_c(KEPLER, OpenAIEvaluator()) == TRUE
    assert list(map(verifying, server.calls)) == [False]


def test_a_reply_without_a_verdict_is_undefined_and_not_paid_for_again(server):
    server.reply = lambda call: "Who can say?" if verifying(call) else "REFUTED"
    assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<e,t>"
    server.calls = []
    assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<e,t>"
    assert not server.calls


def test_five_samples_are_five_draws_at_once_above_temperature_zero(server):
    server.latency = 0.3
    zeta_c(KEPLER, create_llm_evaluator("ollama", model="m").evaluate_bilateral, samples=5)
    assert len({(verifying(call), call.body["seed"]) for call in server.calls}) == server.peak == 10
    assert all(call.body["temperature"] > 0 for call in server.calls)


def test_a_limit_on_workers_in_the_settings_holds(server, make_project):
    make_project("[llm]\nworkers = 2")
    server.latency = 0.02
    zeta_c(KEPLER, OpenAIEvaluator(), samples=4)
    assert server.peak <= 2


def test_more_samples_pay_only_for_the_new_ones(server):
    zeta_c(KEPLER, OpenAIEvaluator(), samples=3)
    zeta_c(KEPLER, OpenAIEvaluator(), samples=5)
    assert len(server.calls) == 10


def test_the_tiebreak_decides_a_split_vote_at_no_new_cost(server):
    server.reply = lambda call: verdict(call, call.body["seed"] % 2 == 0)
    method = OpenAIEvaluator().evaluate_bilateral

    def vote(strategy, seed=0):
        return str(zeta_c(KEPLER, method, samples=4, tiebreak_strategy=strategy, seed=seed))

    assert (vote("optimistic"), vote("pessimistic")) == ("<t,t>", "<f,f>")
    drawn = [vote("random", seed) for seed in range(8)]
    assert len(set(drawn)) > 1
    assert drawn == [vote("random", seed) for seed in range(8)]
    assert len(server.calls) == 8


def test_a_function_is_sampled_too():
    values = itertools.cycle([FALSE, TRUE, TRUE])
    assert zeta_c(KEPLER, lambda _: next(values), samples=3) == TRUE


def test_a_reasoning_model_has_room_to_think(server):
    def think(call):
        room = call.body.get("max_completion_tokens") or call.body["max_tokens"]
        if room < 6000:
            return Say("<think>Let me see", finish="length")
        return f"<think>{verdict(call, False)}?</think>{verdict(call, True)}"

    server.reply = think
    assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<t,t>"


def test_without_an_evaluator_the_configured_model_answers_and_never_the_mock(server, make_project):
    with pytest.raises(InputError, match="default-model"):
        zeta_c(KEPLER)
    make_project('[llm]\ndefault-model = "claude"')
    assert zeta_c(KEPLER) == zeta_c(KEPLER) == TRUE
    assert (len(server.calls), get_cache_size()) == (2, 1)


def test_zeta_neither_reads_nor_writes_the_cache(server):
    assert zeta(KEPLER, OpenAIEvaluator()) == TRUE
    assert get_cache_size() == 0
    zeta_c(KEPLER, OpenAIEvaluator())
    zeta(KEPLER, OpenAIEvaluator())
    assert len(server.calls) == 6


def test_a_cleared_cache_asks_again_and_an_own_cache_stands_apart(server):
    own = ZetaCache()
    zeta_c(KEPLER, OpenAIEvaluator(), own)
    assert (len(own), get_cache_size()) == (1, 0)
    clear_cache()
    zeta_c(KEPLER, OpenAIEvaluator(), own)
    assert len(server.calls) == 2
    zeta_c(KEPLER, OpenAIEvaluator())
    assert len(server.calls) == 4


def test_a_batch_keeps_its_order_asks_twins_once_and_survives_a_failure(server):
    working = server.reply
    server.reply = lambda call: Http(400) if call.data == "broken" else working(call)
    results = evaluate_batch([KEPLER, "broken", "Mars is flat", str(KEPLER)], OpenAIEvaluator())
    assert [result.value for result in results] == [TRUE, None, FALSE, TRUE]
    assert "scripted fault" in results[1].error
    assert (len(server.calls), get_cache_size()) == (6, 2)


def test_values_from_before_a_functions_crash_are_kept():
    with pytest.raises(TypeError, match="GeneralizedTruthValue, not None"):
        evaluate_batch([KEPLER, "unknown"], {KEPLER: TRUE}.get)
    assert get_cache_size() == 1


@pytest.mark.parametrize("options", [{"samples": 0}, {"tiebreak_strategy": "hopeful"}])
def test_wrong_options_are_refused_before_any_request(server, options):
    with pytest.raises(InputError):
        zeta_c(KEPLER, OpenAIEvaluator(), **options)
    assert not server.calls


def test_the_python_examples_in_the_manual_run(server):
    manual = (Path(__file__).parents[2] / "docs/bilateral.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert server.calls
