"""``ModelRouter``: from a model's name to its provider and its evaluator."""

import re
from typing import Any

from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.evaluators import Evaluator
from famulus_pipeline.bilateral.model_names import ALIASES, MOCK, check_name, full_name
from famulus_pipeline.bilateral.providers import create_llm_evaluator
from famulus_pipeline.llm.models import ENDPOINT, split_name

#: The command leaves these to the user's own server, as it does every name that it does not know.
_ALIASES = {"gpt35": "gpt3.5", "claude4": "claude", "llama": "llama3", "auto": "openrouter/auto"}
_VENDOR_AND_MODEL = re.compile(r"[\w-]+/[^/]+")


class ModelRouter:
    """Names as the package ``bilateral-truth`` takes them: ``VENDOR/NAME`` is OpenRouter's.

    Example::

        assert ModelRouter.get_provider("meta-llama/llama-4-scout") == "openrouter"
        evaluator = ModelRouter.create_evaluator("claude")
    """

    @classmethod
    def get_provider_info(cls, model_name: str) -> tuple[str, str]:
        """The provider and its name for the model. An unknown name raises ``ValueError``."""
        name = full_name(_ALIASES.get(check_name(model_name).lower(), model_name))
        provider, served_name = split_name(name)
        if name == MOCK:
            return MOCK, MOCK
        if served_name != name or provider != ENDPOINT:
            return "ollama" if provider == ENDPOINT else provider.name, served_name
        if _VENDOR_AND_MODEL.fullmatch(name):
            return "openrouter", name
        raise ArgumentError(
            f"Unknown model: {model_name!r}. Write openai/NAME, anthropic/NAME, VENDOR/NAME for "
            f"OpenRouter or ollama/NAME, or one of {', '.join(ALIASES)}."
        )

    @classmethod
    def get_provider(cls, model_name: str) -> str:
        """``openai``, ``anthropic``, ``openrouter``, ``ollama`` or ``mock``."""
        return cls.get_provider_info(model_name)[0]

    @classmethod
    def resolve_model_name(cls, model_name: str) -> str:
        """The model that an alias stands for; any other name as it is."""
        return cls.list_aliases().get(model_name.strip().lower(), model_name)

    @classmethod
    def create_evaluator(cls, model_name: str, **options: Any) -> Evaluator:
        """The model's evaluator, with the options that ``create_llm_evaluator`` takes."""
        provider, model = cls.get_provider_info(model_name)
        named = {} if provider == MOCK else {"model": f"{provider}/{model}"}
        return create_llm_evaluator(provider, **named, **options)

    @classmethod
    def list_aliases(cls) -> dict[str, str]:
        """Each alias with its model."""
        return {alias: cls.get_provider_info(alias)[1] for alias in ALIASES | _ALIASES}

    @classmethod
    def list_available_models(cls) -> dict[str, list[str]]:
        """By provider, the models that have an alias. A provider's other models serve as well."""
        models: dict[str, list[str]] = {}
        for provider, model in sorted(set(map(cls.get_provider_info, ALIASES | _ALIASES))):
            models.setdefault(provider, []).append(model)
        return models
