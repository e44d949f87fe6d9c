"""What Ollama tells of itself and of a model: above all, whether that runs on its own machine."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from famulus_pipeline.llm.connection import json_objects
from famulus_pipeline.llm.dialects import Json
from famulus_pipeline.llm.faults import Fault, unknown_model
from famulus_pipeline.llm.models import Model, short_name

#: The first versions that know ``truncate`` and ``shift``, and the suffix ``:local``.
_REFUSES_SINCE, _LOCAL_SINCE = [0, 12, 6], [0, 18, 0]

#: Gets a page of the server: empty if it has none such, and None if it failed to say.
Get = Callable[[str], Json | None]


@dataclass(frozen=True)
class Ollama:
    """What a look at a server has found. Another server has no version, and lists nothing."""

    model: Model
    version: list[int] | None = None
    entry: Json | None = None
    """The model's entry in the list."""
    in_doubt: bool = False
    """Whether the server failed to say what it is."""

    @classmethod
    def look(cls, model: Model, get: Get) -> "Ollama":
        """Ask the server for its version and its models."""
        page = get("/api/version")
        if page is None or not isinstance(version := page.get("version"), str):
            return cls(model, in_doubt=page is None)
        numbers = [int(part) for part in re.findall(r"\d{1,9}", version)[:3]]
        return cls(model, numbers, listed(model, get("/api/tags")))

    @property
    def refuses_long_prompts(self) -> bool:
        """Whether its own API can be told not to cut one."""
        return (self.version or []) >= _REFUSES_SINCE

    def name(self, *, private: bool) -> str:
        """The name to ask for. Under ``:local``, Ollama itself refuses to forward a request."""
        name = self.model.served_name
        pinned = private and (self.version or []) >= _LOCAL_SINCE
        return f"{name}:local" if pinned and not name.lower().endswith(":local") else name

    def check_local(self, *, private: bool) -> None:
        """Raise ``Fault`` if the model runs elsewhere; for private text, also if it might."""
        name, address = self.model.served_name, self.model.address
        if self.entry and (self.entry.get("remote_host") or self.entry.get("remote_model")):
            cause = f"Ollama passes {name} on to another host."
            remedy = "List it as remote under [llm] in famulus.toml."
            raise Fault("forwarded", "stop", f"{cause} {remedy}")
        if private and self.in_doubt:
            cause = f"{address} failed to say whether it is Ollama, which can pass a model on."
            raise Fault("forwarded", "stop", f"{cause} It gets no private text. Call again later.")
        if private and self.version is not None and not self.entry:
            cause = f"Ollama does not list {name} as its own, so it gets no private text."
            raise unknown_model(self.model, cause)


def listed(model: Model, page: Json | None) -> Json | None:
    """The model's entry in one of Ollama's lists, under any spelling of its name."""
    name = short_name(model.served_name)
    entries = json_objects((page or {}).get("models"))
    found = [e for e in entries if short_name(str(e.get("name") or e.get("model"))) == name]
    return max(found, key=lambda entry: "remote_host" in entry, default=None)
