"""What a judge is asked and what it answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from famulus_pipeline.argument.passage import Unit


class Question(NamedTuple):
    """Which of these cells are impossible?"""

    statements: tuple[Unit, ...]
    """The premises, then the conclusion: one for each letter of a cell."""
    cells: tuple[str, ...]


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


class Judge(Protocol):
    """Marks cells. It never gives a label."""

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]: ...
