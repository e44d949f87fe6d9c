"""What a request is cached under: all that could change its answer, and nothing else."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.models import Model, identity, split_parameters
from famulus_pipeline.llm.request import Request
from famulus_pipeline.project.hashing import digest


def keys_of(
    model: Model, requests: Iterable[Request[Any]], parameters: Mapping[str, Any] | None = None
) -> list[str]:
    """For each request, its hash; under other ``parameters`` than the model's, if given."""
    parameters = model.shaping_parameters if parameters is None else parameters
    asked = (model.server, identity(model.name), dict(parameters))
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


def parameters_keyed(cache: AnswerCache, model: Model) -> list[Mapping[str, Any]]:
    """The parameters under which the cache may hold this model's answers, the closest first.

    Release 0.1.0 hashed those of price and transport too. It recorded them as they were sent, so
    its keys can be found again after the settings have changed.
    """
    shaping = model.shaping_parameters
    found: list[Mapping[str, Any]] = []
    for sent in cache.first_release_parameters(model.served_name):
        _, transport = split_parameters(sent | sent.get("options", {}))
        if "provider" in transport:
            transport["provider"] |= shaping.get("provider", {})
        found += [model.parameters, shaping, {**shaping, **transport}]
    return [each for n, each in enumerate(found) if each not in found[:n]] or [shaping]


def keys_in(
    cache: AnswerCache,
    model: Model,
    keyed: Sequence[Mapping[str, Any]],
    requests: Sequence[Request[Any]],
) -> list[str]:
    """For each request, the first key under ``keyed`` that has an answer, or else today's."""
    keys = keys_of(model, requests)
    for parameters in reversed(keyed) if len(keyed) > 1 else ():
        others = keys_of(model, requests, parameters)
        known = cache.get(others)
        keys = [other if other in known else key for key, other in zip(keys, others, strict=True)]
    return keys
