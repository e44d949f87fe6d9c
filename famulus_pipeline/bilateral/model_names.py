"""Short names for models, and the provider that a bare name goes to."""

import re

from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.llm.models import PROVIDERS
from famulus_pipeline.project.folder import Project

MOCK = "mock"

#: Where a provider has retired a model, its alias stands for the successor.
ALIASES = {
    "gpt4": "openai/gpt-6.1-sol",
    "gpt4o": "openai/gpt-6-luna",
    "gpt4-turbo": "openai/gpt-6.1-sol",
    "gpt3.5": "openai/gpt-6.1-terra",
    "claude": "anthropic/claude-sonnet-5-6",
    "claude-4": "anthropic/claude-sonnet-5-6",
    "claude-sonnet": "anthropic/claude-sonnet-5-6",
    "claude-opus": "anthropic/claude-opus-5-6",
    "llama3": "openrouter/meta-llama/llama-3.1-8b-instruct",
    "llama3-8b": "openrouter/meta-llama/llama-3.1-8b-instruct",
    "llama3-70b": "openrouter/meta-llama/llama-3.3-70b-instruct",
    "mistral": "openrouter/mistralai/mistral-small-2603",
    "mixtral": "openrouter/mistralai/mixtral-8x22b-instruct",
    "gemini": "openrouter/google/gemini-3.8-flash",
    MOCK: MOCK,
}

# A tag after a colon, as in gpt-oss:20b, marks a name of Ollama's.
_OPENAI = re.compile(r"(gpt-\d|chatgpt-|o\d(-|$))[^:/]*")
_ANTHROPIC = re.compile(r"claude-[^:/]+")


def full_name(name: str) -> str:
    """The name as the model layer takes it, with its provider in front.

    An unknown name stays with the project's own endpoint, so text leaves the machine only for a
    name that is plainly a hosted model's.
    """
    name = name.strip()
    folded = name.lower()
    prefix, slash, _ = folded.partition("/")
    if slash and prefix in PROVIDERS:
        return name
    if _OPENAI.fullmatch(folded):
        return f"openai/{folded}"
    if folded not in ALIASES and _ANTHROPIC.fullmatch(folded):
        return f"anthropic/{folded}"
    return ALIASES.get(folded, name)


def check_name(name: str) -> str:
    """The name without the space around it, unless it is a key, which must not travel as one."""
    if name.strip().rpartition("/")[2].startswith("sk-"):
        raise ArgumentError("The model's name looks like an API key, and was not sent.")
    return name.strip()


def chosen_model(named: str | None) -> str:
    """The model that a call names, or else the configured one. Never the mock unasked."""
    if model := Project.open().settings.llm.default_model if named is None else named:
        return check_name(model)
    raise ArgumentError(
        "No model is named or configured. Name one (an evaluator in Python, --model in a "
        'command), or set default-model = "NAME" under [llm] in famulus.toml.'
    )
