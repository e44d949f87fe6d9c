"""One exchange with a model's server, guarded against the ways in which it can be quietly wrong."""

import re
import threading
from typing import Any

from famulus_pipeline.llm import faults
from famulus_pipeline.llm.connection import Connection, Response
from famulus_pipeline.llm.dialects import Json, OllamaChat, Prompt, Reply, dialect_of
from famulus_pipeline.llm.faults import Adapted, Fault
from famulus_pipeline.llm.models import ANTHROPIC, ENDPOINT, Model, identity, same_model
from famulus_pipeline.llm.window import WindowGuard

_LOOK_SECONDS = 10
#: The first version of Ollama that knows ``truncate`` and ``shift``.
_OLLAMA_REFUSES_SINCE = [0, 12, 6]
_SCHEMA_PARAMETERS = ("response_format", "output_config", "format")
_LIMIT = "max_(completion_)?tokens|in the (completion|output)|output tokens"
#: What a model can do without, least needed first, and how a server names it when it objects.
_DISPENSABLE = {
    "seed": r"\bseed\b",
    "temperature": "temperature",
    "response_format": "response_format|json_schema|structured output",
    "output_config": "output_config|output.format|structured output",
    "max_tokens": _LIMIT,
    "max_completion_tokens": _LIMIT,
}


class Server:
    """A model at its server, and what has been learnt of the two. Threads share it."""

    def __init__(self, model: Model, timeout: float) -> None:
        self.model = model
        self.forwards = False
        """Whether Ollama passes this model on to another host, though the name does not tell."""
        self._timeout = timeout
        self._root = model.url.path.removesuffix("/v1")
        self._dialect = dialect_of(model)
        self._guard = WindowGuard(model.address)
        self._window_unread = False
        self._rejected: set[str] = set()
        self._stand_ins: dict[str, bool] = {}
        self._looking = threading.Lock()

    def connect(self) -> Connection:
        """A connection for one thread."""
        return Connection(self.model, self._dialect.headers(), self._timeout)

    def look(self, connection: Connection) -> None:
        """Find out whether this is Ollama, which cuts prompts that come through ``/v1``."""
        if self.model.provider != ENDPOINT or self.model.in_cloud:
            return
        version = self._get(connection, f"{self._root}/api/version").get("version")
        if not isinstance(version, str):
            return
        self.forwards = bool(self._listed(connection, "tags").get("remote_host"))
        self._window_unread = True
        if [int(part) for part in re.findall(r"\d{1,9}", version)[:3]] >= _OLLAMA_REFUSES_SINCE:
            self._dialect = OllamaChat(self.model)

    def exchange(self, connection: Connection, prompt: Prompt) -> tuple[Reply, Json]:
        """Send one request. Gives the reply and the parameters as sent, or raises ``Fault``."""
        dialect = self._dialect
        sent = {k: v for k, v in dialect.parameters(prompt).items() if k not in self._rejected}
        messages = dialect.messages(self._guard.before(prompt))
        response = connection.send(
            dialect.path, sent | {"model": self.model.served_name} | messages
        )
        content = response.json()
        if response.status != 200 or _error_in(content):
            fault = self._fault(connection, response, content)
            if fault.kind == "moderation":
                return Reply(str(fault), "refusal", None, 0, 0), _recorded(sent)
            if isinstance(dialect, OllamaChat) and response.status in (404, 405):
                self._dialect = dialect_of(self.model)  # a proxy may pass on /v1 only
                raise Adapted(str(fault))
            raise Adapted(str(fault)) if self._drop_rejected(sent, response) else fault
        try:
            reply = dialect.reply(content, sent)
        except (LookupError, TypeError, AttributeError):
            cause = f"{self.model.address} sent no chat reply."
            raise Fault("server", "retry", str(faults.wrong_address(self.model, cause))) from None
        if self.model.provider == ENDPOINT and not isinstance(dialect, OllamaChat):
            self._check_model(connection, reply)
            self._read_window(connection)
            reply = self._guard.after(prompt, reply)
        return reply, _recorded(sent)

    def _fault(self, connection: Connection, response: Response, content: Json) -> Fault:
        error = _error_in(content) or content.get("message") or content.get("detail") or ""
        status = response.status
        if status == 200:  # OpenRouter reports what happens after it has begun to answer
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        said = error.get("message", "") if isinstance(error, dict) else error
        # The message for a wrong key tends to quote a part of it.
        said = "" if status == 401 else connection.printable(str(said))
        return faults.http_fault(self.model, status, response.headers, response.text, said)

    def _drop_rejected(self, sent: Json, response: Response) -> bool:
        """Leave out from now on a parameter that the server objects to, if it is our own."""
        complaint = response.text[:600].lower()  # further on, some servers echo the request
        needed = set(self.model.parameters)
        if self.model.provider == ANTHROPIC:
            needed.add("max_tokens")
        for name, mention in _DISPENSABLE.items():
            named = response.status in (400, 422) and re.search(mention, complaint)
            # OpenRouter does not say which parameter it is that none of its hosts takes.
            unnamed = response.status == 404 and "requested parameters" in complaint
            if name in sent and name not in needed and (named or unnamed):
                self._rejected.add(name)
                return True
        return False

    def _check_model(self, connection: Connection, reply: Reply) -> None:
        """llama.cpp answers with the model that it has loaded, whichever was asked for."""
        if reply.model in (None, self.model.served_name):
            return
        answered = str(reply.model)
        with self._looking:
            if answered not in self._stand_ins:
                self._stand_ins[answered] = self._stands_in(connection, answered)
        if self._stand_ins[answered]:
            cause = f"{self.model.address} serves {connection.printable(answered)} instead."
            raise faults.unknown_model(self.model, cause)

    def _stands_in(self, connection: Connection, answered: str) -> bool:
        """A gateway may rename a model, so only the server's own list can tell."""
        if same_model(answered, self.model.name):
            return False
        listing = _objects(self._get(connection, f"{self.model.url.path}/models").get("data"))
        names = [str(n) for each in listing for n in (each.get("id"), *(each.get("aliases") or ()))]
        return answered in names and not any(same_model(name, self.model.name) for name in names)

    def _read_window(self, connection: Connection) -> None:
        with self._looking:
            if self._window_unread:  # Ollama tells it only once the model is loaded
                window = self._listed(connection, "ps").get("context_length")
                self._guard.window = window if isinstance(window, int) else None
                self._window_unread = False

    def _listed(self, connection: Connection, listing: str) -> Json:
        """This model's entry in one of Ollama's lists."""
        name = identity(self.model.served_name.lower())
        entries = _objects(self._get(connection, f"{self._root}/api/{listing}").get("models"))
        return next((e for e in entries if identity(str(e.get("name")).lower()) == name), {})

    def _get(self, connection: Connection, path: str) -> Json:
        try:
            response = connection.send(path, timeout=min(_LOOK_SECONDS, self._timeout))
        except Fault as fault:
            if fault.kind == "timeout":
                silence = faults.unreachable(self.model, "it does not respond")
                raise Fault(silence.kind, "stop", str(silence)) from None
            if fault.kind == "connection":
                return {}
            raise
        return response.json() if response.status == 200 else {}


def _error_in(content: Json) -> Any:
    choices = _objects(content.get("choices"))
    return content.get("error") or (choices and choices[0].get("error"))


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _recorded(sent: Json) -> Json:
    """The parameters without the schema's text, which the template hash stands for."""
    return {k: "json_schema" if k in _SCHEMA_PARAMETERS else v for k, v in sent.items()}
