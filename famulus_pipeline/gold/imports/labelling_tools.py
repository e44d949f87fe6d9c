"""Exports of Label Studio and Argilla, as rows of the plain form: one for each submitted answer.

What a model has proposed there, as a prediction or a suggestion, is never taken for gold.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from famulus_pipeline.gold.imports.pair import LABEL_WORDS
from famulus_pipeline.project.rows import Row, keyword

LABEL_STUDIO = ("data", "annotations")
ARGILLA = ("fields", "responses")
TEXT_COLUMNS = (("sentence", "probe"), ("premise", "hypothesis"), ("sentence1", "sentence2"))
#: Label Studio's CSV and JSON-MIN, and Argilla's flattened records, have the texts at the top.
LAYOUTS = (LABEL_STUDIO, ARGILLA, *TEXT_COLUMNS)
_OF_LABEL_STUDIO = {"annotation_id", "annotator"}

#: The answers to each question of the labelling form.
_Answers = dict[str, list[str]]


def tool_of(first: Row, layout: Sequence[str]) -> str | None:
    """The tool that exported the table with this first row, if one did."""
    if layout == LABEL_STUDIO or first.values.keys() >= _OF_LABEL_STUDIO:
        return "Label Studio"
    flattened = any(column.endswith(".responses") for column in first.values)
    return "Argilla" if layout == ARGILLA or flattened else None


def plain_rows(rows: Sequence[Row], layout: Sequence[str]) -> tuple[list[Row], Counter[str]]:
    """The rows, and the count of the records that gave none, by reason."""
    # Argilla's JSON does not mark a draft, but leaves its record pending.
    finishes = layout == ARGILLA and any(row.values.get("status") == "completed" for row in rows)
    done = [row for row in rows if not (finishes and row.values.get("status") == "pending")]
    records = [_record(row, layout) for row in done]
    question = _question(records)
    plain, skipped = [], Counter({"still pending": len(rows) - len(done)})
    for row, answers in records:
        texts = next((pair for pair in TEXT_COLUMNS if row.values.keys() >= set(pair)), None)
        if texts is None:
            raise row.error("name the two texts sentence and probe, or premise and hypothesis.")
        values = {key: value for key, value in row.values.items() if key not in (*texts, question)}
        values |= {"sentence": row.values[texts[0]], "probe": row.values[texts[1]]}
        plain += [replace(row, values=values | {"label": a}) for a in answers.get(question, [])]
        skipped["no submitted label"] += not answers.get(question)
    return plain, +skipped


def _record(row: Row, layout: Sequence[str]) -> tuple[Row, _Answers]:
    """The texts with their other data, and the answers."""
    answers: _Answers = defaultdict(list)
    try:
        data = row.values
        if layout == LABEL_STUDIO:
            data, given = row.values["data"], _annotations(row.values["annotations"] or [])
        elif layout == ARGILLA:
            data = {"id": data.get("id"), **(data.get("metadata") or {}), **data["fields"]}
            given = _responses(row.values["responses"] or {})
        else:
            given = _columns(row.values, layout)
        for question, value in given:
            if answer := _answer(value):
                answers[keyword(question)].append(answer)
        return replace(row, values={keyword(key): value for key, value in data.items()}), answers
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise row.error("this is not a record as Label Studio or Argilla exports it.") from error


def _annotations(annotations: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    submitted = [each for each in annotations if not each.get("was_cancelled")]
    for annotation in [each for each in submitted if each.get("ground_truth")] or submitted:
        for result in annotation["result"]:
            if "choices" in result.get("value", {}):
                yield result.get("from_name", "label"), result["value"]


def _responses(responses: Mapping[str, list[dict[str, Any]]]) -> Iterator[tuple[str, Any]]:
    for question, given in responses.items():
        for response in given or []:
            if response.get("status") in (None, "submitted"):
                yield question, response["value"]


def _columns(values: Mapping[str, Any], layout: Sequence[str]) -> Iterator[tuple[str, Any]]:
    for column, value in values.items():
        if column.endswith(".responses") and value:
            states = values.get(f"{column}.status") or [None] * len(value)
            given = [{"value": v, "status": s} for v, s in zip(value, states, strict=True)]
            yield from _responses({column.removesuffix(".responses"): given})
        elif "annotation_id" in values and column not in layout[:2]:
            yield column, value


def _answer(value: Any) -> str:
    """One label, or several ticked ones joined by ``|``."""
    if isinstance(value, str) and value.startswith('{"choices"'):
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(value)
    value = value.get("choices") if isinstance(value, dict) else value
    if isinstance(value, list):
        return "|".join(map(str, value))
    return "" if value is None else str(value).strip()


def _question(records: Sequence[tuple[Row, _Answers]]) -> str:
    """The question whose answers are the labels. A form may also ask for a comment or a rating."""
    questions = {question for _, answers in records for question in answers}
    labelling = {
        question
        for _, answers in records
        for question, given in answers.items()
        if any(keyword(answer.partition("|")[0]) in LABEL_WORDS for answer in given)
    }
    if "label" in questions or not records:
        return "label"
    if len(found := sorted(labelling or questions)) == 1:
        return found[0]
    among = f" Which of {', '.join(found)} is it? Name it label." if found else " Name one label."
    raise records[0][0].error(f"no column or question is plainly the one with the labels.{among}")
