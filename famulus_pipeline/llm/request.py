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
    billed: Mapping[str, int] = field(default_factory=dict)
    """The same tokens by their price, such as ``cached_input`` or ``batch output``."""
    latency: float | None = None
    """None for an error, and for a reply that came in a batch."""
    retries: int = 0
    """Requests beyond the first, after a fault or an unusable reply."""
    cached: bool = False
    seconds: float = 0.0
    """Its share of the time that this session spent sending; 0 if cached."""


@dataclass(frozen=True)
class Estimate:
    """The work that the cache cannot answer. Tokens, and so the cost, are a rough guess.

    Estimates add up, and a sum keeps its models apart::

        total = session.estimate(writer, drafts) + session.estimate(verifier, checks)
        for model, own in total.by_model.items():
            print(f"{model}: {own}")
    """

    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    """The part of ``tokens_in`` that the provider should read from its prompt cache."""
    cost: float | None = None
    """At the prices of cached input and of batches; None if a model that is asked has none."""
    waiting: int = 0
    """Further requests, which are paid for and wait in a provider's batch."""
    by_model: Mapping[str, "Estimate"] = field(default_factory=dict, compare=False, repr=False)
    """The share of each model, under the name by which it was asked."""

    @property
    def tokens(self) -> int:
        """In and out together."""
        return self.tokens_in + self.tokens_out

    def __add__(self, other: "Estimate") -> "Estimate":
        costs = [each.cost for each in (self, other) if each.requests or each.cost is not None]
        by_model = dict(self.by_model)
        for model, own in other.by_model.items():
            by_model[model] = by_model.get(model, Estimate()) + own
        return Estimate(
            self.requests + other.requests,
            self.tokens_in + other.tokens_in,
            self.tokens_out + other.tokens_out,
            self.tokens_cached + other.tokens_cached,
            sum(filter(None, costs), 0.0) if costs and None not in costs else None,
            self.waiting + other.waiting,
            by_model,
        )

    @property
    def details(self) -> list[str]:
        """The tokens, the cost and what waits, in words, as far as there are any."""
        parts = []
        if self.requests:
            cached = f" ({self.tokens_cached:,} of them cached)" if self.tokens_cached else ""
            parts.append(f"about {self.tokens_in:,} tokens in{cached} and {self.tokens_out:,} out")
        if self.requests and self.cost is not None:
            parts.append(f"cost about {self.cost:,.{2 if self.cost >= 0.1 else 4}f}")
        if self.waiting:
            parts.append(f"{self.waiting:,} more waiting in a batch")
        return parts

    def __str__(self) -> str:
        requests = "1 request" if self.requests == 1 else f"{self.requests:,} requests"
        return ", ".join([requests, *self.details])
