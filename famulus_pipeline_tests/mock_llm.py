"""A model server on a loopback socket, for tests and benchmarks.

    with MockLlm(lambda call: {"label": "entails"}, latency=0.01) as server:
        project = make_project(**server.env)
        ...
        assert len(server.calls) == 3 and server.peak <= 8

``reply`` is a value, or a function from the ``Call`` to one:

    a dict or list   the model's reply, as JSON
    a str            the model's reply, as it stands
    Say(...)         a reply with a finish reason, token counts or another model's name
    Http(...)        any response, such as Http(429, headers={"retry-after-ms": "1"})
    HANG_UP, HANG    a closed connection; no response at all

By default each reply is the simplest value that fits the request's schema. The server speaks the
formats of OpenAI, Anthropic and Ollama. ``python -m famulus_pipeline_tests.mock_llm [LATENCY]``
runs it as a process that prints its URL and answers ``GET /stats``.
"""

import asyncio
import sys
import threading
import time
from dataclasses import dataclass, field

import orjson

HANG_UP = object()
HANG = object()


@dataclass
class Call:
    """A request for a reply, as the server received it."""

    number: int
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        if "system" in self.body:
            return self.body["system"][0]["text"]
        texts = [m["content"] for m in self.body["messages"] if m["role"] == "system"]
        return "".join(text if isinstance(text, str) else text[0]["text"] for text in texts)

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def data(self):
        """The first line of the user message, read as JSON."""
        return orjson.loads(self.user.partition("\n")[0])

    @property
    def schema(self):
        return (
            self.body.get("response_format", {}).get("json_schema", {}).get("schema")
            or self.body.get("output_config", {}).get("format", {}).get("schema")
            or self.body.get("format")
        )


@dataclass
class Say:
    text: str | None
    finish: str | None = None
    tokens_in: int = 100
    tokens_out: int = 10
    model: str | None = None
    cached: int = 0
    """Of ``tokens_in``, those read from the prompt cache."""
    written: int = 0
    """Of ``tokens_in``, those written to it."""


@dataclass
class Http:
    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "scripted fault"}})
    headers: dict = field(default_factory=dict)


def simplest(schema):
    """The simplest value that fits a JSON schema: first members, one item, no text."""
    if not schema:
        return "yes"
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: simplest(each) for name, each in schema["properties"].items()}
    if schema.get("type") == "array":
        return [simplest(schema["items"])]
    return {"string": "", "integer": 1, "number": 1, "boolean": True}.get(str(schema.get("type")))


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    return lambda call: replies[min(call.number, len(replies) - 1)]


class MockLlm:
    """``calls`` logs the requests, ``peak`` is the most in flight, ``pages`` answers GETs."""

    def __init__(self, reply=lambda call: simplest(call.schema), *, latency=0.0, pages=None):
        self.reply = reply
        self.latency = latency
        self.pages = pages or {}
        self.calls = []
        self.in_flight = self.peak = 0
        self.last_reply_at = None
        self._transports = set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        listening = self._loop.create_server(lambda: _Wire(self), "127.0.0.1", 0, backlog=1024)
        self._server = self._loop.run_until_complete(listening)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        def shut_down():
            self._server.close()
            for transport in list(self._transports):
                transport.abort()
            self._loop.call_soon(self._loop.stop)

        self._loop.call_soon_threadsafe(shut_down)
        self._thread.join()
        self._loop.close()

    @property
    def env(self):
        """Variables that send every provider here, each with a key of its own."""
        env = {"FAMULUS_LOGIC_LLM_BASE": self.url}
        for provider in ("OPENAI", "ANTHROPIC", "OPENROUTER"):
            env[f"{provider}_BASE_URL"] = self.url
            env[f"{provider}_API_KEY"] = f"mock-key-for-{provider.lower()}"
        return env

    def wait_for(self, count, seconds=60):
        """Block until this many calls have come in."""
        deadline = time.monotonic() + seconds
        while len(self.calls) < count:
            assert time.monotonic() < deadline, f"only {len(self.calls)} of {count} calls came"
            time.sleep(0.01)

    def _handle(self, transport, method, path, headers, body):
        if method == "GET":
            page = self.pages.get(path, Http(404, "404 page not found"))
            page = page() if callable(page) else page
            if page is not HANG:
                write(transport, page if isinstance(page, Http) else Http(200, page))
            return
        call = Call(len(self.calls), path, headers, orjson.loads(body), time.monotonic())
        self.calls.append(call)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            reply = self.reply(call) if callable(self.reply) else self.reply
        except Exception as error:
            reply = Http(401, {"error": {"message": f"the mock's script raised {error!r}"}})
        if self.latency:
            self._loop.call_later(self.latency, self._respond, transport, call, reply)
        else:
            self._respond(transport, call, reply)

    def _respond(self, transport, call, reply):
        self.in_flight -= 1
        self.last_reply_at = time.monotonic()
        if reply is HANG_UP:
            transport.close()
        elif reply is not HANG and not transport.is_closing():
            write(transport, reply if isinstance(reply, Http) else Http(200, body_of(call, reply)))


