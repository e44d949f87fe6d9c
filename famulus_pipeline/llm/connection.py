"""HTTP for one thread. httpx is slow when many threads or tasks share a client."""

import base64
import os
import re
import ssl
import urllib.request
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import httpx
import orjson
from socksio import ProtocolError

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
        # Gemini wraps its errors in an array.
        return body if isinstance(body, dict) else next(iter(json_objects(body)), {})


def json_objects(value: object) -> list[dict[str, Any]]:
    """The objects in what should be a JSON array."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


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
            {"user-agent": "famulus-logic"}
            | ({"authorization": f"Basic {basic}"} if basic else {})
            | dict(headers)
        )
        self._json_headers = httpx.Headers({**self._headers, "content-type": "application/json"})
        secrets = [model.key, basic, unquote(url.password or url.username or "")]
        secrets += [value for _, value in parse_qsl(url.query)]
        self._secrets = [secret for secret in secrets if secret]
        self._transport = _transport(model)

    def close(self) -> None:
        """Hang up."""
        self._transport.close()

    def send(
        self,
        path: str,
        body: object = None,
        timeout: float | None = None,
        query: Mapping[str, str] | None = None,
    ) -> Response:
        """Post a body, or get the path if there is none."""
        url = self._url(path).copy_merge_params(query) if query else self._url(path)
        if body is None:
            return self._exchange(httpx.Request("GET", url, headers=self._headers), timeout)
        request = httpx.Request("POST", url, headers=self._json_headers, content=orjson.dumps(body))
        return self._exchange(request, timeout)

    def upload(self, path: str, fields: Mapping[str, str], file: tuple[str, bytes]) -> Response:
        """Post a form with a file, which is given by its name and content."""
        form: dict[str, Any] = {"data": fields, "files": {"file": file}}
        return self._exchange(httpx.Request("POST", self._url(path), headers=self._headers, **form))

    def _exchange(self, request: httpx.Request, timeout: float | None = None) -> Response:
        seconds = timeout or self._timeout
        limits = {"connect": _CONNECT_SECONDS, "read": seconds, "write": seconds}
        request.extensions["timeout"] = limits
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
        except ProtocolError:
            raise unreachable(self._model, "the proxy does not speak SOCKS") from None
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


def _transport(model: Model) -> httpx.HTTPTransport:
    """httpx would read its variables from the process alone, and never from ``.env``."""
    certificates = _NO_CERTIFICATES
    if model.url.scheme == "https":
        names = ("SSL_CERT_FILE", "SSL_CERT_DIR")
        places = [model.network.get(name.lower()) or os.environ.get(name) for name in names]
        try:
            certificates = _certificates(*places)
        except OSError as error:
            cause = f"SSL_CERT_FILE names no file of certificates ({places[0]}: {error.strerror})."
            raise Fault("address", "stop", f"{cause} Give the path of a PEM file.") from None
    try:
        return httpx.HTTPTransport(verify=certificates, proxy=_proxy(model))
    except (ValueError, httpx.InvalidURL):
        # The value may hold a password, so it is not repeated.
        cause = "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used."
        remedy = "Write it as http://HOST:PORT or socks5://HOST:PORT."
        raise Fault("address", "stop", f"{cause} {remedy}") from None


@cache
def _certificates(file: str | None, folder: str | None) -> ssl.SSLContext:
    """The public roots, and an institution's own beside them."""
    context = httpx.create_ssl_context(trust_env=False)
    if file or folder:
        context.load_verify_locations(file or None, folder or None)
    return context


def _proxy(model: Model) -> str | None:
    """The project's proxy, or else the system's. Text for an own machine goes through none."""
    host = model.url.netloc.rpartition("@")[2]
    own = {name.removesuffix("_proxy"): value for name, value in model.network.items()}
    if model.on_own_machine or urllib.request.proxy_bypass_environment(host, own):  # type: ignore[attr-defined]
        return None
    proxy = own.get(model.url.scheme) or own.get("all")
    if not proxy and not urllib.request.proxy_bypass(host):
        system = urllib.request.getproxies()
        proxy = system.get(model.url.scheme) or system.get("all")
    if not proxy:
        return None
    # Desktops on Linux write socks:// for SOCKS5.
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
