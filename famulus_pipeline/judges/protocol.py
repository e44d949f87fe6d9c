"""What a judge is asked and what it answers."""

from collections.abc import Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from famulus_pipeline.llm.request import Answer
from famulus_pipeline.logic.bilateral import decide
from famulus_pipeline.logic.relations import CELLS


class Statement(NamedTuple):
    """A sentence or clause, in normalised spelling."""

    text: str
    id: str = ""
    part_of: str | None = None
    """The whole sentence, if this is a clause."""


class Question(NamedTuple):
    """Which of these cells are impossible?"""

    statements: tuple[Statement, ...]
    """One for each letter of a cell: S and P, or the premises and then the conclusion."""
    cells: tuple[str, ...] = CELLS
    group: Hashable = None
    """A model gets the questions of one group in one request, and each other question alone."""
    private: bool = False
    """Whether the text must stay on this machine."""
    definitions: tuple[str, ...] = ()
    """The author's own, which count as rules of meaning."""
    supposing: str | None = None
    """A supposition that is in force for all the statements."""
    context: str | None = None
    """The text around the statements. It tells what their words refer to, and no more."""


class Judgement(NamedTuple):
    """A judge's answer to one question."""

    known: Mapping[str, bool]
    """The cells that it could decide, each as ``cell: is impossible``."""
    rule: str = ""
    """The rule of meaning that it names, or why there is no answer."""
    fault: str | None = None
    """``invalid`` for an unusable reply, ``error`` for a request that failed or waits."""
    missing: str | None = None
    """An unstated premise with which the premises would suffice."""
    grounds: Mapping[str, str] = MappingProxyType({})
    """For a known cell, the rule that excludes it or a situation in which it holds."""
    disputed: tuple[str, ...] = ()
    """The cells for which it gave both a rule and a situation."""
    confidence: float | None = None
    answers: Sequence[Answer[Any]] = ()
    """The replies of a language model from which it was read."""

    @property
    def impossible(self) -> list[str] | None:
        """The cells that it found impossible; None if it decided no cell at all."""
        return [cell for cell, out in self.known.items() if out] if self.known else None

    @property
    def label(self) -> str:
        """For a pair, the relation that the cells leave; else ``abstain``, or the fault."""
        return self.fault or decide(self.known)


class Judge(Protocol):
    """Marks cells. It gives a judgement for each question, in order."""

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]: ...


def pair(sentence: str, probe: str, group: Hashable = None, *, private: bool = False) -> Question:
    """The question on the four cells of a sentence and a probe."""
    return Question((Statement(sentence), Statement(probe)), CELLS, group, private)
