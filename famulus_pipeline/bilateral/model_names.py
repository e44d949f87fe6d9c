"""Short names for models, and the provider that a bare name goes to."""

import re

from famulus_pipeline.llm.models import PROVIDERS

MOCK = "mock"

ALIASES = {
    "gpt4": "openai/gpt-4",
    "gpt4o": "openai/gpt-4o",
    "gpt4-turbo": "openai/gpt-4-turbo",
    "gpt3.5": "openai/gpt-3.5-turbo",
    "claude": "anthropic/claude-sonnet-4-20250514",
    "claude-4": "anthropic/claude-sonnet-4-20250514",
    "claude-sonnet": "anthropic/claude-sonnet-4-20250514",
    "claude-opus": "anthropic/claude-opus-4-20250514",
    "llama3": "openrouter/meta-llama/llama-3-8b-instruct",
    "llama3-8b": "openrouter/meta-llama/llama-3-8b-instruct",
    "llama3-70b": "openrouter/meta-llama/llama-3-70b-instruct",
    "mistral": "openrouter/mistralai/mistral-7b-instruct",
    "mixtral": "openrouter/mistralai/mixtral-8x7b-instruct",
    "gemini": "openrouter/google/gemini-2.5-flash",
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
