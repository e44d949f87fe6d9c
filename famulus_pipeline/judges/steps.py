"""A language model judges triads and the steps of an argument: premises and a conclusion."""

from typing import Any

from famulus_pipeline.judges.cells import cells_schema, numbered, read_cells, spell
from famulus_pipeline.judges.model import ModelJudge, Reply, unanswered
from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request

_TOKENS_TO_THINK = 4096
_TOKENS_PER_TEST = 256


class StepJudge(ModelJudge):
    """Asks for any cells of any number of statements."""

    def _word(self, batch: list[Question]) -> list[Request[Any]]:
        system = load_prompt(__file__, "prompts/steps.txt")
        if any(map(_setting, batch)):
            system += "\n\n" + load_prompt(__file__, "prompts/setting.txt")
        request = Request(
            system=system,
            user=as_data(numbered("test", map(_test, batch))),
            schema=object_schema(**numbered("test", (cells_schema(each.cells) for each in batch))),
            parse=dict,
            max_tokens=_TOKENS_TO_THINK + _TOKENS_PER_TEST * len(batch),
            purpose="argument",
            private=batch[0].private,
        )
        return [request]

    def _read(self, batch: list[Question], answers: list[Reply]) -> list[Judgement]:
        if (replies := answers[0].value) is None:
            return [unanswered(answers[0])] * len(batch)
        return [
            Judgement(read_cells(question.cells, reply), reply["rule"], answers=answers)
            for question, reply in zip(batch, replies.values(), strict=True)
        ]


def _setting(question: Question) -> dict[str, Any]:
    parts = ("context", "definitions", "supposing")
    return {part: value for part in parts if (value := getattr(question, part))}


def _test(question: Question) -> dict[str, Any]:
    named = numbered("P", question.statements[:-1]) | {"C": question.statements[-1]}
    wholes = {name: each.part_of for name, each in named.items() if each.part_of}
    return {
        **_setting(question),
        "statements": {name: each.text for name, each in named.items()},
        **({"part of": wholes} if wholes else {}),
        "cells": {cell: spell(cell, list(named)) for cell in question.cells},
    }
