"""Model names: which provider a name goes to, with which key, and whether that is remote.

Only the first segment of a name can choose a provider, and the rest is passed on untouched:
``openrouter/openai/gpt-4o`` is OpenRouter's ``openai/gpt-4o``.
"""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import SplitResult, urlsplit

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.settings import Price


@dataclass(frozen=True)
class Provider:
    """Where a provider is found, and the variables that hold its address and key."""

    name: str
    default_base: str
    base_variable: str
    key_variable: str


#: Any OpenAI-compatible server. It gets every name that chooses no other provider.
ENDPOINT = Provider(
    "endpoint", "http://localhost:11434/v1", "FAMULUS_LOGIC_LLM_BASE", "FAMULUS_LOGIC_LLM_KEY"
)
OPENAI = Provider("openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY")
ANTHROPIC = Provider(
    "anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"
)
OPENROUTER = Provider(
    "openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY"
)
PROVIDERS = {each.name: each for each in (ENDPOINT, OPENAI, ANTHROPIC, OPENROUTER)} | {
    "ollama": ENDPOINT
}

_CLOUD = re.compile(r"[:-]cloud$", re.IGNORECASE)
_RELEASE = re.compile(r"([:-](cloud|latest|free|nitro|floor)|-\d{4}-?\d\d-?\d\d)+$")


@dataclass(frozen=True)
class Model:
    """A model's name, resolved against a project."""

    name: str
    """As the user wrote it."""
    provider: Provider
    served_name: str
    """As the provider knows it."""
    address: str
    """The base URL without credentials: safe to show and to store."""
    remote: bool
    on_loopback: bool
    parameters: Mapping[str, Any]
    """What the settings add to each request."""
    url: SplitResult = field(repr=False)
    key: str = field(repr=False)

    @property
    def server(self) -> str:
        """The address, spelt the same for every name of this machine."""
        return re.sub(r"//(127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=[:/]|$)", "//localhost", self.address)

    @property
    def in_cloud(self) -> bool:
        """Whether the name is one that Ollama passes on to its cloud."""
        return bool(_CLOUD.search(self.served_name))


def split_name(model: str) -> tuple[Provider, str]:
    """The provider that a name chooses, and the name that the provider is given."""
    prefix, slash, rest = model.strip().partition("/")
    if slash and prefix.lower() in PROVIDERS:
        return PROVIDERS[prefix.lower()], rest
    return ENDPOINT, model.strip()


def resolve(project: Project, model: str) -> Model:
    """Look up all that is needed to ask a model. Nothing is sent."""
    provider, served_name = split_name(model)
    if not served_name:
        raise InputError(f"{model!r} names no model. Write it as qwen3:8b or openai/gpt-4o.")
    url = _base_url(project, provider)
    on_loopback = _is_loopback(url.hostname or "")
    llm = project.settings.llm
    parameters = _setting(llm.parameters, model) or {}
    for name in ("seed", "max_tokens"):
        if type(parameters.get(name, 0)) is not int:
            raise InputError(f"llm.parameters: {name} of {model} must be a whole number.")
    return Model(
        name=model,
        provider=provider,
        served_name=served_name,
        address=f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}{url.path}",
        remote=provider != ENDPOINT
        or not on_loopback
        or bool(_CLOUD.search(served_name))
        or any(identity(name) == identity(model) for name in llm.remote),
        on_loopback=on_loopback,
        parameters=parameters,
        url=url,
        key=project.env.get(provider.key_variable, "").strip(),
    )


def is_remote(project: Project, model: str) -> bool:
    """Whether asking this model sends text off this machine."""
    return resolve(project, model).remote


def price_of(project: Project, model: str) -> Price | None:
    """The model's entry under ``llm.prices``."""
    price: Price | None = _setting(project.settings.llm.prices, model)
    return price


def with_access(
    project: Project, model: str, *, api_key: str | None = None, base_url: str | None = None
) -> Project:
    """The project with another key or address for this model's provider, in memory only."""
    provider, _ = split_name(model)
    given = {provider.key_variable: api_key, provider.base_variable: base_url}
    return replace(project, env={**project.env, **{k: v for k, v in given.items() if v}})


def identity(model: str) -> tuple[str, str]:
    """The same for all spellings of one name: ``qwen3``, ``qwen3:latest``, ``ollama/qwen3``."""
    provider, served_name = split_name(model)
    return provider.name, served_name.removesuffix(":latest")


def same_model(a: str, b: str) -> bool:
    """Whether two names stand for the same weights, whoever serves them."""

    def weights(model: str) -> str:
        bare = _RELEASE.sub("", model.strip().lower().rpartition("/")[2])
        return re.sub(r"[.:_]", "-", bare)

    return weights(a) == weights(b)


def _setting(table: Mapping[str, Any], model: str) -> Any:
    return next((value for name, value in table.items() if identity(name) == identity(model)), None)


def _base_url(project: Project, provider: Provider) -> SplitResult:
    text = project.env.get(provider.base_variable, "").strip() or provider.default_base
    try:
        url = urlsplit(text)
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        # The value may hold a password, so it is not repeated.
        raise InputError(f"{provider.base_variable} must be a URL like {provider.default_base}.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    if provider == ANTHROPIC:
        path = path.removesuffix("/v1") + "/v1"
    return url._replace(path=path or "/v1", fragment="")


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
