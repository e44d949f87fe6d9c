"""Why a request got no reply, and what to do about it."""

import re
import time
from collections.abc import Mapping
from typing import Any, Literal

from famulus_pipeline.llm.models import ENDPOINT, Model
from famulus_pipeline.llm.request import Answer

#: Send the request again, give up on this request, or give up on the model.
Reaction = Literal["retry", "skip", "stop"]

#: A server that asks for a longer pause, in seconds, is not waited for.
LONGEST_PAUSE = 120

_QUOTA = re.compile(
    r"insufficient_quota|credit.balance|spend_limit|usage.limit|billing_error|requires more credits"
)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt (is )?too long|input (length|is too long)|too many tokens"
)
_MODERATION = re.compile(r"moderation|flagged|content.(filter|policy|management)|invalid_prompt")
_WRONG_KEY = re.compile(r"api_key_invalid|api key not valid|pass a valid api key")
_RETRY_DELAY = re.compile(r'"retrydelay":\s*"(\d{1,9}(?:\.\d+)?)s"')
#: Why OpenRouter has no host for a model that it knows, and the remedy.
_NO_HOST = {
    "data policy": "Each host of this model may keep or train on the text. To allow that, set "
    'provider.data_collection = "allow" under llm.parameters.',
    "requested parameters": "No host takes the parameters that are set under llm.parameters.",
}
_UNKNOWN_MODEL = re.compile(r"model_not_found|not a valid model|(invalid|unknown) model")


class Fault(Exception):
    """A request without a reply. The message is the cause and the remedy."""

    def __init__(
        self, kind: str, reaction: Reaction, message: str, pause: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.reaction = reaction
        self.pause = pause
        """Seconds that the server asked us to wait."""

    def answer(self, key: str, retries: int = 0) -> Answer[Any]:
        """What the caller gets in place of a reply."""
        return Answer(key=key, outcome="error", reason=str(self), fault=self.kind, retries=retries)


class Adapted(Fault):
    """The request was not taken as it stood, and will be put differently."""

    def __init__(self, cause: str) -> None:
        super().__init__("adapted", "retry", cause, pause=0)


def http_fault(
    model: Model, status: int, headers: Mapping[str, str], body: str, said: str
) -> Fault:
    """Classify an error by status, headers and body. ``said`` is its message, safe to show."""
    body = body.lower()
    cause = f"{model.address} answered {status}" + (f" ({said})." if said else ".")
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(body)):
        return Fault("quota", "stop", f"{cause} The quota is spent: add credit or wait for it.")
    if status in (400, 403) and _MODERATION.search(body):
        return Fault("moderation", "skip", cause)
    if status in (401, 403) or (status == 400 and _WRONG_KEY.search(body)):
        return Fault("key", "stop", f"{cause} Check the key in {model.provider.key_variable}.")
    if status == 404 and (why := next((each for each in _NO_HOST if each in body), None)):
        return Fault("no_host", "stop", f"{cause} {_NO_HOST[why]}")
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(body)):
        return unknown_model(model, cause)
    if status == 413 or (status != 429 and _TOO_LONG.search(body)):
        return too_long(cause)
    if status < 400 or status == 405:
        return wrong_address(model, cause)
    if delay := _RETRY_DELAY.search(body):  # Gemini sends no header for it
        headers = {"retry-after": delay[1], **headers}
    return _passing_fault(status, headers, cause)


def unknown_model(model: Model, cause: str) -> Fault:
    """The server does not have the model."""
    remedy = f"Check the name {model.served_name} and {model.provider.base_variable}"
    if model.provider == ENDPOINT:
        remedy += f"; with Ollama, run `ollama pull {model.served_name}`"
    return Fault("unknown_model", "stop", f"{cause} {remedy}.")


def wrong_address(model: Model, cause: str) -> Fault:
    """Something answers, but it is no model server."""
    return Fault("address", "stop", f"{cause} Check {model.provider.base_variable}.")


def too_long(cause: str) -> Fault:
    """Prompt and reply do not fit into the model's window."""
    return Fault(
        "too_long",
        "skip",
        f"{cause} The prompt is too long for the model's context window: raise that (for Ollama, "
        "OLLAMA_CONTEXT_LENGTH) or choose another model.",
    )


def unreachable(model: Model, cause: str) -> Fault:
    """No connection could be made."""
    start = "Start the server (`ollama serve`)" if model.on_loopback else "Check the network"
    if "CERTIFICATE" in cause:
        start = "Name the certificate that you trust in SSL_CERT_FILE"
    return Fault(
        "unreachable",
        "retry",
        f"Cannot reach {model.address} ({cause}). {start}, or set {model.provider.base_variable}.",
    )


def _passing_fault(status: int, headers: Mapping[str, str], cause: str) -> Fault:
    passing = status in (408, 409, 429) or status >= 500
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    kind = "rate_limit" if status == 429 else "server" if passing else "rejected"
    pause = _pause(headers)
    if retry and pause and pause > LONGEST_PAUSE:
        return Fault(kind, "stop", f"{cause} Call again in {pause / 60:.0f} minutes, as it asks.")
    remedy = {
        "rate_limit": "Call again later, or with fewer --workers.",
        "server": "Call again later.",
        "rejected": "Check the model's name and its entry under llm.parameters.",
    }[kind]
    return Fault(kind, "retry" if retry else "skip", f"{cause} {remedy}", pause)


def _pause(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(
            0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return None
