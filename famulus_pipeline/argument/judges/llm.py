"""A language model as judge."""

from collections.abc import Sequence
from typing import Any

from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.judges.protocol import Judgement, Question
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Answer, Request

_VERDICT = {"type": "string", "enum": ["possible", "impossible"]}
_TOKENS_TO_THINK = 4096
_TOKENS_PER_TEST = 256


class LlmJudge:
    """Sends the questions on one sentence together, ``per_request`` at most if that is set."""

    def __init__(self, asker: Asker, model: str, per_request: int | None = None) -> None:
        self._asker, self._model, self._per_request = asker, model, per_request

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]:
        batches = self._batches(questions)
        answers = self._asker.ask(self._model, [_request(batch) for batch in batches])
        judged = {
            question: _judgement(answer, f"test{number}", question)
            for batch, answer in zip(batches, answers, strict=True)
            for number, question in enumerate(batch, start=1)
        }
        return [judged[question] for question in questions]

    def _batches(self, questions: Sequence[Question]) -> list[list[Question]]:
        # Batching by conclusion keeps the other requests, and their cached answers, as they
        # were when one sentence changes.
        by_sentence: dict[str, list[Question]] = {}
        for question in questions:
            by_sentence.setdefault(question.statements[-1].sentence, []).append(question)
        size = self._per_request or len(questions)
        return [
            group[start : start + size]
            for group in by_sentence.values()
            for start in range(0, len(group), size)
        ]


def _request(questions: Sequence[Question]) -> Request[dict[str, Any]]:
    tests = {f"test{number}": question for number, question in enumerate(questions, start=1)}
    replies = {
        name: object_schema(rule={"type": "string"}, **dict.fromkeys(question.cells, _VERDICT))
        for name, question in tests.items()
    }
    return Request(
        system=load_prompt(__file__, "cells.txt"),
        user=as_data({name: _spelt_out(question) for name, question in tests.items()}),
        schema=object_schema(**replies),
        parse=dict,
        max_tokens=_TOKENS_TO_THINK + _TOKENS_PER_TEST * len(questions),
    )


def _spelt_out(question: Question) -> dict[str, Any]:
    names = [*(f"P{number}" for number in range(1, len(question.statements))), "C"]
    units = dict(zip(names, question.statements, strict=True))
    contexts = {name: unit.context for name, unit in units.items() if unit.context}
    return {
        "statements": {name: unit.reading for name, unit in units.items()},
        **({"part of": contexts} if contexts else {}),
        "cells": {
            cell: ", ".join(
                f"{name} {'true' if value == 'T' else 'false'}"
                for name, value in zip(names, cell, strict=True)
            )
            for cell in question.cells
        },
    }


def _judgement(answer: Answer[dict[str, Any]], test: str, question: Question) -> Judgement:
    if answer.value is None:
        fault = "error" if answer.outcome == "error" else "invalid"
        return Judgement({}, answer.reason or answer.outcome, fault)
    reply = answer.value[test]
    return Judgement({cell: reply[cell] == "impossible" for cell in question.cells}, reply["rule"])
