"""What a set of answers took: requests, tokens, time and money."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from famulus_pipeline.llm.billing import bill, cached_tokens, cost_of
from famulus_pipeline.llm.request import Answer
from famulus_pipeline.project.settings import Price


def usage(answers: Iterable[Answer[Any]], price: Price | None = None) -> dict[str, Any]:
    """The figures of a run record. A request that served several questions counts once.

    Cached answers bring their first tokens and latency, so ``cost`` is what the result cost and
    ``fresh_cost`` what this call added. A cost is null where a server reported no tokens.
    """
    by_key: dict[str, Answer[Any]] = {}
    for answer in answers:
        by_key.setdefault(answer.key, answer)
    distinct = by_key.values()
    replied = [answer for answer in distinct if answer.outcome != "error"]
    latencies = sorted(answer.latency for answer in distinct if answer.latency is not None)
    errors = Counter(each.fault or each.outcome for each in distinct if each.outcome != "ok")
    parameters = {repr(answer.parameters): dict(answer.parameters) for answer in replied}
    billed = _billed(replied)
    return {
        "requests": len(distinct),
        "cached": sum(answer.cached for answer in distinct),
        "tokens_in": sum(answer.tokens_in or 0 for answer in replied),
        "tokens_out": sum(answer.tokens_out or 0 for answer in replied),
        "tokens_cached": cached_tokens(billed),
        "billed": dict(sorted(billed.items())),
        "uncounted": sum(None in (answer.tokens_in, answer.tokens_out) for answer in replied),
        "latency_p50": _quantile(latencies, 0.5),
        "latency_p95": _quantile(latencies, 0.95),
        "retries": sum(answer.retries for answer in distinct),
        "errors": dict(sorted(errors.items())),
        "cost": _cost(replied, price),
        "fresh_cost": _cost([answer for answer in replied if not answer.cached], price),
        "models": sorted({answer.model for answer in replied if answer.model}),
        "parameters": [parameters[text] for text in sorted(parameters)],
        "fresh_seconds": sum(answer.seconds for answer in distinct),
    }


def cost_at(figures: Mapping[str, Any], price: Price | None) -> float | None:
    """What the answers behind the figures of ``usage`` cost at this price, where that is known."""
    if price is None or figures["uncounted"]:
        return None
    return cost_of(
        figures.get("billed") or bill(figures["tokens_in"], figures["tokens_out"]), price
    )


def _cost(answers: Sequence[Answer[Any]], price: Price | None) -> float | None:
    if price is None or any(None in (each.tokens_in, each.tokens_out) for each in answers):
        return None
    return cost_of(_billed(answers), price)


def _billed(answers: Iterable[Answer[Any]]) -> dict[str, int]:
    total: dict[str, int] = {}
    for answer in answers:
        for kind, count in answer.billed.items():
            total[kind] = total.get(kind, 0) + count
    return total


def _quantile(ordered: Sequence[float], share: float) -> float | None:
    if not ordered:
        return None
    index, rest = divmod((len(ordered) - 1) * share, 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return low + (high - low) * rest
