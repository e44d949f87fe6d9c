"""What a server has objected to, and how requests are put from then on."""

import re
import threading
from dataclasses import replace
from typing import NamedTuple

from famulus_pipeline.llm.connection import Response
from famulus_pipeline.llm.dialects import Dialect, Json, Prompt, schema_size
from famulus_pipeline.llm.models import ANTHROPIC, Model

_LIMIT = "max_(completion_)?tokens|in the (completion|output)|output tokens"
#: What a model can do without, least needed first, and how a server names it when it objects.
_DISPENSABLE = {
    "breakpoint": "prompt_cache|cache_control",
    "seed": r"\bseed\b",
    "temperature": "temperature",
    "schema": "response_format|json_schema|output_config|output.format|structured output",
    "max_tokens": _LIMIT,
    "max_completion_tokens": _LIMIT,
}
_SCHEMA_TOO_LARGE = re.compile(r"grammar (is )?too large|too complex")
_SCHEMA_PARAMETERS = ("response_format", "output_config", "format")


class Draft(NamedTuple):
    """A request in a server's format, without the name of the model."""

    prompt: Prompt
    parameters: Json
    messages: Json
    omitted: frozenset[str]
    """What it leaves out in the search for a host."""

    @property
    def recorded(self) -> Json:
        """The parameters without the schema's text, which the template hash stands for."""
        schemas = _SCHEMA_PARAMETERS if self.prompt.schema else ()
        return {k: "json_schema" if k in schemas else v for k, v in self.parameters.items()}


class Adaptations:
    """Threads share it, for one session. A parameter that the user has set is never left out."""

    def __init__(self, model: Model) -> None:
        self._needed = set(model.parameters)
        if model.provider == ANTHROPIC:
            self._needed.add("max_tokens")
        if "response_format" in self._needed:
            self._needed.add("schema")
        self._rejected: set[str] = set()
        self._limit_renamed = False
        self._too_large = float("inf")
        # OpenRouter does not say which parameter none of its hosts takes, so each set is tried.
        self._omissions: list[frozenset[str]] = [frozenset()]
        for name in ("seed", "temperature", "schema", "max_tokens"):
            if name not in self._needed:
                self._omissions += [each | {name} for each in self._omissions]
        self._turn = threading.Lock()

    def draft(self, dialect: Dialect, prompt: Prompt) -> Draft:
        """The request without what the server has objected to."""
        omitted = self._omissions[0]
        dropped = self._rejected | omitted
        too_large = self._too_large < float("inf") and schema_size(prompt) >= self._too_large
        if "schema" in dropped or too_large:
            prompt = replace(prompt, schema=None)
        if "breakpoint" in dropped:
            prompt = replace(prompt, breakpoint=False)
        parameters = dialect.parameters(prompt)
        if self._limit_renamed and "max_tokens" in parameters:
            parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        kept = {name: value for name, value in parameters.items() if name not in dropped}
        return Draft(prompt, kept, dialect.messages(prompt), omitted)

    def learn(self, draft: Draft, response: Response) -> bool:
        """Take note of an objection, and tell whether the request will now be put differently."""
        complaint = response.text[:600].lower()  # further on, some servers echo the request
        with self._turn:
            if response.status == 404 and "requested parameters" in complaint:
                if self._omissions[0] == draft.omitted and len(self._omissions) > 1:
                    del self._omissions[0]
                return self._omissions[0] != draft.omitted
            return response.status in (400, 422) and self._learn_named(draft, complaint)

    def _learn_named(self, draft: Draft, complaint: str) -> bool:
        if draft.prompt.schema and _SCHEMA_TOO_LARGE.search(complaint):
            self._too_large = min(self._too_large, schema_size(draft.prompt))
            return True
        if "max_tokens" in draft.parameters and "max_completion_tokens" in complaint:
            # vLLM names both where it finds the number too large; the next try then drops it.
            self._limit_renamed = True
            if "max_tokens" in self._needed:
                self._needed.add("max_completion_tokens")
            return True
        sent = dict.fromkeys(draft.parameters, True)
        sent |= {"schema": bool(draft.prompt.schema), "breakpoint": draft.prompt.breakpoint}
        for name, mention in _DISPENSABLE.items():
            if sent.get(name) and name not in self._needed and re.search(mention, complaint):
                self._rejected.add(name)
                return True
        return False
