"""The judge that answers from a reading."""

from collections.abc import Sequence
from functools import cache

from famulus_pipeline.argument.graph import Step, closure
from famulus_pipeline.argument.judges.protocol import Judgement, Question
from famulus_pipeline.argument.passage import Reading


class Oracle:
    """Takes a reading's steps and restatements for the only rules of meaning."""

    def __init__(self, reading: Reading) -> None:
        self._steps = reading.as_steps() + [
            Step((one,), other)
            for equals in reading.restatements
            for one in equals
            for other in equals
        ]
        self._closure = cache(lambda given: closure(given, self._steps))

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]:
        return [self._judge(question) for question in questions]

    def _judge(self, question: Question) -> Judgement:
        ids = [unit.id for unit in question.statements]
        known = {cell: self._is_impossible(ids, cell) for cell in question.cells}
        return Judgement(known, missing=self._missing(frozenset(ids[:-1]), ids[-1]))

    def _is_impossible(self, ids: list[str], cell: str) -> bool:
        true = frozenset(id for id, value in zip(ids, cell, strict=True) if value == "T")
        return any(id in self._closure(true) for id in ids if id not in true)

    def _missing(self, premises: frozenset[str], conclusion: str) -> str | None:
        for step in self._steps:
            if step.supplied and step.conclusion == conclusion and premises >= set(step.premises):
                return step.supplied
        return None