class _Wire(asyncio.Protocol):
    def __init__(self, mock):
        self.mock = mock
        self.buffer = b""

    def connection_made(self, transport):
        self.transport = transport
        self.mock._transports.add(transport)

    def connection_lost(self, error):
        self.mock._transports.discard(self.transport)

    def data_received(self, data):
        self.buffer += data
        head, complete, body = self.buffer.partition(b"\r\n\r\n")
        if complete:
            first, *lines = head.decode().split("\r\n")
            headers = {k.lower(): v.strip() for k, _, v in (each.partition(":") for each in lines)}
            if len(body) >= int(headers.get("content-length", 0)):
                self.buffer = b""
                self.mock._handle(self.transport, *first.split()[:2], headers, body)


def write(transport, response):
    body = response.body.encode() if isinstance(response.body, str) else orjson.dumps(response.body)
    headers = {"content-type": "application/json", "content-length": len(body), **response.headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    transport.write(f"HTTP/1.1 {response.status} Mock\r\n{head}\r\n".encode() + body)


def body_of(call, say):
    """A reply in the format that the call was made in."""
    if not isinstance(say, Say):
        say = Say(say if isinstance(say, str) else orjson.dumps(say).decode())
    model = say.model or call.model
    message = {"role": "assistant", "content": say.text}
    if call.path.endswith("/messages"):
        return {
            "model": model,
            "content": [{"type": "text", "text": say.text}],
            "stop_reason": say.finish or "end_turn",
            "usage": {
                "input_tokens": say.tokens_in and say.tokens_in - say.cached - say.written,
                "output_tokens": say.tokens_out,
                "cache_read_input_tokens": say.tokens_in and say.cached,
                "cache_creation_input_tokens": say.tokens_in and say.written,
            },
        }
    if call.path.endswith("/api/chat"):
        return {
            "model": model,
            "message": message,
            "done": True,
            "done_reason": say.finish or "stop",
            "prompt_eval_count": say.tokens_in,
            "eval_count": say.tokens_out,
        }
    return {
        "id": f"mock-{call.number}",
        "object": "chat.completion",
        "created": 0,
        "service_tier": call.body.get("service_tier", "default"),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": say.finish or "stop"}],
        "usage": {
            "prompt_tokens": say.tokens_in,
            "completion_tokens": say.tokens_out,
            "total_tokens": say.tokens_in + say.tokens_out,
            "prompt_tokens_details": {
                "cached_tokens": say.cached,
                "cache_write_tokens": say.written,
            },
        },
    }


def serve(latency):
    """Run until standard input closes. ``GET /stats`` reports the calls since it was last read."""

    def stats():
        calls, peak = server.calls, server.peak
        server.calls, server.peak = [], 0
        seconds = server.last_reply_at - calls[0].time if calls else 0
        return {"calls": len(calls), "peak": peak, "seconds": seconds}

    with MockLlm(latency=latency, pages={"/stats": stats}) as server:
        print(server.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    serve(float(sys.argv[1]) if len(sys.argv) > 1 else 0.0)
