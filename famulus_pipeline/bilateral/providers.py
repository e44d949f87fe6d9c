"""An evaluator for each provider, and the functions that choose one."""

import re
from typing import Any

from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.evaluators import Evaluator, MockLLMEvaluator
from famulus_pipeline.bilateral.llm_evaluators import LLMEvaluator
from famulus_pipeline.bilateral.model_names import MOCK, check_name, chosen_model, full_name
from famulus_pipeline.llm.models import resolve

_WITH_VENDOR = re.compile(r"[a-z][a-z0-9-]*/[a-z0-9.:_-]+")


class _HostedEvaluator(LLMEvaluator):
    provider: str
    default_model: str

    def __init__(
        self, api_key: str | None = None, model: str | None = None, **options: Any
    ) -> None:
        if api_key and (full_name(api_key) != api_key.strip() or _WITH_VENDOR.fullmatch(api_key)):
            raise ArgumentError("The first argument is the key. Pass the model as model=.")
        name = _under(self.provider, model or self.default_model)
        super().__init__(name, api_key=api_key, **options)
        if not (resolved := resolve(self.project(), name)).key:
            variable = resolved.provider.key_variable
            raise ArgumentError(f"The API key is missing. Pass api_key=, or set {variable}.")


class OpenAIEvaluator(_HostedEvaluator):
    """A model of OpenAI's: ``OpenAIEvaluator(api_key, model)``, by default ``OPENAI_API_KEY``."""

    provider, default_model = "openai", "gpt4"


class AnthropicEvaluator(_HostedEvaluator):
    """The same for Anthropic, by default with the key in ``ANTHROPIC_API_KEY``."""

    provider, default_model = "anthropic", "claude"


class OpenRouterEvaluator(_HostedEvaluator):
    """The same for OpenRouter, by default with the key in ``OPENROUTER_API_KEY``."""

    provider, default_model = "openrouter", "llama3-70b"


class OllamaEvaluator(LLMEvaluator):
    """A model at ``FAMULUS_LOGIC_LLM_BASE``, which is the local Ollama unless set."""

    provider = "ollama"

    def __init__(self, model: str | None = None, **options: Any) -> None:
        if not model:
            raise ArgumentError("ollama has no default model. Name one with model=.")
        super().__init__(_under(self.provider, model), **options)


def create_llm_evaluator(provider: str, **options: Any) -> Evaluator:
    """The evaluator of a provider.

    Args:
        provider: ``openai``, ``anthropic``, ``openrouter``, ``ollama`` or ``mock``.
        options: ``model``, ``api_key``, ``base_url`` and ``workers``; for the mock, ``responses``.

    Example::

        evaluator = create_llm_evaluator("ollama", model="qwen3:8b")
    """
    kinds = (OpenAIEvaluator, AnthropicEvaluator, OpenRouterEvaluator, OllamaEvaluator)
    makers: dict[str, type[Evaluator]] = {kind.provider: kind for kind in kinds}
    makers[MOCK] = MockLLMEvaluator
    if provider.lower() not in makers:
        raise ArgumentError(f"Unknown provider: {provider!r}. Choose from {', '.join(makers)}.")
    return makers[provider.lower()](**options)


def evaluator_for(model: str | None = None, **options: Any) -> Evaluator:
    """The evaluator for a name or alias; without one, for the model in the settings."""
    name = full_name(chosen_model(model))
    return MockLLMEvaluator() if name == MOCK else LLMEvaluator(name, **options)


def _under(provider: str, model: str) -> str:
    """An alias counts where it is this provider's; all else goes to the provider as it stands."""
    alias = full_name(check_name(model))
    return alias if alias.startswith(f"{provider}/") else f"{provider}/{model}"
