"""How each kind of server is spoken to. Providers' quirks end here."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import orjson

from famulus_pipeline.llm.faults import Fault, too_long
from famulus_pipeline.llm.models import ANTHROPIC, OPENAI, OPENROUTER, Model
from famulus_pipeline.llm.request import Request
from famulus_pipeline.project.hashing import short_id

Json = dict[str, Any]
Finish = Literal["stop", "length", "refusal", "off_schema"]

_FINISHES: dict[str, Finish] = {
    "length": "length",
    "model_length": "length",
    "max_tokens": "length",
    "refusal": "refusal",
    "content_filter": "refusal",
    "schema_enforcement_failed": "off_schema",
}
_EPHEMERAL = {"cache_control": {"type": "ephemeral"}}
_EXPLICIT = {"mode": "explicit"}
#: What Ollama takes beside its ``options``, and ignores among them.
_OLLAMA_TOP_LEVEL = ("think", "keep_alive", "logprobs", "top_logprobs")

_prompt_id = lru_cache(maxsize=64)(short_id)


@dataclass(frozen=True, slots=True)
class Prompt:
    """One request as it is put this time."""

    system: str
    user: str
    schema: Mapping[str, Any] | None
    temperature: float
    max_tokens: int
    seed: int
    private: bool = False
    breakpoint: bool = True
    """Whether to mark the end of the fixed text, where the provider's prompt cache needs that."""


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model said, and why it ended."""

    text: str
    finish: Finish
    model: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    tokens_cached: int = 0
    """Of the input, what the provider read from its prompt cache."""
    tokens_written: int = 0
    """Of the input, what it wrote to that cache."""
    tier: object = None
    """The service tier that it was billed under."""


class Dialect(ABC):
    """One wire format."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    @abstractmethod
    def path(self) -> str:
        """Where requests are posted."""

    def headers(self) -> dict[str, str]:
        """The headers that carry the key."""
        return {"authorization": f"Bearer {self.model.key}"} if self.model.key else {}

    def messages(self, prompt: Prompt) -> Json:
        """The part of the body that holds the text."""
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        return {"messages": [*system, {"role": "user", "content": prompt.user}]}

    @abstractmethod
    def parameters(self, prompt: Prompt) -> Json:
        """The rest of the body, with what the settings add."""

    @abstractmethod
    def reply(self, body: Json, sent: Json) -> Reply:
        """Read a response. Another shape raises LookupError, TypeError or AttributeError."""

    def _with_settings(self, body: Json) -> Json:
        for name, value in self.model.parameters.items():
            if name not in ("seed", "max_tokens"):  # the prompt has taken these up
                both_tables = isinstance(value, dict) and isinstance(body.get(name), dict)
                body[name] = body[name] | value if both_tables else value
        return body


