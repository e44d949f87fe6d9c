"""From a model's text to a value, for servers that enforce no schema."""

import json
import re
from collections.abc import Iterator, Mapping
from string import digits
from typing import Any, TypeVar

import orjson

from famulus_pipeline.llm.request import Request

T = TypeVar("T")

_TAGS = "think|thinking|thought|reasoning"
_THOUGHT = re.compile(rf"\A.*</(?:{_TAGS})>", re.DOTALL | re.IGNORECASE)
_OPEN_THOUGHT = re.compile(rf"\s*<(?:{_TAGS})>", re.IGNORECASE)
_JSON_START = re.compile(r'\{\s*"|\[\s*[{"]')
_MOST_CANDIDATES = 200
_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def without_thinking(text: str) -> str:
    """What follows the thinking. A thought that never ends leaves nothing."""
    if "<" not in text or _is_json(text.strip().removeprefix("```json").strip("`")):
        return text.strip()
    # Some chat templates open the thought themselves, so only its end is in the reply.
    text = _THOUGHT.sub("", text)
    return "" if _OPEN_THOUGHT.match(text) else text.strip()


def misplaced_json(text: str) -> str:
    """The thought, if it is one JSON value and no more.

    Some servers apply the schema to the thinking, and so leave the answer there.
    """
    thought = text.strip().removeprefix("<think>").removesuffix("</think>").strip()
    return thought if text.strip().endswith("</think>") and _is_json(thought) else ""


def read_reply(request: Request[T], text: str) -> T:
    """The value of a reply without its thinking, or ``ValueError`` with what is wrong.

    JSON may stand in a fence or among prose. Two answers that differ are no answer.
    """
    if request.schema is None:
        return _parsed(request, text)
    values: list[T] = []
    objection = ValueError("it holds no JSON object")
    for candidate in _json_in(text):
        try:
            values.append(_parsed(request, conform(candidate, request.schema)))
        except ValueError as error:
            objection = error
    if not values:
        raise objection
    if any(value != values[0] for value in values[1:]):
        raise ValueError("it holds several answers that differ")
    return values[0]


def conform(value: Any, schema: Mapping[str, Any], place: str = "the reply") -> Any:
    """The value with its enums spelt as in the schema and unknown keys dropped, if it fits.

    Types, ``properties``, ``required``, ``items`` and ``enum`` are checked: the part of JSON
    Schema that every provider takes.
    """
    if "enum" in schema:
        return _member(value, schema["enum"], place)
    kinds = schema.get("type", ())
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if kinds and not any(type(value) in _TYPES[kind] for kind in kinds):
        raise ValueError(f"{place} must be of type {' or '.join(kinds)}")
    if isinstance(value, list) and "items" in schema:
        return [conform(item, schema["items"], f"an item of {place}") for item in value]
    if isinstance(value, dict) and "properties" in schema:
        _check_keys(value, schema, place)
        properties = schema["properties"].items()
        return {k: conform(value[k], each, f'"{k}"') for k, each in properties if k in value}
    return value


def _check_keys(value: Mapping[str, Any], schema: Mapping[str, Any], place: str) -> None:
    known = schema["properties"]
    if value.keys() == known.keys():
        return
    if missing := [key for key in schema.get("required", ()) if key not in value]:
        raise ValueError(f'{place} lacks "{missing[0]}"')
    # A remark does no harm, but an S6 after S1 to S5 means that the model has lost count.
    series = {key.rstrip(digits) for key in known if key[-1:].isdigit()}
    for key in value:
        if key not in known and key[-1:].isdigit() and key.rstrip(digits) in series:
            raise ValueError(f'{place} has "{key}", which was not asked for')


def _member(value: Any, members: list[Any], place: str) -> Any:
    if isinstance(value, str) and value not in members:
        folded = value.strip().lower()
        value = next((each for each in members if str(each).lower() == folded), value)
    if not any(value == member and type(value) is type(member) for member in members):
        raise ValueError(f"{place} must be one of {', '.join(map(str, members))}")
    return value


def _parsed(request: Request[T], content: Any) -> T:
    try:
        return request.parse(content)
    except (LookupError, TypeError) as error:
        raise ValueError(f"it has the wrong shape ({error})") from error


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        raise ValueError("it repeats a key")
    return content


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def _json_in(text: str) -> Iterator[Any]:
    """The outermost JSON objects and arrays in a text."""
    position = 0
    for _ in range(_MOST_CANDIDATES):
        if not (start := _JSON_START.search(text, position)):
            return
        try:
            value, position = _DECODER.raw_decode(text, start.start())
            # Half a surrogate pair is legal in JSON, and can be stored nowhere.
            orjson.dumps(value)
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
        except (RecursionError, TypeError) as error:
            raise ValueError("its JSON is malformed") from error
        else:
            yield value
    raise ValueError("it holds too many pieces of JSON")
