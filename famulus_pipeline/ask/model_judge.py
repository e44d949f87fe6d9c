"""A language model as the judge of passages. It gets them in lists, each with its neighbours."""

from collections.abc import Mapping
from textwrap import shorten
from typing import Any

import polars as pl

from famulus_pipeline.judges.cells import TEXT, numbered
from famulus_pipeline.judges.model import unanswered
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.tables import ANSWERS, conform

#: With their neighbours, so many passages fit into a small context window.
_LONGEST_LIST = 12
_NEIGHBOUR_WIDTH = 240
_USUAL_TOKENS = 25
# The reason comes first, so that the model has given it before it decides.
_JUDGEMENT = object_schema(rule=TEXT, label={"type": "string", "enum": list(LABELS)})


def requests_for(passages: pl.DataFrame, *, private: bool) -> list[Request[dict[str, Any]]]:
    """The requests on the shortlist of one claim, which is in the column ``probe``."""
    return [
        Request(
            system=load_prompt(__file__, "prompt.txt"),
            user=as_data({"P": some["probe"][0], **numbered("S", map(_worded, some.to_dicts()))}),
            schema=object_schema(**numbered("S", [_JUDGEMENT] * len(some))),
            parse=dict,
            usual_tokens_out=_USUAL_TOKENS * len(some),
            purpose="ask",
            private=private,
        )
        for some in passages.iter_slices(_LONGEST_LIST)
    ]


def judge_by_model(
    session: Session, model: str, requests: list[Request[dict[str, Any]]], listener: Listener
) -> pl.DataFrame:
    """``ANSWERS`` for the passages of these requests, in order."""
    if listener.approve:
        listener.approve(session.estimate(model, requests))
    rows = []
    for request, answer in zip(requests, session.ask(model, requests), strict=True):
        for name in (request.schema or {})["required"]:
            if answer.value is None:
                failure = unanswered(answer)
                rows.append((failure.fault, failure.rule))
            else:
                rows.append((answer.value[name]["label"], answer.value[name]["rule"]))
    return conform(pl.DataFrame(rows, ["predicted", "detail"], orient="row"), ANSWERS)


def _worded(passage: Mapping[str, Any]) -> dict[str, str]:
    # Of the sentence before, the end is what this one goes on from.
    before = shorten((passage["before"] or "")[::-1], _NEIGHBOUR_WIDTH, placeholder=" …")[::-1]
    page = passage["provenance"][0] if passage["provenance"] else {}
    parts = {
        "source": ", ".join(filter(None, [page.get("author"), page.get("title")]))
        or passage["document"],
        "before": before,
        "sentence": passage["reading"],
        "after": shorten(passage["after"] or "", _NEIGHBOUR_WIDTH // 2, placeholder=" …"),
    }
    return {name: text for name, text in parts.items() if text}
