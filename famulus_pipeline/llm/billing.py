"""Tokens by their price: fresh input, cached input and output, at once or in a batch."""

from collections import Counter
from collections.abc import Mapping

from famulus_pipeline.project.settings import Price

#: Tokens by kind, after their tier unless that is the usual one: ``{"batch cached_input": 900}``.
Billed = Mapping[str, int]

_DISCOUNTED, _HURRIED = ("batch", "flex"), ("priority", "fast")
#: As multiples of the usual price, where the settings name none.
_CACHED_INPUT, _CACHE_WRITE, _HURRY = 0.1, 1.25, 2


def bill(
    tokens_in: int, tokens_out: int, cached: int = 0, written: int = 0, tier: object = None
) -> Counter[str]:
    """Sort tokens by price. ``cached`` and ``written`` are parts of ``tokens_in``."""
    prefix = f"{tier} " if tier in _DISCOUNTED + _HURRIED else ""
    kinds = {
        "input": tokens_in - cached - written,
        "cached_input": cached,
        "cache_write": written,
        "output": tokens_out,
    }
    return Counter({prefix + kind: count for kind, count in kinds.items() if count > 0})


def cached_tokens(billed: Billed) -> int:
    """The input that was read from the provider's prompt cache."""
    return sum(count for kind, count in billed.items() if kind.endswith("cached_input"))


def cost_of(billed: Billed, price: Price) -> float:
    """What these tokens cost."""
    cached, written = price.cached_input, price.cache_write
    rates = {
        "input": price.input,
        "cached_input": price.input * _CACHED_INPUT if cached is None else cached,
        "cache_write": price.input * _CACHE_WRITE if written is None else written,
        "output": price.output,
    }
    total = 0.0
    for name, count in sorted(billed.items()):
        tier, _, kind = name.rpartition(" ")
        share = price.batch if tier in _DISCOUNTED else _HURRY if tier in _HURRIED else 1
        total += count * rates[kind] * share
    return total / 1e6
