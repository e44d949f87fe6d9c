"""What is asked of a model, and what comes back, in terms that no provider shapes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

T = TypeVar("T")

#: ``error`` means that there is no reply, and the next call asks again. The others are cached.
Outcome = Literal["ok", "invalid", "truncated", "empty", "refused", "error"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Request(Generic[T]):
    """One question. Fixed text belongs in ``system``, where providers can cache it."""

    system: str
    user: str
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply. The model never sees it, so describe it in ``system``."""
    parse: Callable[[Any], T]
    """From JSON that fits the schema (or the text, without a schema) to the value.

    It raises ``ValueError`` for an unusable reply; the model is told why and asked again.
    """
    temperature: float = 0.0
    max_tokens: int = 4096
    """Thinking included. It is raised when a reply breaks off."""
    usual_tokens_out: int = 100
    """For estimates, until the model has given answers of this purpose."""
    sample: int = 0
    """Tells repeated draws of one question apart, and is their seed."""
    purpose: str | None = "benchmark"
    """The part of the cache that keeps the answer, which is counted and cleared alone.

    With None the model is asked afresh, and nothing is kept.
    """
    private: bool = False
    """Whether the text must stay on this machine."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Answer(Generic[T]):
    """The result of a request, over all the times that it had to be asked."""

    key: str
    """Its place in the cache."""
    outcome: Outcome
    value: T | None = None
    """None unless the outcome is ``ok``."""
    reason: str | None = None
    """Why there is no value; for an error, with the remedy."""
    fault: str | None = None
    """The kind of an error, such as ``rate_limit`` or ``too_long``."""
    model: str | None = None
    """The model that answered, as the server names it."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that were really sent."""
    tokens_in: int | None = None
    tokens_out: int | None = None
    latency: float | None = None
    retries: int = 0
    """Requests beyond the first, after a fault or an unusable reply."""
    cached: bool = False
    seconds: float = 0.0
    """Its share of the time that this session spent sending; 0 if cached."""


@dataclass(frozen=True)
class Estimate:
    """The work that the cache cannot answer. Tokens are a rough guess."""

    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def tokens(self) -> int:
        """In and out together."""
        return self.tokens_in + self.tokens_out

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.requests + other.requests,
            self.tokens_in + other.tokens_in,
            self.tokens_out + other.tokens_out,
        )
