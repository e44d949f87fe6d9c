"""One exchange with a model's server, guarded against the ways in which it can be quietly wrong."""

import re
import threading
from dataclasses import replace
from typing import Any

from famulus_pipeline.llm import faults
from famulus_pipeline.llm.adaptations import Adaptations, Draft
from famulus_pipeline.llm.connection import Connection, Response, json_objects
from famulus_pipeline.llm.dialects import Json, OllamaChat, Prompt, Reply, dialect_of
from famulus_pipeline.llm.faults import Adapted, Fault
from famulus_pipeline.llm.models import ENDPOINT, Model, same_model
from famulus_pipeline.llm.ollama import Ollama, listed
from famulus_pipeline.llm.window import WindowGuard

_LOOK_SECONDS = 10


class Server:
    """A model at its server, and what has been learnt of the two. Threads share it."""

    def __init__(self, model: Model, timeout: float) -> None:
        self.model = model
        self.ollama = Ollama(model)
        self._timeout = timeout
        self._root = model.url.path.removesuffix("/v1")
        self._dialect = dialect_of(model)
        self._adaptations = Adaptations(model)
        self._guard = WindowGuard(model.address)
        self._window_unread = False
        self._stand_ins: dict[str, bool] = {}
        self._looking = threading.Lock()

    def connect(self) -> Connection:
        """A connection for one thread."""
        return Connection(self.model, self._dialect.headers(), self._timeout)

    def look(self, connection: Connection) -> None:
        """Find out whether this is Ollama, which cuts prompts that come through ``/v1``."""
        if self.model.provider != ENDPOINT or self.model.in_cloud:
            return
        self.ollama = Ollama.look(self.model, lambda path: self._get(connection, self._root + path))
        self._window_unread = self.ollama.version is not None
        if self.ollama.refuses_long_prompts:
            self._dialect = OllamaChat(self.model)

    def draft(self, prompt: Prompt) -> Draft:
        """The request as this server takes it, by all that is known so far."""
        return self._adaptations.draft(self._dialect, prompt)

    def body(self, draft: Draft) -> Json:
        """What is posted."""
        name = self.ollama.name(private=draft.prompt.private)
        return draft.parameters | {"model": name} | draft.messages

    def exchange(self, connection: Connection, prompt: Prompt) -> tuple[Reply, Json]:
        """Send one request. Gives the reply and the parameters as sent, or raises ``Fault``."""
        dialect = self._dialect
        draft = self._adaptations.draft(dialect, self._guard.before(prompt))
        response = connection.send(dialect.path, self.body(draft))
        try:
            reply = self.read(connection, response, draft.parameters)
        except Fault as fault:
            if isinstance(dialect, OllamaChat) and response.status in (404, 405):
                self._dialect = dialect_of(self.model)  # a proxy may pass on /v1 only
            elif not self._adaptations.learn(draft, response):
                raise
            raise Adapted(str(fault)) from None
        if prompt.private and reply.model:
            reply = replace(reply, model=reply.model.removesuffix(":local"))
        if self.model.provider == ENDPOINT and not isinstance(dialect, OllamaChat):
            self._check_model(connection, reply)
            self._read_window(connection)
            reply = self._guard.after(prompt, reply)
        return reply, draft.recorded

    def read(self, connection: Connection, response: Response, sent: Json) -> Reply:
        """The reply in a response, or else ``Fault``."""
        content = response.json()
        if response.status != 200 or _error_in(content):
            fault = self.fault(connection, response)
            if fault.kind == "moderation":
                return Reply(str(fault), "refusal", None, 0, 0)
            raise fault
        try:
            return self._dialect.reply(content, sent)
        except (LookupError, TypeError, AttributeError):
            cause = f"{self.model.address} sent no chat reply."
            raise Fault("server", "retry", str(faults.wrong_address(self.model, cause))) from None

    def fault(self, connection: Connection, response: Response) -> Fault:
        """What an error response amounts to."""
        content = response.json()
        error = _error_in(content) or content.get("message") or content.get("detail") or ""
        status = response.status
        if status == 200:  # OpenRouter reports what happens after it has begun to answer
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        said = error.get("message", "") if isinstance(error, dict) else error
        # The message for a wrong key tends to quote a part of it.
        said = "" if status == 401 else connection.printable(str(said))
        return faults.http_fault(self.model, status, response.headers, response.text, said)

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
        page = self._get(connection, f"{self.model.url.path}/models") or {}
        listing = json_objects(page.get("data"))
        names = [str(n) for each in listing for n in (each.get("id"), *(each.get("aliases") or ()))]
        return answered in names and not any(same_model(name, self.model.name) for name in names)

    def _read_window(self, connection: Connection) -> None:
        with self._looking:
            if self._window_unread:  # Ollama tells it only once the model is loaded
                entry = listed(self.model, self._get(connection, f"{self._root}/api/ps")) or {}
                window = entry.get("context_length")
                self._guard.window = window if isinstance(window, int) else None
                self._window_unread = False

    def _get(self, connection: Connection, path: str) -> Json | None:
        """A page: empty if the server has none such, and None if it failed."""
        try:
            response = connection.send(path, timeout=min(_LOOK_SECONDS, self._timeout))
        except Fault as fault:
            if fault.kind == "timeout":
                silence = faults.unreachable(self.model, "it does not respond")
                raise Fault(silence.kind, "stop", str(silence)) from None
            if fault.kind == "connection":
                return None
            raise
        # 501 is how a plain server says that it takes no GET at all.
        if response.status in (408, 429) or (response.status >= 500 and response.status != 501):
            return None
        return response.json() if response.status == 200 else {}


def _error_in(content: Json) -> Any:
    choices = json_objects(content.get("choices"))
    return content.get("error") or (choices and choices[0].get("error"))