class ChatCompletions(Dialect):
    """OpenAI, OpenRouter, and every compatible server."""

    @property
    def path(self) -> str:
        return f"{self.model.url.path}/chat/completions"

    def messages(self, prompt: Prompt) -> Json:
        body = super().messages(prompt)
        if not (prompt.system and prompt.breakpoint and self.model.takes_breakpoints):
            return body
        mark: Json = _EPHEMERAL
        if self.model.maker == OPENAI:
            mark = {"prompt_cache_breakpoint": _EXPLICIT}
            # Left alone it writes each whole request to the cache, at a surcharge and in vain.
            ours = {
                "prompt_cache_options": _EXPLICIT,
                "prompt_cache_key": _prompt_id(prompt.system),
            }
            body |= {k: v for k, v in ours.items() if k not in self.model.parameters}
        body["messages"][0]["content"] = [{"type": "text", "text": prompt.system, **mark}]
        return body

    def parameters(self, prompt: Prompt) -> Json:
        # OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
        limit = "max_completion_tokens" if self.model.provider == OPENAI else "max_tokens"
        body: Json = {
            "temperature": prompt.temperature,
            "seed": prompt.seed,
            limit: prompt.max_tokens,
        }
        if prompt.schema:
            schema = {"name": "reply", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.model.provider == OPENROUTER:
            # Left alone it drops parameters, changes the host, picks hosts that train on the
            # text, and cuts a long prompt's middle.
            body["provider"] = {
                "require_parameters": True,
                "allow_fallbacks": False,
                "data_collection": "deny",
            }
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return self._with_settings(body)

    def reply(self, body: Json, sent: Json) -> Reply:
        choice = body["choices"][0]
        # Gemini adds its cause, as in "content_filter: RECITATION", and then sends no message.
        reason = str(choice.get("finish_reason")).partition(":")[0]
        if reason in ("error", "abort"):
            raise Fault("server", "retry", f"{self.model.address} broke off. Call again later.")
        finish = _FINISHES.get(reason, "stop")
        message = choice["message"] if finish == "stop" else choice.get("message") or {}
        text = _text(message.get("content"))
        thought = _text(message.get("reasoning_content") or message.get("reasoning"))
        if message.get("refusal"):
            text, finish = _text(message["refusal"]) or text, "refusal"
        elif thought and finish == "stop" and not text.strip():
            text = f"<think>{thought}</think>"  # kept, since the answer may have strayed there
        name = _name(body)
        if name and self.model.provider == OPENROUTER and body.get("provider"):
            name = f"{name} via {body['provider']}"
        usage = body.get("usage") or {}
        details = usage.get("prompt_tokens_details") or {}
        return Reply(
            text,
            finish,
            name,
            _count(usage, "prompt_tokens"),
            _count(usage, "completion_tokens"),
            _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens") or 0,
            _count(details, "cache_write_tokens") or 0,
            body.get("service_tier") or sent.get("service_tier"),
        )


class Messages(Dialect):
    """Anthropic."""

    @property
    def path(self) -> str:
        return f"{self.model.url.path}/messages"

    def headers(self) -> dict[str, str]:
        return {"x-api-key": self.model.key, "anthropic-version": "2023-06-01"}

    def messages(self, prompt: Prompt) -> Json:
        system = {"type": "text", "text": prompt.system} | (_EPHEMERAL if prompt.breakpoint else {})
        user = {"messages": [{"role": "user", "content": prompt.user}]}
        return {"system": [system], **user} if prompt.system else user

    def parameters(self, prompt: Prompt) -> Json:
        # There is no seed, and the newer models reject any temperature.
        body: Json = {"max_tokens": prompt.max_tokens}
        if prompt.schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": prompt.schema}}
        return self._with_settings(body)

    def reply(self, body: Json, sent: Json) -> Reply:
        reason, usage = body["stop_reason"], body.get("usage") or {}
        if reason == "model_context_window_exceeded":
            raise too_long(f"{self.model.address} had no room left for the reply.")
        read, written = "cache_read_input_tokens", "cache_creation_input_tokens"
        return Reply(
            _text(body["content"]),
            "stop" if reason in ("end_turn", "stop_sequence") else _FINISHES.get(reason, "length"),
            _name(body),
            _count(usage, "input_tokens", read, written),
            _count(usage, "output_tokens"),
            _count(usage, read) or 0,
            _count(usage, written) or 0,
        )


class OllamaChat(Dialect):
    """Ollama's own API, which unlike its ``/v1`` can be told never to cut a prompt."""

    @property
    def path(self) -> str:
        return f"{self.model.url.path.removesuffix('/v1')}/api/chat"

    def parameters(self, prompt: Prompt) -> Json:
        options = self._with_settings(
            {
                "temperature": prompt.temperature,
                "seed": prompt.seed,
                "num_predict": prompt.max_tokens,
            }
        )
        body: Json = {"stream": False, "truncate": False, "shift": False, "options": options}
        body |= {name: options.pop(name) for name in _OLLAMA_TOP_LEVEL if name in options}
        if effort := options.pop("reasoning_effort", None):
            body["think"] = False if effort == "none" else effort
        if prompt.schema:
            body["format"] = prompt.schema
        return body

    def reply(self, body: Json, sent: Json) -> Reply:
        text = _text(body["message"].get("content"))
        tokens_in, tokens_out = _count(body, "prompt_eval_count"), _count(body, "eval_count")
        finished = body["done"] and body.get("done_reason") != "length"
        if body["done"] and not finished and (tokens_out or 0) < sent["options"]["num_predict"]:
            raise too_long(f"{self.model.address} had no room left for the reply.")
        return Reply(text, "stop" if finished else "length", _name(body), tokens_in, tokens_out)


def dialect_of(model: Model) -> Dialect:
    """The wire format that the model's provider documents."""
    return Messages(model) if model.provider == ANTHROPIC else ChatCompletions(model)


def schema_size(request: Prompt | Request[Any]) -> int:
    """The length of the reply's schema, as a measure of how hard it is to compile."""
    return len(orjson.dumps(request.schema, default=dict))


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _name(body: Json) -> str | None:
    return name if isinstance(name := body.get("model"), str) and name else None


def _count(usage: Json, *names: str) -> int | None:
    counts = [usage[name] for name in names if type(usage.get(name)) is int]
    return sum(counts) if counts else None
