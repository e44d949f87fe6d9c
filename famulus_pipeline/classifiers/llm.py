"""``llm:MODEL``: a language model judges pairs or whole lists, by their cells or by label."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from famulus_pipeline.llm.models import price_of
from famulus_pipeline.llm.prompts import (
    as_data,
    load_prompt,
    object_schema,
    prompt_sha256,
    relations,
)
from famulus_pipeline.llm.request import Answer, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.logic.relations import CELLS, LABELS, RELATIONS, label_of
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import ANSWERS, conform

#: A longer list is asked in parts, so that prompt and reply fit into a small context window.
LONGEST_LIST = 20

_USUAL_TOKENS = {"cells": 45, "label": 25}
_RULE = {"type": "string"}
_CELL = {"type": "string", "enum": ["possible", "impossible"]}
_JUDGEMENT_SCHEMAS = {
    # The rule comes first, so that the model has named it before it decides.
    "cells": object_schema(rule=_RULE, **dict.fromkeys(CELLS, _CELL)),
    "label": object_schema(rule=_RULE, label={"type": "string", "enum": list(LABELS)}),
}


class Judgement(NamedTuple):
    """A model's view of one pair."""

    predicted: str
    detail: str


Judgements = tuple[Judgement, ...]


class LlmClassifier:
    """Asks ``spec.model`` through a session, and so through the answer cache."""

    def __init__(self, spec: ClassifierSpec, session: Session, *, private: bool = False) -> None:
        self._model = spec.model or ""
        self._mode = spec.mode
        self._decide = spec.decide
        self._session = session
        self._private = private
        self._answers: list[Answer[Judgements]] = []
        self._system = system_prompt(spec.mode, spec.decide)
        sample = self._request("", [""])
        template = prompt_sha256(sample.system, sample.user, as_data(sample.schema))
        self.version = template[:12]
        self.properties = {
            "temperature": sample.temperature,
            "seed": sample.sample,
            "max_tokens": sample.max_tokens,
            "template_sha256": template,
            "relations_sha256": prompt_sha256(relations()),
        }

    def requests(self, questions: pl.DataFrame) -> list[Request[Judgements]]:
        """What ``predict`` would ask."""
        return [
            self._request(probe, sentences)
            for _, probe, sentences in probe_lists(questions, self._mode)
        ]

    def predict(self, questions: pl.DataFrame) -> pl.DataFrame:
        """A row of ``ANSWERS`` for each question."""
        lists = list(probe_lists(questions, self._mode))
        requests = [self._request(probe, sentences) for _, probe, sentences in lists]
        answers = self._session.ask(self._model, requests)
        self._answers += answers
        rows = [
            (row, *judgement, answer.cached, answer.key)
            for (numbers, _, _), answer in zip(lists, answers, strict=True)
            for row, judgement in zip(numbers, _judgements(answer, len(numbers)), strict=True)
        ]
        columns = ["row", "predicted", "detail", "cached", "key"]
        frame = pl.DataFrame(rows, columns, orient="row").sort("row")
        keys = pl.concat_list(pl.col("key").cast(pl.String))
        return conform(frame.with_columns(answer_keys=keys), ANSWERS)

    def usage(self) -> dict[str, Any]:
        """Requests, tokens, latency and cost of all that was predicted so far."""
        return usage(self._answers, price_of(self._session.project, self._model))

    def _request(self, probe: str, sentences: Sequence[str]) -> Request[Judgements]:
        if self._mode == "pair":
            user, schema = _pair(sentences[0], probe), _JUDGEMENT_SCHEMAS[self._decide]
        else:
            user, schema = _list(sentences, probe), _list_schema(self._decide, len(sentences))
        parse = _read_pair if self._mode == "pair" else _read_list
        return Request(
            system=self._system,
            user=user,
            schema=schema,
            parse=parse,
            usual_tokens_out=_USUAL_TOKENS[self._decide] * len(sentences),
            private=self._private,
        )


def probe_lists(questions: pl.DataFrame, mode: str) -> Iterator[tuple[list[int], str, list[str]]]:
    """What goes into one request: row numbers, the probe, and the sentences in their order."""
    if mode == "pair":
        for row, (sentence, probe) in enumerate(questions["sentence", "probe"].iter_rows()):
            yield [row], probe, [sentence]
        return
    lists = (
        questions.with_row_index("row")
        .group_by("probe_id", "probe", maintain_order=True)
        .agg(pl.col("row", "sentence").sort_by("position", maintain_order=True))
    )
    for _, probe, rows, sentences in lists.iter_rows():
        for start in range(0, len(rows), LONGEST_LIST):
            part = slice(start, start + LONGEST_LIST)
            yield rows[part], probe, sentences[part]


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
        sentences = [sentence for sentence, _, _ in example["sentences"]]
        replies = [_model_reply(rule, label, decide) for _, rule, label in example["sentences"]]
        if mode == "list":
            yield f"{_list(sentences, example['probe'])}\n{as_data(_numbered(replies))}"
        else:
            for sentence, reply in zip(sentences, replies, strict=True):
                yield f"{_pair(sentence, example['probe'])}\n{as_data(reply)}"


def _model_reply(rule: str, label: str, decide: str) -> dict[str, str]:
    if decide == "label":
        return {"rule": rule, "label": label}
    impossible = RELATIONS[label].impossible
    return {"rule": rule} | {c: "impossible" if c in impossible else "possible" for c in CELLS}


def _pair(sentence: str, probe: str) -> str:
    return as_data({"S": sentence, "P": probe})


def _list(sentences: Sequence[str], probe: str) -> str:
    return as_data({"P": probe, **_numbered(sentences)})


def _numbered(items: Sequence[object]) -> dict[str, object]:
    return {f"S{number}": item for number, item in enumerate(items, 1)}


@cache
def _list_schema(decide: str, length: int) -> dict[str, Any]:
    """A key for each sentence, so that a server which enforces schemas cannot miss one."""
    return object_schema(**_numbered([_JUDGEMENT_SCHEMAS[decide]] * length))


def _judgement(reply: Mapping[str, str]) -> Judgement:
    if "label" in reply:
        return Judgement(reply["label"], reply["rule"])
    impossible = [cell for cell in CELLS if reply[cell] == "impossible"]
    if label := label_of(impossible):
        return Judgement(label, reply["rule"])
    # This is a judgement, if a bad one. Asking again until it improves would flatter the model.
    return Judgement("invalid", f"no relation has just {' '.join(impossible)} impossible")


def _read_pair(reply: Mapping[str, str]) -> Judgements:
    return (_judgement(reply),)


def _read_list(reply: Mapping[str, Mapping[str, str]]) -> Judgements:
    return tuple(map(_judgement, reply.values()))


def _judgements(answer: Answer[Judgements], count: int) -> Judgements:
    if answer.value is not None:
        return answer.value
    if answer.outcome == "error":
        return (Judgement("error", answer.reason or ""),) * count
    return (Judgement("invalid", f"{answer.outcome} reply: {answer.reason}"),) * count
