"""What a classifier is. A ``predict`` method is enough; all else is optional."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, runtime_checkable

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

    from famulus_pipeline.llm.request import Request

PROBE_ONLY = "probe-only"


@runtime_checkable
class Classifier(Protocol):
    """Labels pairs. The attributes ``version`` and ``properties``, if any, go into its runs."""

    def predict(self, questions: "pl.DataFrame") -> "Sequence[str] | pl.DataFrame":
        """For each row of ``QUESTIONS`` a label, or a row with columns of ``ANSWERS``."""


@runtime_checkable
class Trainable(Classifier, Protocol):
    """Learns from gold. Every fold gets a new instance."""

    def fit(self, questions: "pl.DataFrame", gold: Sequence[str]) -> object:
        """Learn from ``QUESTIONS`` and their labels; partial gold has several, joined by ``|``."""


@runtime_checkable
class ModelBacked(Classifier, Protocol):
    """Asks a language model, so that answers may cost money and can be fetched ahead."""

    def requests(self, questions: "pl.DataFrame") -> "list[Request[Any]]":
        """What ``predict`` would ask for these questions."""

    def usage(self) -> dict[str, Any]:
        """Requests, tokens, latency and cost of all that was predicted so far."""


class Rows(Protocol):
    """Encoded questions, of which a fold takes some."""

    def __getitem__(self, rows: "NDArray[np.intp]", /) -> Self: ...


@runtime_checkable
class Turnable(Protocol):
    """Encoded questions that hold both orders, and so need no second encoding to be swapped."""

    def turned(self) -> Self:
        """What ``encode`` gives for each (S, P) as (P, S)."""


R = TypeVar("R", bound=Rows)


@runtime_checkable
class Learner(Protocol[R]):
    """A trainable classifier in two steps, so that the costly first one serves all folds.

    It is cross-fitted like a ``Trainable``, unless it has ``predict`` and ``works_untrained``.
    """

    def encode(self, questions: "pl.DataFrame") -> R:
        """Each question's features, which must not depend on the other questions."""

    def learn(self, rows: R, gold: Sequence[str]) -> "Callable[[R], Sequence[str] | pl.DataFrame]":
        """A function that answers encoded questions, fitted on these alone."""


AnyClassifier = Classifier | Learner[Any]
