"""What programs for the package bilateral-truth do, with only the import line changed."""

import re
from pathlib import Path

import pytest

from famulus_pipeline.bilateral import (
    AnthropicEvaluator,
    Assertion,
    GeneralizedTruthValue,
    LLMEvaluator,
    MockLLMEvaluator,
    ModelRouter,
    OpenAIEvaluator,
    OpenRouterEvaluator,
    SituationVariationGenerator,
    ZetaCache,
    create_llm_evaluator,
    zeta,
    zeta_c,
)
from famulus_pipeline.bilateral.model_names import ALIASES
from famulus_pipeline.bilateral.verdicts import Side
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.bilateral_judges import serving, verdict
from famulus_pipeline_tests.mock_llm import in_turn

KEPLER = Assertion("Kepler died in 1630")
TRUE, FALSE = GeneralizedTruthValue("t", "f"), GeneralizedTruthValue("f", "t")
HOSTED = [OpenAIEvaluator, AnthropicEvaluator, OpenRouterEvaluator]


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.mark.parametrize("kind", HOSTED)
def test_the_key_comes_first_and_travels_only_as_a_key(server, kind):
    assert zeta(KEPLER, kind("sk-own")) == zeta(KEPLER, evaluator := kind("sk-own", "a-model"))
    assert evaluator.model == server.calls[-1].model == "a-model"
    for call in server.calls:
        assert "sk-own" in str(call.headers) and "sk-own" not in str(call.body)


@pytest.mark.parametrize("kind", HOSTED)
def test_a_missing_key_is_a_value_error(monkeypatch, kind):
    monkeypatch.delenv(variable := f"{kind.provider.upper()}_API_KEY")
    with pytest.raises(ValueError, match=variable):
        kind()


@pytest.mark.parametrize(
    "call",
    [
        lambda: OpenAIEvaluator("gpt-4o"),
        lambda: OpenRouterEvaluator("vendor/model"),
        lambda: OpenAIEvaluator(model="sk-secret"),
        lambda: LLMEvaluator("sk-secret"),
        lambda: ModelRouter.create_evaluator("sk-secret"),
        lambda: ModelRouter.get_provider("unheard-of"),
        lambda: create_llm_evaluator("nobody"),
        lambda: Assertion(""),
        lambda: GeneralizedTruthValue("t", "x"),
        lambda: ZetaCache().update(KEPLER, True),
        lambda: zeta(KEPLER, "no evaluator"),
        lambda: OpenAIEvaluator().evaluate_with_majority_voting(KEPLER, 0),
        lambda: OpenAIEvaluator().evaluate_bilateral(KEPLER, 4, "pessimistic"),
        lambda: zeta_c(KEPLER, OpenAIEvaluator(), None, 4, "random", 7),
        lambda: SituationVariationGenerator().generate("It is 1610.", 0),
    ],
)
def test_a_wrong_argument_is_a_value_error_that_sends_nothing(server, call):
    with pytest.raises(ValueError) as raised:
        call()
    assert not server.calls and "secret" not in str(raised.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda e, *briefing: e.evaluate_bilateral(KEPLER, 3, *briefing),
        lambda e, *briefing: e.evaluate_with_majority_voting(KEPLER, 3, "optimistic", *briefing),
        lambda e, *briefing: zeta(KEPLER, e, 3, "optimistic", *briefing),
        lambda e, *briefing: zeta_c(KEPLER, e.evaluate_bilateral, None, 3, "random", *briefing),
    ],
)
def test_samples_system_prompt_and_context_come_in_this_order(server, call):
    assert call(OpenAIEvaluator(), "You are a historian.", 'A "letter"\nof 1630.') == TRUE
    assert len(server.calls) == 6
    for sent in server.calls:
        assert sent.system.startswith("You are a historian.") and "Verdict:" in sent.system
        assert sent.user.splitlines()[1] == r'Context: "A \"letter\"\nof 1630."'


@pytest.mark.parametrize("own", [False, True])
def test_each_system_prompt_and_context_has_a_value_of_its_own(server, own):
    server.reply = lambda call: verdict(call, "yes" in call.user or call.system.startswith("yes"))
    cache = ZetaCache() if own else None
    briefings = [
        {},
        {"context": "yes"},
        {"context": "no"},
        {"system_prompt": "yes"},
        {"context": ""},
    ]
    values = [str(zeta_c(KEPLER, OpenAIEvaluator(), cache, **each)) for each in briefings * 2]
    assert values == ["<f,f>", "<t,t>", "<f,f>", "<t,t>", "<f,f>"] * 2
    assert len(server.calls) == 8


