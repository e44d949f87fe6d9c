"""Model names: which provider a name goes to, with which key, and whether that is remote.

Only the first segment of a name can choose a provider, and the rest is passed on untouched:
``openrouter/openai/gpt-6-luna`` is OpenRouter's ``openai/gpt-6-luna``.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import SplitResult, urlsplit

from famulus_pipeline.llm.hosts import is_loopback, is_own_machine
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

#: Parameters that change what a request costs or how it travels, but not its answer.
_TRANSPORT = re.compile(
    r"service_tier|prompt_cache_\w+|cache_control|cache_prompt|keep_alive|store|metadata|user"
    r"|safety_identifier|inference_geo"
)
_TRANSPORT_AT_OPENROUTER = ("data_collection", "zdr")
_NETWORK = re.compile(r"(https?|all|no)_proxy|ssl_cert_(file|dir)", re.IGNORECASE)
_CLOUD = re.compile(r"[:-]\s*cloud$")
_OLLAMA_DEFAULTS = re.compile(
    r"^(\w+://)?((registry\.ollama\.ai/)?library/(?!.*/)|registry\.ollama\.ai/(?=.*/))?"
    r"|(:latest)?(:\s*local)?$"
)
_RELEASE = re.compile(r"([:-](cloud|local|latest|free|nitro|floor)|-\d{4}-?\d\d-?\d\d)+$")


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
    on_own_machine: bool
    parameters: Mapping[str, Any]
    """What the settings add to each request."""
    url: SplitResult = field(repr=False)
    key: str = field(repr=False)
    network: Mapping[str, str] = field(repr=False)
    """The variables that name proxies and certificates, in lower case."""

    @property
    def server(self) -> str:
        """The address, spelt the same for every name of this machine."""
        return re.sub(r"//(127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=[:/]|$)", "//localhost", self.address)

    @property
    def in_cloud(self) -> bool:
        """Whether the name is one that Ollama passes on to its cloud."""
        return bool(_CLOUD.search(short_name(self.served_name)))

    @property
    def shaping_parameters(self) -> dict[str, Any]:
        """The parameters that could change an answer."""
        return split_parameters(self.parameters)[0]

    @property
    def maker(self) -> Provider | None:
        """OpenAI or Anthropic, if one of them runs the model, be it behind OpenRouter."""
        provider = self.provider
        if provider == OPENROUTER:
            provider, _ = split_name(self.served_name)
        return provider if provider in (OPENAI, ANTHROPIC) else None

    @property
    def takes_breakpoints(self) -> bool:
        """Whether its provider caches a prompt only up to a mark, as Claude and GPT-5.6 on do."""
        gpt = re.search(r"\bgpt-(\d+)(?:\.(\d+))?", self.served_name.lower())
        new = gpt is not None and (int(gpt[1]), int(gpt[2] or 0)) >= (5, 6)
        return self.maker == ANTHROPIC or (self.maker == OPENAI and new)

    @property
    def has_batches(self) -> bool:
        """Whether its provider takes batches."""
        return self.provider in (OPENAI, ANTHROPIC)


def split_name(model: str) -> tuple[Provider, str]:
    """The provider that a name chooses, and the name that the provider is given."""
    prefix, slash, rest = model.strip().partition("/")
    if slash and prefix.lower() in PROVIDERS:
        provider = PROVIDERS[prefix.lower()]
        # OpenRouter is the vendor of its own routers.
        router = provider == OPENROUTER and rest.partition(":")[0] in ("auto", "free")
        return provider, f"openrouter/{rest}" if router else rest
    return ENDPOINT, model.strip()


def resolve(project: Project, model: str) -> Model:
    """Look up all that is needed to ask a model. Nothing is sent."""
    provider, served_name = split_name(model)
    if not served_name:
        raise InputError(f"{model!r} names no model. Write it as qwen3:8b or openai/gpt-6-luna.")
    url = _base_url(project, provider)
    own = is_own_machine(project, url.hostname or "")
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
        or not own
        or bool(_CLOUD.search(short_name(served_name)))
        or short_name(served_name) in (short_name(split_name(name)[1]) for name in llm.remote),
        on_loopback=is_loopback(url.hostname or ""),
        on_own_machine=own,
        parameters=parameters,
        url=url,
        key=project.env.get(provider.key_variable, "").strip(),
        network=_network(project),
    )


def is_remote(project: Project, model: str) -> bool:
    """Whether asking this model sends text to a machine that is not the user's own."""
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


def short_name(served_name: str) -> str:
    """The same for all names that Ollama takes for one model.

    It ignores case, and fills in its registry, the namespace ``library`` and the tag ``latest``.
    """
    return _OLLAMA_DEFAULTS.sub("", served_name.strip().lower())


def split_parameters(parameters: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The parameters that could change an answer, and those of price and transport."""
    transport = {k: v for k, v in parameters.items() if _TRANSPORT.fullmatch(k)}
    shaping = {k: v for k, v in parameters.items() if k not in transport}
    routing = shaping.get("provider")
    if isinstance(routing, dict) and (names := routing.keys() & _TRANSPORT_AT_OPENROUTER):
        transport["provider"] = {name: routing[name] for name in names}
        shaping["provider"] = {k: v for k, v in routing.items() if k not in names}
        if not shaping["provider"]:
            del shaping["provider"]
    return shaping, transport


def same_model(a: str, b: str) -> bool:
    """Whether two names stand for the same weights, whoever serves them."""

    def weights(model: str) -> str:
        bare = _RELEASE.sub("", model.strip().lower().rpartition("/")[2])
        return re.sub(r"[.:_]", "-", bare)

    return weights(a) == weights(b)


def _setting(table: Mapping[str, Any], model: str) -> Any:
    return next((value for name, value in table.items() if identity(name) == identity(model)), None)


def _network(project: Project) -> dict[str, str]:
    found = {k.lower(): v.strip() for k, v in project.env.items() if _NETWORK.fullmatch(k)}
    # A relative path starts at the project folder, wherever cron or Dagster has started us.
    return {k: str(project.path(v)) if v and k.startswith("ssl") else v for k, v in found.items()}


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
