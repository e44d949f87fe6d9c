"""What gives an assertion its value: the protocol, a user's function, and the mock."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from famulus_pipeline.bilateral.assertions import Assertion, as_assertion
from famulus_pipeline.bilateral.sampling import Voting
from famulus_pipeline.logic.bilateral import F, GeneralizedTruthValue, T
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import digest

EvaluationFunction = Callable[[Assertion], GeneralizedTruthValue]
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
    def draw(self, assertions: Sequence[Assertion], samples: int, *, keep: bool) -> Iterator[Draw]:
        """A draw for each assertion, in order. With ``keep``, a model's replies are cached."""

    def evaluate_bilateral(
        self,
        assertion: Assertion | str,
        samples: int = 1,
        tiebreak_strategy: str = "random",
        seed: int = 0,
    ) -> GeneralizedTruthValue:
        """The value by majority, evaluated afresh. Pass this method to ``zeta_c`` to cache it."""
        assertion, voting = as_assertion(assertion), Voting(samples, tiebreak_strategy, seed)
        (draw,) = self.draw([assertion], samples, keep=False)
        if draw.error:
            raise UnfinishedError(draw.error)
        return voting.value(assertion, draw.samples)


class FunctionEvaluator(Evaluator):
    """A user's function. Its values outlast the process only under a ``cache_id``.

    A name or source text would not do: a function's answers also depend on what it calls and reads.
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

    def draw(self, assertions: Sequence[Assertion], samples: int, *, keep: bool) -> Iterator[Draw]:
        for assertion in assertions:
            yield Draw(tuple(self._sample(assertion) for _ in range(samples)))

    def _sample(self, assertion: Assertion) -> GeneralizedTruthValue:
        value = self._function(assertion)
        if not isinstance(value, GeneralizedTruthValue):
            raise TypeError(f"An evaluator must return a GeneralizedTruthValue, not {value!r}.")
        return value


class MockLLMEvaluator(Evaluator):
    """For tests: the value in ``responses``, or else one that a hash of the words picks."""

    def __init__(
        self, responses: Mapping[Assertion | str, GeneralizedTruthValue] | None = None
    ) -> None:
        self._responses = {str(words): value for words, value in (responses or {}).items()}

    def identity(self) -> str:
        return f"mock {digest(self._responses)}"

    def draw(self, assertions: Sequence[Assertion], samples: int, *, keep: bool) -> Iterator[Draw]:
        for words in map(str, assertions):
            arbitrary = GeneralizedTruthValue(*((T, F)[int(d, 16) % 2] for d in digest(words)[:2]))
            yield Draw((self._responses.get(words, arbitrary),) * samples)


def as_evaluator(evaluator: Evaluator | EvaluationFunction) -> Evaluator:
    """The evaluator behind an ``evaluate_bilateral``, or one around any other function."""
    function: Any = getattr(evaluator, "evaluate_bilateral", evaluator)
    # A subclass that overrides the method answers in its own way, like any other function.
    if getattr(function, "__func__", None) is Evaluator.evaluate_bilateral:
        owner: Evaluator = function.__self__
        return owner
    if not callable(function):
        raise TypeError(f"{evaluator!r} is no evaluator. Make one with create_llm_evaluator.")
    return FunctionEvaluator(function)
