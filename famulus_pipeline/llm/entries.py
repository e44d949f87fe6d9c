"""What a request is cached under, what its entry amounts to, and what to ask next."""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar

import orjson

from famulus_pipeline.llm.cache import Entry
from famulus_pipeline.llm.dialects import Prompt
from famulus_pipeline.llm.models import Model, identity
from famulus_pipeline.llm.replies import read_reply, without_thinking
from famulus_pipeline.llm.request import Answer, Outcome, Request
from famulus_pipeline.project.hashing import digest

T = TypeVar("T")

#: Replies to one request, the first included, before it stays unusable.
MOST_ASKS = 3
_GROWTH = 2

_loaded = lru_cache(maxsize=256)(orjson.loads)


def keys_of(model: Model, requests: Iterable[Request[Any]]) -> list[str]:
    """For each request, the hash of all that could change its answer."""
    asked = (model.server, identity(model.name), dict(model.parameters))
    # Thousands of requests share a long system prompt, which is hashed once.
    fixed_parts: dict[tuple[object, ...], str] = {}
    keys = []
    for request in requests:
        if request.purpose is None:
            keys.append(os.urandom(16).hex())
            continue
        schema = orjson.dumps(request.schema, default=dict)
        fixed = (request.system, request.purpose, float(request.temperature), request.max_tokens)
        if (fixed, schema) not in fixed_parts:
            fixed_parts[fixed, schema] = digest(asked, fixed, schema.decode())
        whole = f"{fixed_parts[fixed, schema]} {request.sample} {request.user}"
        keys.append(hashlib.sha256(whole.encode()).hexdigest()[:32])
    return keys


def answer_from(request: Request[T], entry: Entry, *, cached: bool) -> Answer[T]:
    """Judge a stored reply. Only text is stored, so a better parser costs no new request."""
    outcome, value, reason = _judge(request, entry)
    return Answer(
        key=entry.key,
        outcome=outcome,
        value=value,
        reason=reason,
        model=entry.model,
        parameters=_loaded(entry.parameters),
        tokens_in=entry.tokens_in,
        tokens_out=entry.tokens_out,
        latency=entry.latency,
        retries=entry.retries,
        cached=cached,
    )


def is_settled(answer: Answer[Any], entry: Entry) -> bool:
    """Whether there is nothing more to ask."""
    return answer.outcome in ("ok", "refused") or entry.asks >= MOST_ASKS


def next_prompt(model: Model, request: Request[Any], entry: Entry | None) -> Prompt:
    """The request as it is put first, or after the unusable reply in ``entry``."""
    user = request.user
    max_tokens = model.parameters.get("max_tokens", request.max_tokens)
    seed = model.parameters.get("seed", 0) + request.sample
    if entry:
        outcome, _, reason = _judge(request, entry)
        seed += 1000 * entry.asks
        if outcome in ("truncated", "empty"):  # thinking can use up the whole allowance
            max_tokens *= _GROWTH**entry.asks
        if outcome != "truncated":
            user += f"\n\nYour last reply was of no use: {reason}. Reply in the required form only."
    return Prompt(request.system, user, request.schema, request.temperature, max_tokens, seed)


def _judge(request: Request[T], entry: Entry) -> tuple[Outcome, T | None, str | None]:
    if entry.finish == "refusal":
        return "refused", None, "the model or its provider refused"
    if entry.finish == "length":
        return "truncated", None, "it broke off at the token limit"
    if not (text := without_thinking(entry.text.strip())):
        return "empty", None, "it was empty"
    try:
        return "ok", read_reply(request, text), None
    except ValueError as error:
        return "invalid", None, " ".join(str(error).split())[:300]
