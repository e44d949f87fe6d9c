"""From a reply to a cache entry, from an entry to an answer, and what to ask next."""

from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import orjson

from famulus_pipeline.llm.billing import Billed, bill
from famulus_pipeline.llm.cache import CacheEntry
from famulus_pipeline.llm.dialects import Prompt, Reply
from famulus_pipeline.llm.models import Model
from famulus_pipeline.llm.replies import misplaced_json, read_reply, without_thinking
from famulus_pipeline.llm.request import Answer, Outcome, Request

T = TypeVar("T")

#: Replies to one request, the first included, before it stays unusable.
MOST_ASKS = 3
_GROWTH = 2

_loaded = lru_cache(maxsize=1024)(orjson.loads)


class Asked(NamedTuple):
    """What the cache keeps of a request."""

    key: str
    purpose: str | None
    question: str
    parameters: str
    """As sent, in JSON."""


def entry_after(
    last: CacheEntry | None,
    model: Model,
    asked: Asked,
    reply: Reply,
    latency: float | None = None,
    retries: int = 0,
) -> CacheEntry:
    """The entry that holds this reply, and adds what it took to what the earlier ones took."""
    tokens_in, tokens_out = reply.tokens_in or 0, reply.tokens_out or 0
    billed = bill(tokens_in, tokens_out, reply.tokens_cached, reply.tokens_written, reply.tier)
    return CacheEntry(
        **asked._asdict(),
        server=model.server,
        asked_model=model.served_name,
        text=reply.text,
        finish=reply.finish,
        model=reply.model,
        tokens_in=_sum(reply.tokens_in, last.tokens_in if last else 0),
        tokens_out=_sum(reply.tokens_out, last.tokens_out if last else 0),
        latency=_sum(latency, last.latency if last else 0),
        asks=last.asks + 1 if last else 1,
        retries=retries + (last.retries + 1 if last else 0),
        answered_at=datetime.now(UTC).isoformat(timespec="seconds"),
        billed=orjson.dumps(billed + Counter(_billed(last)) if last else billed).decode(),
    )


def answer_from(request: Request[T], entry: CacheEntry, *, cached: bool) -> Answer[T]:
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
        billed=_billed(entry),
        latency=entry.latency,
        retries=entry.retries,
        cached=cached,
    )


def is_settled(answer: Answer[Any], entry: CacheEntry) -> bool:
    """Whether there is nothing more to ask."""
    return answer.outcome in ("ok", "refused") or entry.asks >= MOST_ASKS


def next_prompt(model: Model, request: Request[Any], entry: CacheEntry | None) -> Prompt:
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
    return Prompt(
        request.system, user, request.schema, request.temperature, max_tokens, seed, request.private
    )


def _judge(request: Request[T], entry: CacheEntry) -> tuple[Outcome, T | None, str | None]:
    if entry.finish == "refusal":
        return "refused", None, "the model or its provider refused"
    if entry.finish == "length":
        return "truncated", None, "it broke off at the token limit"
    if entry.finish == "off_schema":
        return "invalid", None, "it did not fit the schema"
    text = without_thinking(entry.text.strip())
    if not (text := text or (misplaced_json(entry.text) if request.schema else "")):
        return "empty", None, "it was empty"
    try:
        return "ok", read_reply(request, text), None
    except ValueError as error:
        return "invalid", None, " ".join(str(error).split())[:300]


def _billed(entry: CacheEntry) -> Billed:
    if entry.billed is None:
        return bill(entry.tokens_in or 0, entry.tokens_out or 0)
    billed: Billed = _loaded(entry.billed)
    return billed


def _sum(new: Any, earlier: Any) -> Any:
    return None if new is None or earlier is None else new + earlier
