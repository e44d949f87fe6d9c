"""Both sides of a question, each asked several times, and the vote among the samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from famulus_pipeline.bilateral.assertions import Assertion
from famulus_pipeline.bilateral.errors import ArgumentError
from famulus_pipeline.bilateral.verdicts import SIDES, Side
from famulus_pipeline.llm.request import Answer, Request
from famulus_pipeline.logic.bilateral import GeneralizedTruthValue, Tiebreak, majority

V = TypeVar("V")

MOST_SAMPLES = 99
#: Samples at temperature 0 would repeat one answer, and a vote among them would mean nothing.
_SAMPLING_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Voting:
    """How many samples are drawn and how a tie is broken, checked before any is paid for."""

    samples: int
    tiebreak: str
    seed: int

    def __post_init__(self) -> None:
        if not isinstance(self.samples, int) or not 1 <= self.samples <= MOST_SAMPLES:
            raise ArgumentError(f"samples must be from 1 to {MOST_SAMPLES}, not {self.samples!r}.")
        try:
            Tiebreak(self.tiebreak)
        except ValueError:
            known = ", ".join(Tiebreak)
            raise ArgumentError(
                f"The tie-break is one of {known}, not {self.tiebreak!r}."
            ) from None

    def value(
        self, assertion: Assertion, samples: Sequence[GeneralizedTruthValue]
    ) -> GeneralizedTruthValue:
        """The majority. Each assertion has a coin of its own, which falls alike in every call."""
        return majority(samples, Tiebreak(self.tiebreak), f"{self.seed} {assertion}")


def temperature(samples: int) -> float:
    """The temperature at which this many samples are drawn."""
    return _SAMPLING_TEMPERATURE if samples > 1 else 0.0


def both_sides(request: Callable[[Side], Request[V]], samples: int) -> list[Request[V]]:
    """A verification and a refutation for each sample. Neither sees the other's reply."""
    sides = [request(side) for side in SIDES]
    return [
        replace(side, sample=sample, temperature=temperature(samples))
        for sample in range(samples)
        for side in sides
    ]


@dataclass(frozen=True)
class Replies(Generic[V]):
    """The answers to the requests of one ``both_sides``."""

    answers: Sequence[Answer[V]]

    @property
    def samples(self) -> list[tuple[V | None, V | None]]:
        """Each sample's verification and refutation; None where the reply was unusable."""
        values = [answer.value for answer in self.answers]
        return list(zip(values[::2], values[1::2], strict=True))

    @property
    def error(self) -> str | None:
        """Why a request failed. Then there is no vote, since the missing one might turn it."""
        failed = (answer for answer in self.answers if answer.outcome == "error")
        return next((answer.reason or "The request failed." for answer in failed), None)

    @property
    def cached(self) -> bool:
        """Whether nothing had to be sent."""
        return all(answer.cached for answer in self.answers)


def by_question(answers: Sequence[Answer[V]], samples: int) -> Iterator[Replies[V]]:
    """The answers to many ``both_sides`` in a row, apart again."""
    size = len(SIDES) * samples
    return (Replies(answers[start : start + size]) for start in range(0, len(answers), size))
