"""One exchange with a model's server, guarded against the ways in which it can be quietly wrong."""

import re
import threading
from dataclasses import replace
from typing import Any

from famulus_pipeline.llm import faults
from famulus_pipeline.llm.connection import Connection, Response
from famulus_pipeline.llm.dialects import Json, OllamaChat, Prompt, Reply, dialect_of
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.models import ENDPOINT, OPENROUTER, Model, identity, same_model

_LOOK_SECONDS = 10
#: The first version of Ollama that knows ``truncate`` and ``shift``.
_OLLAMA_REFUSES_SINCE = [0, 12, 6]
_SCHEMA_PARAMETERS = ("response_format", "output_config", "format")
#: Parameters that a model can do without, and how a server names each when it rejects it.
_DISPENSABLE = {
    "temperature": "temperature",
    "seed": r"\bseed\b",
    "response_format": "response_format|json_schema|structured output",
    "output_config": r"output_config|output.format|structured output",
    "max_tokens": "max_tokens|in the completion",
    "max_completion_tokens": "max_(completion_)?tokens|in the completion",
}


class Adapted(Fault):
    """The request was not taken as it stood, and will be put differently."""

    def __init__(self, cause: str) -> None:
        super().__init__("rejected", "retry", cause, pause=0)


class Server:
    """A model at its server, and what has been learnt of the two. Threads share it."""

    def __init__(self, model: Model, timeout: float) -> None:
        self.model = model
        self.forwards = False
        """Whether Ollama passes this model on to another host, though the name does not tell."""
        self._timeout = timeout
        self._dialect = dialect_of(model)
        self._rejected: set[str] = set()
        self._stand_ins: dict[str, bool] = {}
        self._windows: set[int] = set()
        self._suspects: dict[Prompt, int] = {}
        self._looking = threading.Lock()

    def connect(self) -> Connection:
        """A connection for one thread."""
        return Connection(self.model, self._dialect.headers(), self._timeout)

    def look(self, connection: Connection) -> None:
        """Find out whether this is Ollama, which cuts prompts that come through ``/v1``."""
        if self.model.provider != ENDPOINT or self.model.in_cloud:
            return
        root = self.model.url.path.removesuffix("/v1")
        version = self._get(connection, f"{root}/api/version").get("version")
        if not isinstance(version, str):
            return
        if [int(part) for part in re.findall(r"\d{1,9}", version)[:3]] >= _OLLAMA_REFUSES_SINCE:
            self._dialect = OllamaChat(self.model)
        self.forwards = any(
            each.get("remote_host")
            and identity(str(each.get("name")).lower()) == identity(self.model.served_name.lower())
            for each in _objects(self._get(connection, f"{root}/api/tags").get("models"))
        )

    def exchange(self, connection: Connection, prompt: Prompt) -> tuple[Reply, Json]:
        """Send one request. Gives the reply and the parameters as sent, or raises ``Fault``."""
        dialect = self._dialect
        sent = {k: v for k, v in dialect.parameters(prompt).items() if k not in self._rejected}
        padded = (
            replace(prompt, user=prompt.user + " ." * 8) if self._is_suspect(prompt) else prompt
        )
        body = {**sent, "model": self.model.served_name, **dialect.messages(padded)}
        response = connection.send(dialect.path, body)
        content = response.json()
        if response.status != 200 or _error_in(content):
            fault = self._fault(connection, response, content)
            if isinstance(dialect, OllamaChat) and response.status == 404 and not content:
                self._dialect = dialect_of(self.model)  # a proxy that passes on /v1 only
                raise Adapted(str(fault))
            if fault.kind == "moderation":
                return Reply(str(fault), "refusal", None, 0, 0), _recorded(sent)
            if self._drop_rejected(sent, response):
                raise Adapted(str(fault))
            raise fault
        try:
            reply = dialect.reply(content, sent)
        except (LookupError, TypeError, AttributeError):
            cause = f"{self.model.address} sent no chat reply."
            raise Fault("server", "retry", str(faults.wrong_address(self.model, cause))) from None
        if self.model.provider == ENDPOINT and not isinstance(dialect, OllamaChat):
            self._check_model(connection, reply)
            self._check_window(prompt, reply)
        return reply, _recorded(sent)

    def _fault(self, connection: Connection, response: Response, content: Json) -> Fault:
        error = _error_in(content) or content.get("message") or content.get("detail") or ""
        status = response.status
        if status == 200:  # OpenRouter reports what happens after it has begun to answer
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        said = error.get("message", "") if isinstance(error, dict) else error
        return faults.http_fault(
            self.model, status, response.headers, response.text, connection.printable(str(said))
        )

    def _drop_rejected(self, sent: Json, response: Response) -> bool:
        """Leave out from now on a parameter that the server objects to, if it is our own."""
        complaint = response.text.lower()
        ours = [name for name in _DISPENSABLE if name in sent and name not in self.model.parameters]
        if response.status in (400, 422):
            ours = [name for name in ours if re.search(_DISPENSABLE[name], complaint)]
        elif not (self.model.provider == OPENROUTER and "requested parameters" in complaint):
            return False
        else:
            # OpenRouter does not say which parameter no host takes; the seed matters least.
            ours.sort(key=lambda name: name != "seed")
        if "output_config" in sent or self.model.provider.name == "anthropic":
            ours = [name for name in ours if name != "max_tokens"]  # required there
        self._rejected.update(ours[:1])
        return bool(ours)

    def _check_model(self, connection: Connection, reply: Reply) -> None:
        """llama.cpp answers with the model that it has loaded, whichever was asked for."""
        if not reply.model or same_model(reply.model, self.model.name):
            return
        with self._looking:
            if reply.model not in self._stand_ins:
                listing = self._get(connection, f"{self.model.url.path}/models").get("data")
                names = [
                    str(name)
                    for each in _objects(listing)
                    for name in (each.get("id"), *(each.get("aliases") or ()))
                ]
                self._stand_ins[reply.model] = reply.model in names and not any(
                    same_model(name, self.model.name) for name in names
                )
        if self._stand_ins[reply.model]:
            cause = f"{self.model.address} serves {connection.printable(reply.model)} instead."
            raise faults.unknown_model(self.model, cause)

    def _is_suspect(self, prompt: Prompt) -> bool:
        return bool(self._suspects) and prompt in self._suspects

    def _check_window(self, prompt: Prompt, reply: Reply) -> None:
        """Catch a server that cut the prompt, by a token count that equals a usual window.

        That can be chance, so the prompt is sent again a little longer: a cut one counts the same.
        """
        count = reply.tokens_in or 0
        if self._is_suspect(prompt):
            if self._suspects.pop(prompt) == count:
                self._windows.add(count)
        elif count not in self._windows and _is_usual_window(count):
            self._suspects[prompt] = count
            raise Adapted(f"{self.model.address} may have cut the prompt.")
        if count in self._windows:
            raise faults.too_long(f"{self.model.address} cut the prompt to {count} tokens.")

    def _get(self, connection: Connection, path: str) -> Json:
        try:
            response = connection.send(path, timeout=_LOOK_SECONDS)
        except Fault as fault:
            if fault.kind == "timeout":
                silence = faults.unreachable(self.model, f"silent for {_LOOK_SECONDS} s")
                raise Fault(silence.kind, "stop", str(silence)) from None
            if fault.kind == "connection":
                return {}
            raise
        return response.json() if response.status == 200 else {}


def _is_usual_window(tokens: int) -> bool:
    """Whether this is a power of two from 512, give or take a few special tokens."""
    return any(abs(tokens - 2**power) <= 4 for power in range(9, 21))


def _error_in(content: Json) -> Any:
    choices = _objects(content.get("choices"))
    return content.get("error") or (choices and choices[0].get("error"))


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _recorded(sent: Json) -> Json:
    """The parameters without the schema's text, which the template hash stands for."""
    return {k: "json_schema" if k in _SCHEMA_PARAMETERS else v for k, v in sent.items()}