def test_a_function_gets_the_options_that_it_takes():
    class Almanac(LLMEvaluator):
        def __init__(self):
            self.seen = []

        def evaluate_bilateral(self, assertion, samples, system_prompt=None, context=None):
            self.seen.append((assertion.predicate, samples, context))
            return TRUE

    almanac = Almanac()
    assert zeta_c(Assertion("died", "Kepler"), almanac, samples=3, context="1630") == TRUE
    assert almanac.seen == [("died", 3, "1630")]
    with pytest.warns(UserWarning, match="takes no context"):
        zeta(KEPLER, lambda _: TRUE, context="1630")


def test_an_own_cache_can_be_read_and_filled(server):
    cache, mars = ZetaCache(), Assertion(predicate="Mars is red")
    assert (KEPLER in cache, cache.get(KEPLER)) == (False, None)
    assert cache.update(mars, TRUE) is cache
    assert zeta_c(mars, OpenAIEvaluator(), cache) == TRUE and not server.calls
    assert zeta_c(mars, OpenAIEvaluator(), cache, context="1610") == FALSE
    zeta_c(KEPLER, OpenAIEvaluator(), cache)
    assert KEPLER in cache and (KEPLER, None, None) in cache and len(cache) == 3
    assert cache.get((mars, None, "1610")).components == ("f", "t")
    cache.clear()
    assert KEPLER not in cache and len(cache) == 0


@pytest.mark.parametrize(
    ("name", "provider", "model"),
    [
        ("gpt-6-luna", "openai", "gpt-6-luna"),
        ("claude", "anthropic", "claude-sonnet-5-6"),
        ("meta-llama/llama-4-scout", "openrouter", "meta-llama/llama-4-scout"),
        ("openrouter/auto", "openrouter", "openrouter/auto"),
        ("auto", "openrouter", "openrouter/auto"),
        ("ollama/llama3", "ollama", "llama3"),
    ],
)
def test_the_router_finds_a_names_provider(server, name, provider, model):
    assert ModelRouter.get_provider_info(name) == (provider, model)
    assert zeta(KEPLER, ModelRouter.create_evaluator(name, api_key="given")) == TRUE
    assert server.calls[0].model == model


def test_the_router_lists_what_it_can_create():
    models = ModelRouter.list_available_models()
    assert set(models) == {"openai", "anthropic", "openrouter", "mock"}
    for provider, names in models.items():
        assert {ModelRouter.get_provider(name) for name in names} == {provider}
        assert all(isinstance(ModelRouter.create_evaluator(n), LLMEvaluator) for n in names)
    assert ModelRouter.resolve_model_name("GPT4o") == ModelRouter.list_aliases()["gpt4o"]


def test_one_sided_questions_take_one_request_each(server):
    server.reply = in_turn(*({"answer": each} for each in ("false", "open", 7, 0.8)))
    evaluator, mock = OpenAIEvaluator(), MockLLMEvaluator({KEPLER: TRUE})
    assert evaluator.evaluate_forced_unilateral(KEPLER) == "f"
    assert evaluator.evaluate_ternary(KEPLER, "1610") == "e" and "1610" in server.calls[1].user
    assert (evaluator.evaluate_confidence(KEPLER), mock.evaluate_confidence(KEPLER)) == (0.8, 1)
    assert "from 0 to 1" in server.calls[3].user


def test_a_situation_is_reworded_in_as_many_ways_as_asked(server):
    server.reply = in_turn({"variants": ["In 1610.", "In 1610."]}, {"variants": ["A", "B", "C"]})
    assert SituationVariationGenerator().generate("It is 1610.", n=2) == ["A", "B"]


def test_a_reply_that_was_misread_is_read_again_and_not_paid_again(server, monkeypatch):
    server.reply = lambda call: f"I conclude: {verdict(call, True)}"
    with monkeypatch.context() as earlier:
        earlier.setattr(Side, "_concluded", lambda *_: None)
        earlier.setattr("famulus_pipeline.bilateral.llm_evaluators.code_version", lambda _: "old")
        assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<e,e>"
    with AnswerCache(Project.open()) as cache:
        assert cache.count("bilateral-replies") == 2
    assert str(zeta_c(KEPLER, OpenAIEvaluator())) == "<t,t>" and len(server.calls) == 6


def test_no_alias_template_or_manual_names_a_retired_model():
    root = Path(__file__).parents[2]
    files = [
        "docs/models.md",
        "docs/bilateral.md",
        "famulus_pipeline/project/template/famulus.toml",
    ]
    texts = [*ALIASES.values(), *((root / name).read_text(encoding="utf-8") for name in files)]
    assert not re.findall(r"gpt-[34]\S*|claude-(?:3|\w+-4)\S*", "\n".join(texts))
