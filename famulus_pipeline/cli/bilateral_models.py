"""``bilateral-truth --list-models``, ``--model-info`` and ``--api-keys``."""

from typing import Any

from famulus_pipeline.bilateral.model_names import ALIASES, MOCK, check_name, full_name
from famulus_pipeline.cli.terminal import print_json
from famulus_pipeline.llm.models import PROVIDERS, resolve, split_name
from famulus_pipeline.project.folder import Project

_OTHER_NAMES = """
gpt-... goes to OpenAI, and claude-... to Anthropic.
openai/NAME, anthropic/NAME, openrouter/VENDOR/NAME and ollama/NAME choose the provider.
Any other name goes to FAMULUS_LOGIC_LLM_BASE, which is the local Ollama unless set."""


def resolved(name: str) -> dict[str, str]:
    """The provider that a name or alias goes to, and the model that is asked there."""
    if full_name(name) == MOCK:
        return {"provider": MOCK, "model": MOCK}
    provider, served_name = split_name(full_name(name))
    return {"provider": provider.name, "model": served_name}


def list_models(*, json: bool) -> None:
    """Print the aliases."""
    if json:
        print_json({"models": [{"name": alias, **resolved(alias)} for alias in ALIASES]})
        return
    print(f"{'alias':<15}{'provider':<12}model")
    for alias in ALIASES:
        print("{:<15}{provider:<12}{model}".format(alias, **resolved(alias)))
    print(_OTHER_NAMES)


def model_info(name: str, *, json: bool) -> None:
    """Print where a name leads. Nothing is sent, and no key is shown."""
    info: dict[str, Any] = {"name": check_name(name), **resolved(name), "remote": False}
    if info["provider"] != MOCK:
        model = resolve(Project.open(), full_name(name))
        info |= {
            "remote": model.remote,
            "address": model.address,
            "key_variable": model.provider.key_variable,
            "key_set": bool(model.key),
        }
    if json:
        print_json(info)
        return
    for field, value in info.items():
        shown = {True: "yes", False: "no"}.get(value, value)
        print(f"{field.replace('_', ' '):<14}{shown}")


def api_keys(*, json: bool) -> None:
    """Print which providers have a key. Nothing is sent, and no key is shown."""
    env = Project.open().env
    variables = {provider.name: provider.key_variable for provider in PROVIDERS.values()}
    keys = {
        name: {"key_variable": variable, "key_set": bool(env.get(variable, "").strip())}
        for name, variable in variables.items()
    }
    if json:
        print_json({"keys": keys})
        return
    for name, key in keys.items():
        missing = "missing (Ollama needs none)" if name == "endpoint" else "missing"
        print(f"{name:<12}{key['key_variable']:<23}{'set' if key['key_set'] else missing}")
