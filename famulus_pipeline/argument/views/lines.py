"""Pieces of plain text that the outline of an argument and the summary of a triad run share."""

from collections.abc import Iterator, Mapping
from typing import Any


def rate(value: float | None) -> str:
    """A share with three decimals, or a dash where there are no cases."""
    return "–" if value is None else f"{value:.3f}"


def usage_lines(usage: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """What each model was asked."""
    for model, used in usage.items():
        cost = "" if used["fresh_cost"] is None else f", new cost {used['fresh_cost']:.4f}"
        yield (
            f"{model}: {used['requests']} requests, {used['cached']} from the cache, "
            f"{used['tokens_in'] + used['tokens_out']:,} tokens{cost}"
        )
