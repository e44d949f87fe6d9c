"""The batch APIs of OpenAI and Anthropic, on top of the mock model server.

A batch runs until ``end`` is called. Its requests are answered by ``reply`` and logged in
``batched``; ``calls`` holds only those that were asked at once.
"""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.parser import BytesParser
from urllib.parse import parse_qsl, urlsplit

import orjson

from famulus_pipeline_tests.mock_llm import HANG, HANG_UP, Call, Http, MockLlm, body_of, write

EXPIRED = object()
_NOT_FOUND = Http(404, {"error": {"type": "not_found_error", "message": "No such batch."}})


@dataclass
class Batch:
    id: str
    path: str
    bodies: dict
    metadata: dict | None = None
    created_at: float = field(default_factory=time.time)
    replies: dict | None = None
    failure: dict | None = None


class MockBatches(MockLlm):
    """``refusal`` is sent in place of creating a batch, and ``receipt`` after creating it."""

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.batches, self.batched, self.files = {}, [], {}
        self.refusal = self.receipt = None
        self.creations = 0

    def add(self, path, bodies, metadata=None):
        batch = Batch(f"batch_{len(self.batches)}", path, bodies, metadata)
        self.batches[batch.id] = batch
        return batch

    def end(self, failure=None):
        for batch in (each for each in self.batches.values() if each.replies is None):
            batch.failure, batch.replies = failure, {}
            for id_, body in reversed({} if failure else batch.bodies.items()):
                self.batched.append(call := Call(len(self.batched), batch.path, {}, body, 0))
                reply = self.reply(call) if callable(self.reply) else self.reply
                plain = reply is EXPIRED or isinstance(reply, Http)
                batch.replies[id_] = reply if plain else Http(200, body_of(call, reply))

    def _handle(self, transport, method, path, headers, body):
        url = urlsplit(path)
        parts = url.path.removeprefix("/v1/").removeprefix("messages/").split("/")
        if parts[0] not in ("batches", "files"):
            super()._handle(transport, method, path, headers, body)
        elif (response := self._serve(method, url, parts, headers, body)) is HANG_UP:
            transport.close()
        elif response is not HANG:
            write(transport, response if isinstance(response, Http) else Http(200, response))

    def _serve(self, method, url, parts, headers, body):
        if "mock-key" not in headers.get("x-api-key", headers.get("authorization", "")):
            return Http(401)
        match method, parts:
            case "POST", ["files"]:
                return self._upload(headers, body)
            case "POST", ["batches"]:
                self.creations += 1
                return self.refusal or self._create(orjson.loads(body))
            case "GET", ["batches"]:
                return self._list(dict(parse_qsl(url.query)))
            case "GET", ["batches", id_] if id_ in self.batches:
                return _state(self.batches[id_])
            case "GET", ["batches", id_, "results"]:
                return _lines(map(_anthropic_line, self.batches[id_].replies.items()))
            case "GET", ["files", id_, "content"]:
                name, _, kind = id_.partition("-")
                return _lines(map(_openai_line, _in_file(self.batches[name], kind)))
        return _NOT_FOUND

    def _upload(self, headers, body):
        form = BytesParser().parsebytes(
            f"content-type: {headers['content-type']}\n\n".encode() + body
        )
        purpose, file = form.get_payload()
        assert purpose.get_payload() == "batch" and file.get_filename().endswith(".jsonl")
        self.files[id_ := f"file_{len(self.files)}"] = file.get_payload(decode=True)
        return {"id": id_, "object": "file"}

    def _create(self, body):
        if "requests" in body:
            bodies = {each["custom_id"]: each["params"] for each in body["requests"]}
            assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", id_) for id_ in bodies)
            batch = self.add("/v1/messages", bodies)
        else:
            lines = [orjson.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
            assert {(line["method"], line["url"]) for line in lines} == {("POST", body["endpoint"])}
            assert body["completion_window"] == "24h"
            bodies = {line["custom_id"]: line["body"] for line in lines}
            batch = self.add(body["endpoint"], bodies, body.get("metadata"))
        return self.receipt or _state(batch)

    def _list(self, query):
        """The newest first, and two a page."""
        ids = list(reversed(self.batches))
        if after := query.get("after") or query.get("after_id"):
            ids = ids[ids.index(after) + 1 :]
        return {"data": [_state(self.batches[id_]) for id_ in ids[:2]], "has_more": len(ids) > 2}


def _state(batch):
    ended = batch.replies is not None
    if batch.path == "/v1/messages":
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        return {
            "id": batch.id,
            "processing_status": "ended" if ended else "in_progress",
            "created_at": datetime.fromtimestamp(batch.created_at, UTC).isoformat()[:-6] + "Z",
            "request_counts": counts | {"succeeded" if ended else "processing": len(batch.bodies)},
        }
    status = "expired" if ended and EXPIRED in batch.replies.values() else "completed"
    return {
        "id": batch.id,
        "status": "failed" if batch.failure else status if ended else "in_progress",
        "created_at": int(batch.created_at),
        "metadata": batch.metadata,
        "errors": batch.failure and {"object": "list", "data": [batch.failure]},
        **{
            f"{kind}_file_id": f"{batch.id}-{kind}" if _in_file(batch, kind) else None
            for kind in ("output", "error")
        },
    }


def _in_file(batch, kind):
    return [
        (id_, reply)
        for id_, reply in (batch.replies or {}).items()
        if (reply is not EXPIRED and reply.status == 200) == (kind == "output")
    ]


def _openai_line(item):
    id_, reply = item
    if reply is EXPIRED:
        error = {"code": "batch_expired", "message": "The completion window expired."}
        return {"custom_id": id_, "response": None, "error": error}
    response = {"status_code": reply.status, "body": reply.body}
    return {"custom_id": id_, "response": response, "error": None}


def _anthropic_line(item):
    id_, reply = item
    if reply is EXPIRED:
        return {"custom_id": id_, "result": {"type": "expired"}}
    if reply.status == 200:
        return {"custom_id": id_, "result": {"type": "succeeded", "message": reply.body}}
    kind = "invalid_request_error" if reply.status == 400 else "api_error"
    error = {"type": "error", "error": {"type": kind, **reply.body["error"]}}
    return {"custom_id": id_, "result": {"type": "errored", "error": error}}


def _lines(objects):
    return "".join(orjson.dumps(each).decode() + "\n" for each in objects)
