"""What requests would take, before they are sent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import orjson

from famulus_pipeline.llm.billing import bill, cost_of
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.models import Model, price_of
from famulus_pipeline.llm.request import Estimate, Request

_CHARACTERS_PER_TOKEN = 4
#: Providers cache no shorter beginning.
_SHORTEST_CACHED = 1024


def estimate(
    answers: AnswerCache,
    model: Model,
    requests: Sequence[Request[Any]],
    *,
    waiting: int,
    workers: int,
    batched: bool,
) -> Estimate:
    """The tokens and the cost of these requests, if every first reply were usable."""
    typical = cache(lambda purpose: answers.typical_tokens_out(model.served_name, purpose))
    tokens_in = sum(len(each.system) + len(each.user) for each in requests) // _CHARACTERS_PER_TOKEN
    tokens_out = round(sum(typical(each.purpose) or each.usual_tokens_out for each in requests))
    cached = written = 0
    if model.maker:
        beginnings = Counter((r.system, orjson.dumps(r.schema, default=dict)) for r in requests)
        for (system, schema), count in beginnings.items():
            # These providers put the schema before the prompt, and bill it.
            schema_tokens = 0 if schema == b"null" else len(schema) // _CHARACTERS_PER_TOKEN
            tokens_in += schema_tokens * count
            if (fixed := schema_tokens + len(system) // _CHARACTERS_PER_TOKEN) >= _SHORTEST_CACHED:
                # The requests that leave together at the start all find the cache empty.
                cached += fixed * max(count - workers, 0)
                written += fixed * min(count, workers) * model.takes_breakpoints
    tier = "batch" if batched else model.parameters.get("service_tier")
    price = price_of(answers.project, model.name)
    cost = cost_of(bill(tokens_in, tokens_out, cached, written, tier), price) if price else None
    own = Estimate(len(requests), tokens_in, tokens_out, cached, cost, waiting)
    return replace(own, by_model={model.name: own})
