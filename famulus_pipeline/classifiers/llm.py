"""``llm:MODEL``: a language model judges pairs or whole lists, by their cells or by label."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl

from famulus_pipeline.judges.bilateral import BilateralJudge
from famulus_pipeline.judges.cells import TEXT, cells_schema, numbered, read_cells, write_cells
from famulus_pipeline.judges.model import Ask, ModelJudge, Reply, unanswered
from famulus_pipeline.judges.protocol import Judgement, Question, pair
from famulus_pipeline.llm.models import price_of
from famulus_pipeline.llm.prompts import (
    as_data,
    load_prompt,
    object_schema,
    prompt_sha256,
    relations,
)
from famulus_pipeline.llm.request import Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.logic.relations import CELLS, LABELS, RELATIONS, known_cells, label_of
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import ANSWERS, conform

#: A longer list is asked in parts, so that prompt and reply fit into a small context window.
LONGEST_LIST = 20

_USUAL_TOKENS = {"cells": 45, "label": 25}
_SCHEMAS = {
    "cells": cells_schema(CELLS),
    "label": object_schema(rule=TEXT, label={"type": "string", "enum": list(LABELS)}),
}


class LlmClassifier:
    """Asks ``spec.model`` through a session, and so through the answer cache."""

    def __init__(self, spec: ClassifierSpec, session: Session, *, private: bool = False) -> None:
        self._lists, self._private = spec.mode == "list", private
        self._price = price_of(session.project, spec.model or "")
        ask = partial(session.ask, spec.model or "")
        bilateral = spec.decide == "bilateral"
        self._judge: ModelJudge = (
            BilateralJudge(ask, LONGEST_LIST, spec.samples, spec.policy)
            if bilateral
            else PairJudge(ask, spec.mode, spec.decide)
        )
        first, *others = self._judge.requests([pair("", "")])
        rest = [others[0].system] if bilateral else [first.user, as_data(first.schema)]
        template = prompt_sha256(first.system, *rest)
        self.version = template[:12]
        self.properties = {
            "temperature": first.temperature,
            "seed": first.sample,
            "max_tokens": first.max_tokens,
            **({"samples": spec.samples, "policy": spec.policy} if bilateral else {}),
            "template_sha256": template,
            "relations_sha256": prompt_sha256(relations()),
        }

    def requests(self, questions: pl.DataFrame) -> list[Request[Any]]:
        """What ``predict`` would ask."""
        return self._judge.requests(list(self._pairs(questions).values()))

    def predict(self, questions: pl.DataFrame) -> pl.DataFrame:
        """A row of ``ANSWERS`` for each question."""
        pairs = self._pairs(questions)
        judged = self._judge(list(pairs.values()))
        columns = {
            "row": list(pairs),
            "predicted": [each.label for each in judged],
            "confidence": [each.confidence for each in judged],
            "detail": [each.rule for each in judged],
            "cached": [all(answer.cached for answer in each.answers) for each in judged],
            "answer_keys": [" ".join(answer.key for answer in each.answers) for each in judged],
        }
        # polars builds a column of lists far faster from text than from Python's lists.
        keys = pl.col("answer_keys").cast(pl.String).str.split(" ")
        return conform(pl.DataFrame(columns).sort("row").with_columns(keys), ANSWERS)

    def usage(self) -> dict[str, Any]:
        """Requests, tokens, latency and cost of all that was predicted so far."""
        return usage(self._judge.answers, self._price)

    def _pairs(self, questions: pl.DataFrame) -> dict[int, Question]:
        """The questions by their row, those of a list in the order of their positions."""
        rows = questions.with_row_index("row")
        if self._lists:
            rows = rows.sort(pl.min("row").over("probe_id"), "position", maintain_order=True)
        return {
            row: pair(sentence, probe, (id, probe) if self._lists else None, private=self._private)
            for row, id, sentence, probe in rows["row", "probe_id", "sentence", "probe"].rows()
        }


class PairJudge(ModelJudge):
    """Asks once, with worked examples, for the four cells or for the label that stands for them."""

    def __init__(self, ask: Ask, mode: str, decide: str) -> None:
        super().__init__(ask, LONGEST_LIST)
        self._mode, self._decide = mode, decide

    def _word(self, batch: list[Question]) -> list[Request[Any]]:
        sentences = [question.statements[0].text for question in batch]
        request = Request(
            system=system_prompt(self._mode, self._decide),
            user=_shown(self._mode, sentences, batch[0].statements[1].text),
            schema=_schema(self._mode, self._decide, len(batch)),
            parse=dict,
            usual_tokens_out=_USUAL_TOKENS[self._decide] * len(batch),
            private=batch[0].private,
        )
        return [request]

    def _read(self, batch: list[Question], answers: list[Reply]) -> list[Judgement]:
        if (reply := answers[0].value) is None:
            return [unanswered(answers[0])] * len(batch)
        replies = [reply] if self._mode == "pair" else reply.values()
        return [_judgement(each, answers) for each in replies]


@cache
def system_prompt(mode: str, decide: str) -> str:
    """The fixed text: task, definitions, form of the reply, and worked examples in that form."""
    return load_prompt(
        __file__,
        "prompts/judge.txt",
        decision=load_prompt(__file__, f"prompts/decide_{decide}.txt"),
        mode=load_prompt(__file__, f"prompts/mode_{mode}.txt"),
        examples="\n\n".join(_examples(mode, decide)),
    )


def _examples(mode: str, decide: str) -> Iterator[str]:
    for example in read_json(Path(__file__).parent / "prompts" / "examples.json")["lists"]:
        replies = {
            sentence: {"rule": rule, "label": label}
            if decide == "label"
            else {"rule": rule} | write_cells(CELLS, RELATIONS[label].impossible)
            for sentence, rule, label in example["sentences"]
        }
        if mode == "list":
            shown = _shown(mode, list(replies), example["probe"])
            yield f"{shown}\n{as_data(numbered('S', replies.values()))}"
        else:
            for sentence, reply in replies.items():
                yield f"{_shown(mode, [sentence], example['probe'])}\n{as_data(reply)}"


def _shown(mode: str, sentences: Sequence[str], probe: str) -> str:
    if mode == "pair":
        return as_data({"S": sentences[0], "P": probe})
    return as_data({"P": probe, **numbered("S", sentences)})


@cache
def _schema(mode: str, decide: str, length: int) -> dict[str, Any]:
    one = _SCHEMAS[decide]
    return one if mode == "pair" else object_schema(**numbered("S", [one] * length))


def _judgement(reply: Mapping[str, str], answers: list[Reply]) -> Judgement:
    known = known_cells([reply["label"]]) if "label" in reply else read_cells(CELLS, reply)
    if label_of(impossible := [cell for cell in CELLS if known[cell]]):
        return Judgement(known, reply["rule"], answers=answers)
    # This is a judgement, if a bad one. Asking again until it improves would flatter the model.
    detail = f"no relation has just {' '.join(impossible)} impossible"
    return Judgement(known, detail, answers=answers)
