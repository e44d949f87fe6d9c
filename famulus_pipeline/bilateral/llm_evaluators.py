"""The evaluator that asks a language model, through the project's one model layer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from famulus_pipeline.bilateral import verdicts
from famulus_pipeline.bilateral.assertions import Assertion, as_assertion
from famulus_pipeline.bilateral.briefing import Briefing
from famulus_pipeline.bilateral.evaluators import Draw, Evaluator, MockLLMEvaluator
from famulus_pipeline.bilateral.model_names import check_name, chosen_model, full_name
from famulus_pipeline.bilateral.sampling import both_sides, by_question
from famulus_pipeline.bilateral.verdicts import SIDES, Side
from famulus_pipeline.llm.keys import keys_of
from famulus_pipeline.llm.models import ENDPOINT, resolve, split_name, with_access
from famulus_pipeline.llm.prompts import object_schema
from famulus_pipeline.llm.request import Estimate, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.bilateral import E, F, GeneralizedTruthValue, T, TruthValueComponent
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest
from famulus_pipeline.project.progress import Progress, silent

V = TypeVar("V")

#: The part of the answer cache that holds the replies on assertions.
REPLIES = "bilateral-replies"

#: Requests in flight to a hosted provider, unless set. The pool backs off at a rate limit.
_HOSTED_WORKERS = 100
_PARSERS = {side: side.parse for side in SIDES}


class LLMEvaluator(Evaluator):
    """Any model, by the name that ``famulus-logic`` knows it by. Naming it pays for it.

    Args:
        model: Such as ``qwen3:8b`` or ``openai/gpt-6-luna``; by default ``default-model``.
        api_key: In place of the provider's key in the environment.
        base_url: In place of its address.
        workers: Requests in flight.
        progress: Is told how far a call has come.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        workers: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self._named = model and check_name(model)
        self.model = model and split_name(model)[1]
        """The name by which its provider knows the model."""
        self._api_key = api_key
        self._base_url = base_url
        self._workers = workers
        self._progress = progress

    def identity(self) -> str:
        # A request's key covers server, model, parameters and prompt.
        requests = _requests([Assertion("any")], 2, Briefing())
        keys = keys_of(resolve(self.project(), self._name()), requests)
        return digest(keys, code_version(verdicts.__name__))

    def draw(
        self, assertions: Sequence[Assertion], samples: int, briefing: Briefing, *, keep: bool
    ) -> Iterator[Draw]:
        with self._session(samples) as session:
            requests = _requests(assertions, samples, briefing, REPLIES if keep else None)
            answers = session.ask(self._name(), requests)
        for replies in by_question(answers, samples):
            values = (GeneralizedTruthValue(u or E, v or E) for u, v in replies.samples)
            yield Draw(error=replies.error) if replies.error else Draw(tuple(values))

    def estimate(
        self, assertions: Sequence[Assertion], samples: int = 1, briefing: Briefing | None = None
    ) -> Estimate:
        with self._session(samples) as session:
            requests = _requests(assertions, samples, briefing or Briefing())
            return session.estimate(self._name(), requests)

    def evaluate_forced_unilateral(
        self, assertion: Assertion | str, context: str | None = None
    ) -> TruthValueComponent:
        return self._choose("binary", assertion, context, {"true": T, "false": F})

    def evaluate_ternary(
        self, assertion: Assertion | str, context: str | None = None
    ) -> TruthValueComponent:
        return self._choose("ternary", assertion, context, {"true": T, "false": F, "open": E})

    def evaluate_confidence(self, assertion: Assertion | str, context: str | None = None) -> float:
        return self._answer("confidence", assertion, context, {"type": "number"}, _probability)

    def ask_afresh(self, request: Request[V]) -> V:
        """The value of one request, past the cache; ``UnfinishedError`` if it has none."""
        with self._session(1) as session:
            (answer,) = session.ask(self._name(), [replace(request, purpose=None)])
        if answer.value is None:
            raise UnfinishedError(f"{self._name()} gave no answer: {answer.reason}")
        return answer.value

    def project(self) -> Project:
        """Opened for each call, so that settings which change under a notebook count."""
        access = {"api_key": self._api_key, "base_url": self._base_url}
        return with_access(Project.open(), self._name(), **access)

    def _name(self) -> str:
        return self._named or full_name(chosen_model(None))

    def _choose(
        self, task: str, assertion: Assertion | str, context: str | None, words: Mapping[str, V]
    ) -> V:
        schema = {"type": "string", "enum": list(words)}
        return self._answer(task, assertion, context, schema, words.__getitem__)

    def _answer(
        self,
        task: str,
        assertion: Assertion | str,
        context: str | None,
        schema: Mapping[str, Any],
        read: Callable[[Any], V],
    ) -> V:
        briefing = Briefing(context=context)
        request = Request(
            system=briefing.system(task),
            user=briefing.user(as_assertion(assertion)),
            schema=object_schema(answer=schema),
            parse=lambda reply: read(reply["answer"]),
        )
        return self.ask_afresh(request)

    def _session(self, samples: int) -> Session:
        project, name, workers = self.project(), self._name(), self._workers
        if workers is None and "workers" not in project.settings.llm.model_fields_set:
            own_server = split_name(name)[0] == ENDPOINT
            usual = project.settings.llm.workers if own_server else _HOSTED_WORKERS
            workers = max(usual, len(SIDES) * samples)
        return Session(project, paid=[name], workers=workers, batch=(), progress=self._progress)


# It stands in for a model, also where a program checks the type.
LLMEvaluator.register(MockLLMEvaluator)


def _requests(
    assertions: Sequence[Assertion], samples: int, briefing: Briefing, purpose: str | None = REPLIES
) -> list[Request[TruthValueComponent]]:
    systems = {side: briefing.system(side.verb) for side in SIDES}

    def request(assertion: Assertion, side: Side) -> Request[TruthValueComponent]:
        # No schema: the verdict is one line, which models without structured output can give too.
        user = briefing.user(assertion)
        return Request(system=systems[side], user=user, parse=_PARSERS[side], purpose=purpose)

    return [
        each
        for assertion in assertions
        for each in both_sides(partial(request, assertion), samples)
    ]


def _probability(number: float) -> float:
    if not 0 <= number <= 1:
        raise ValueError("the answer must be from 0 to 1")
    return float(number)
