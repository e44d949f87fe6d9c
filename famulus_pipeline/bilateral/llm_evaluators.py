"""Evaluators that ask a language model, through the project's one model layer."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from famulus_pipeline.bilateral.assertions import Assertion
from famulus_pipeline.bilateral.evaluators import Draw, Evaluator, MockLLMEvaluator
from famulus_pipeline.bilateral.model_names import MOCK, full_name
from famulus_pipeline.bilateral.sampling import both_sides, by_question
from famulus_pipeline.bilateral.verdicts import SIDES, Side
from famulus_pipeline.llm.keys import keys_of
from famulus_pipeline.llm.models import ENDPOINT, resolve, split_name, with_access
from famulus_pipeline.llm.prompts import as_data, load_prompt
from famulus_pipeline.llm.request import Estimate, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.bilateral import E, GeneralizedTruthValue, TruthValueComponent
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import code_version, digest
from famulus_pipeline.project.progress import Progress, silent

#: The part of the answer cache that holds the replies on assertions.
REPLIES = "bilateral-replies"

#: Requests in flight to a hosted provider, unless set. The pool backs off at a rate limit.
_HOSTED_WORKERS = 100
_PARSERS = {side: side.parse for side in SIDES}


class LLMEvaluator(Evaluator):
    """Any model, by the name that ``famulus-logic`` knows it by. Naming it pays for it."""

    def __init__(
        self,
        model: str,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        workers: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self.model = model
        self._api_key = api_key
        self._base_url = base_url
        self._workers = workers
        self._progress = progress

    def identity(self) -> str:
        # A request's key covers server, model, parameters and prompt.
        requests = _requests([Assertion("any")], samples=2, keep=True)
        keys = keys_of(resolve(self._project(), self.model), requests)
        return digest(keys, code_version("bilateral/verdicts.py"))

    def draw(self, assertions: Sequence[Assertion], samples: int, *, keep: bool) -> Iterator[Draw]:
        with self._session(samples) as session:
            answers = session.ask(self.model, _requests(assertions, samples, keep=keep))
        for replies in by_question(answers, samples):
            values = (GeneralizedTruthValue(u or E, v or E) for u, v in replies.samples)
            yield Draw(error=replies.error) if replies.error else Draw(tuple(values))

    def estimate(self, assertions: Sequence[Assertion], samples: int = 1) -> Estimate:
        """The requests and tokens that the cache cannot answer. Nothing is sent."""
        with self._session(samples) as session:
            return session.estimate(self.model, _requests(assertions, samples, keep=True))

    def _project(self) -> Project:
        """Opened for each call, so that a key which is set later in a notebook counts."""
        return with_access(
            Project.open(), self.model, api_key=self._api_key, base_url=self._base_url
        )

    def _session(self, samples: int) -> Session:
        project, workers = self._project(), self._workers
        if workers is None and "workers" not in project.settings.llm.model_fields_set:
            own_server = split_name(self.model)[0] == ENDPOINT
            usual = project.settings.llm.workers if own_server else _HOSTED_WORKERS
            workers = max(usual, len(SIDES) * samples)
        return Session(project, paid=[self.model], workers=workers, progress=self._progress)


class _ProviderEvaluator(LLMEvaluator):
    provider: str
    default_model: str | None = None

    def __init__(self, model: str | None = None, **options: Any) -> None:
        if not (model := model or self.default_model):
            raise InputError(f"{self.provider} has no default model. Name one with model=.")
        # An alias counts where it is this provider's; all else goes to the provider as it stands.
        alias = full_name(model)
        own = alias.startswith(f"{self.provider}/")
        super().__init__(alias if own else f"{self.provider}/{model}", **options)


class OpenAIEvaluator(_ProviderEvaluator):
    """A model of OpenAI's, with the key in ``OPENAI_API_KEY``."""

    provider, default_model = "openai", "gpt4"


class AnthropicEvaluator(_ProviderEvaluator):
    """A model of Anthropic's, with the key in ``ANTHROPIC_API_KEY``."""

    provider, default_model = "anthropic", "claude"


class OpenRouterEvaluator(_ProviderEvaluator):
    """A model behind OpenRouter, with the key in ``OPENROUTER_API_KEY``."""

    provider, default_model = "openrouter", "llama3-70b"


class OllamaEvaluator(_ProviderEvaluator):
    """A model at ``FAMULUS_LOGIC_LLM_BASE``, which is the local Ollama unless set."""

    provider = "ollama"


def create_llm_evaluator(provider: str, **options: Any) -> Evaluator:
    """An evaluator for ``openai``, ``anthropic``, ``openrouter``, ``ollama`` or ``mock``."""
    kinds = (OpenAIEvaluator, AnthropicEvaluator, OpenRouterEvaluator, OllamaEvaluator)
    makers: dict[str, type[Evaluator]] = {kind.provider: kind for kind in kinds}
    makers[MOCK] = MockLLMEvaluator
    if provider.lower() not in makers:
        raise InputError(f"There is no provider {provider!r}. Choose from {', '.join(makers)}.")
    return makers[provider.lower()](**options)


def evaluator_for(model: str | None = None, **options: Any) -> Evaluator:
    """The evaluator for a name or alias; without one, for the model in the settings."""
    name = full_name(chosen_model(model))
    return MockLLMEvaluator() if name == MOCK else LLMEvaluator(name, **options)


def chosen_model(named: str | None) -> str:
    """The model that a call names, or else the configured one. Never the mock unasked."""
    if model := Project.open().settings.llm.default_model if named is None else named:
        return model
    raise InputError(
        "No model is named or configured. Name one (an evaluator in Python, --model in a "
        'command), or set default-model = "NAME" under [llm] in famulus.toml.'
    )


def _requests(
    assertions: Sequence[Assertion], samples: int, *, keep: bool
) -> list[Request[TruthValueComponent]]:
    def request(assertion: Assertion, side: Side) -> Request[TruthValueComponent]:
        # No schema: the verdict is one line, which models without structured output can give too.
        return Request(
            system=load_prompt(__file__, f"prompts/{side.verb}.txt"),
            user=as_data(str(assertion)),
            parse=_PARSERS[side],
            purpose=REPLIES if keep else None,
        )

    return [
        each
        for assertion in assertions
        for each in both_sides(partial(request, assertion), samples)
    ]
