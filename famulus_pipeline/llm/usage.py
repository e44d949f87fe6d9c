"""What a set of answers took: requests, tokens, time and money."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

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
    replied = [answer for answer in distinct if answer.latency is not None]
    latencies = sorted(answer.latency for answer in distinct if answer.latency is not None)
    errors = Counter(each.fault or each.outcome for each in distinct if each.outcome != "ok")
    parameters = {repr(answer.parameters): dict(answer.parameters) for answer in replied}
    return {
        "requests": len(distinct),
        "cached": sum(answer.cached for answer in distinct),
        "tokens_in": sum(answer.tokens_in or 0 for answer in replied),
        "tokens_out": sum(answer.tokens_out or 0 for answer in replied),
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


def cost(tokens_in: int, tokens_out: int, price: Price) -> float:
    """What these tokens cost."""
    return (tokens_in * price.input + tokens_out * price.output) / 1e6


def _cost(answers: Sequence[Answer[Any]], price: Price | None) -> float | None:
    if price is None or any(None in (each.tokens_in, each.tokens_out) for each in answers):
        return None
    tokens_in = sum(answer.tokens_in or 0 for answer in answers)
    return cost(tokens_in, sum(answer.tokens_out or 0 for answer in answers), price)


def _quantile(ordered: Sequence[float], share: float) -> float | None:
    if not ordered:
        return None
    index, rest = divmod((len(ordered) - 1) * share, 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return low + (high - low) * rest
