"""What gives an assertion its value: the protocol, a user's function, and the mock."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from famulus_pipeline.bilateral.assertions import Assertion, as_assertion
from famulus_pipeline.bilateral.briefing import Briefing
from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.sampling import Voting
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.logic.bilateral import E, F, GeneralizedTruthValue, T, TruthValueComponent
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import digest

EvaluationFunction = Callable[..., GeneralizedTruthValue]
Samples = tuple[GeneralizedTruthValue, ...]


@dataclass(frozen=True)
class Draw:
    """One assertion's samples; or none, and why."""

    samples: Samples = ()
    error: str | None = None


class Evaluator(ABC):
    """Draws samples of an assertion's value."""

    @abstractmethod
    def identity(self) -> Hashable:
        """Equal only for evaluators that answer alike. A string holds beyond this process."""

    @abstractmethod
    def draw(
        self, assertions: Sequence[Assertion], samples: int, briefing: Briefing, *, keep: bool
    ) -> Iterator[Draw]:
        """A draw for each assertion, in order. With ``keep``, a model's replies are cached."""

    def estimate(
        self, assertions: Sequence[Assertion], samples: int = 1, briefing: Briefing | None = None
    ) -> Estimate:
        """The requests and tokens that the cache cannot answer. Nothing is sent."""
        return Estimate()

    def evaluate_bilateral(
        self,
        assertion: Assertion | str,
        samples: int = 1,
        system_prompt: str | None = None,
        context: str | None = None,
        *,
        tiebreak_strategy: str = "random",
        seed: int = 0,
    ) -> GeneralizedTruthValue:
        """The value, as ``zeta`` gives it. Pass this method to ``zeta_c`` to cache it."""
        return self.evaluate_with_majority_voting(
            assertion, samples, tiebreak_strategy, system_prompt, context, seed=seed
        )

    def evaluate_with_majority_voting(
        self,
        assertion: Assertion | str,
        samples: int,
        tiebreak_strategy: str = "random",
        system_prompt: str | None = None,
        context: str | None = None,
        *,
        seed: int = 0,
    ) -> GeneralizedTruthValue:
        """The same, with the arguments in the order of ``zeta``."""
        assertion, voting = as_assertion(assertion), Voting(samples, tiebreak_strategy, seed)
        (draw,) = self.draw([assertion], samples, Briefing(system_prompt, context), keep=False)
        if draw.error:
            raise UnfinishedError(draw.error)
        return voting.value(assertion, draw.samples)

    def evaluate_forced_unilateral(
        self, assertion: Assertion | str, context: str | None = None
    ) -> TruthValueComponent:
        """True or false, with no way to abstain. A model is asked once, and afresh."""
        return T if self.evaluate_ternary(assertion, context) is T else F

    def evaluate_ternary(
        self, assertion: Assertion | str, context: str | None = None
    ) -> TruthValueComponent:
        """True, false, or undefined where it is open. A model is asked once, and afresh."""
        return self.evaluate_bilateral(assertion, context=context).project()

    def evaluate_confidence(self, assertion: Assertion | str, context: str | None = None) -> float:
        """The probability that it is true, from 0 to 1. A model is asked once, and afresh."""
        return {T: 1.0, E: 0.5, F: 0.0}[self.evaluate_ternary(assertion, context)]


class FunctionEvaluator(Evaluator):
    """A user's function. Its values outlast the process only under a ``cache_id``.

    A name or source text would not do: a function's answers also depend on what it calls and reads.
    It is given ``samples``, ``system_prompt`` and ``context`` if it has such parameters. Without
    the first, it is called once for each sample.
    """

    def __init__(self, function: EvaluationFunction, cache_id: str | None = None) -> None:
        self._function = function
        self._cache_id = cache_id

    def identity(self) -> Hashable:
        if self._cache_id:
            return f"function {self._cache_id}"
        # A bound method hashes by its object's identity, even where the object cannot be hashed.
        function: Any = self._function
        return function if isinstance(function, Hashable) else function.__call__

    def draw(
        self, assertions: Sequence[Assertion], samples: int, briefing: Briefing, *, keep: bool
    ) -> Iterator[Draw]:
        taken: Mapping[str, object] = {}
        with suppress(ValueError):  # a function written in C may not tell
            taken = inspect.signature(self._function).parameters
        offered = {"samples": samples, **vars(briefing)}
        options = {name: value for name, value in offered.items() if name in taken}
        if unused := [name for name, text in vars(briefing).items() if text and name not in taken]:
            warnings.warn(f"The evaluator takes no {' and no '.join(unused)}.", stacklevel=4)
        calls = 1 if "samples" in taken else samples
        for assertion in assertions:
            yield Draw(tuple(self._sample(assertion, options) for _ in range(calls)))

    def _sample(self, assertion: Assertion, options: Mapping[str, object]) -> GeneralizedTruthValue:
        value = self._function(assertion, **options)
        if not isinstance(value, GeneralizedTruthValue):
            raise TypeError(f"An evaluator must return a GeneralizedTruthValue, not {value!r}.")
        return value


class MockLLMEvaluator(Evaluator):
    """For tests: the value in ``responses``, or else one that a hash of the words picks."""

    def __init__(
        self, responses: Mapping[Assertion | str, GeneralizedTruthValue] | None = None
    ) -> None:
        self.responses = {str(words): value for words, value in (responses or {}).items()}

    def identity(self) -> str:
        return f"mock {digest(self.responses)}"

    def draw(
        self, assertions: Sequence[Assertion], samples: int, briefing: Briefing, *, keep: bool
    ) -> Iterator[Draw]:
        for words in map(str, assertions):
            arbitrary = GeneralizedTruthValue(*((T, F)[int(d, 16) % 2] for d in digest(words)[:2]))
            yield Draw((self.responses.get(words, arbitrary),) * samples)


_OWN_METHODS = Evaluator.evaluate_bilateral, Evaluator.evaluate_with_majority_voting


def as_evaluator(evaluator: Evaluator | EvaluationFunction) -> Evaluator:
    """The evaluator behind an ``evaluate_bilateral``, or one around any other function."""
    function: Any = getattr(evaluator, "evaluate_bilateral", evaluator)
    # A subclass that overrides the method answers in its own way, like any other function.
    if getattr(function, "__func__", None) in _OWN_METHODS:
        owner: Evaluator = function.__self__
        return owner
    if not callable(function):
        raise ArgumentError(f"Invalid evaluator: {evaluator!r}. Use create_llm_evaluator.")
    return FunctionEvaluator(function)
