"""The judge that answers from somebody's reading of an argument."""

from collections.abc import Sequence
from functools import cache

from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.logic.steps import Step, closure


class Oracle:
    """Takes these steps, between the ids of statements, for the only rules of meaning."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._attacks = {(step.assumed, step.conclusion) for step in steps if step.kind == "attack"}
        self._closure = cache(lambda given: closure(given, steps))

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]:
        return [self._judge(question) for question in questions]

    def _judge(self, question: Question) -> Judgement:
        ids = [statement.id for statement in question.statements]
        known = {cell: self._is_impossible(ids, cell) for cell in question.cells}
        return Judgement(known, missing=self._missing(frozenset(ids[:-1]), ids[-1]))

    def _is_impossible(self, ids: list[str], cell: str) -> bool:
        true = frozenset(id for id, value in zip(ids, cell, strict=True) if value == "T")
        if "F" not in cell:
            return (frozenset(ids[:-1]), ids[-1]) in self._attacks
        return any(id in self._closure(true) for id in ids if id not in true)

    def _missing(self, premises: frozenset[str], conclusion: str) -> str | None:
        for step in self._steps:
            fits = step.conclusion == conclusion and premises >= set(step.premises)
            if fits and step.supplied and step.kind == "support":
                return step.supplied
        return None
