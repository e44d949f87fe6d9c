"""HTTP for one thread. httpx is slow when many threads or tasks share a client."""

import base64
import re
import ssl
import urllib.request
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import httpx
import orjson

from famulus_pipeline.llm.faults import Fault, unreachable
from famulus_pipeline.llm.models import Model
from famulus_pipeline.project.text import printable

_CONNECT_SECONDS = 3


class Response(NamedTuple):
    """A whole response, with any secret that the server echoed taken out."""

    status: int
    headers: Mapping[str, str]
    text: str

    def json(self) -> dict[str, Any]:
        """The JSON object in the body; empty if there is none."""
        try:
            body = orjson.loads(self.text)
        except orjson.JSONDecodeError:
            return {}
        return body if isinstance(body, dict) else {}


class Connection:
    """One connection to a model's server, kept alive. It follows no redirect, so nor does a key."""

    def __init__(self, model: Model, headers: Mapping[str, str], timeout: float) -> None:
        self._model = model
        self._timeout = timeout
        self._urls: dict[str, httpx.URL] = {}
        url = model.url
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        basic = base64.b64encode(login.encode()).decode() if "@" in url.netloc else ""
        self._headers = httpx.Headers(
            {"content-type": "application/json", "user-agent": "famulus-logic"}
            | ({"authorization": f"Basic {basic}"} if basic else {})
            | dict(headers)
        )
        secrets = [model.key, basic, unquote(url.password or url.username or "")]
        secrets += [value for _, value in parse_qsl(url.query)]
        self._secrets = [secret for secret in secrets if secret]
        self._transport = httpx.HTTPTransport(
            verify=_certificates() if url.scheme == "https" else _NO_CERTIFICATES,
            proxy=_proxy(model),
        )

    def close(self) -> None:
        """Hang up."""
        self._transport.close()

    def send(self, path: str, body: object = None, timeout: float | None = None) -> Response:
        """Post a body, or get the path if there is none."""
        seconds = timeout or self._timeout
        limits = {"connect": _CONNECT_SECONDS, "read": seconds, "write": seconds}
        request = httpx.Request(
            "GET" if body is None else "POST",
            self._url(path),
            headers=self._headers,
            content=None if body is None else orjson.dumps(body),
            extensions={"timeout": limits},
        )
        try:
            response = self._transport.handle_request(request)
            response.read()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise unreachable(self._model, self.printable(str(error))) from None
        except httpx.TimeoutException:
            cause = f"{self._model.address} gave no reply in {seconds:g} s."
            remedy = "Raise llm.timeout, or lower --workers."
            raise Fault("timeout", "retry", f"{cause} {remedy}") from None
        except httpx.RequestError as error:
            cause = f"{self._model.address} hung up ({self.printable(str(error))})."
            raise Fault("connection", "retry", f"{cause} Check the server.") from None
        text = response.content.decode(errors="replace")
        for secret in self._secrets:
            # A short one is a placeholder such as "ollama", and may be a word of the reply.
            if len(secret) >= 16:
                text = text.replace(secret, "***")
        return Response(response.status_code, response.headers, text)

    def printable(self, text: str) -> str:
        """Foreign text as one short line, without secrets or control characters."""
        for secret in self._secrets:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        line = " ".join(printable(text[:1000]).split())
        return line[:200].rstrip(".")

    def _url(self, path: str) -> httpx.URL:
        if path not in self._urls:
            url = self._model.url
            public = url._replace(netloc=url.netloc.rpartition("@")[2], path=path)
            self._urls[path] = httpx.URL(public.geturl())
        return self._urls[path]


# Loading certificates takes longer than a short call does, so plain HTTP gets none.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_certificates = cache(httpx.create_ssl_context)


def _proxy(model: Model) -> str | None:
    """The system's proxy. Text for this machine never goes through one."""
    if model.on_loopback or urllib.request.proxy_bypass(model.url.hostname or ""):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(model.url.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
