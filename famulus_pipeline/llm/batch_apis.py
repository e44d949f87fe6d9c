"""How OpenAI and Anthropic take a batch, tell of it, and hand back its replies."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

import orjson

from famulus_pipeline.llm.batch_records import Batch
from famulus_pipeline.llm.connection import Connection, Response
from famulus_pipeline.llm.dialects import Json
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.models import ANTHROPIC
from famulus_pipeline.llm.pacing import backoff
from famulus_pipeline.llm.server import Server

#: By the id that we gave a request: its response, or why it has none.
Results = dict[str, Response | Fault]

#: Seconds by which our clock may differ from the provider's.
_CLOCK_SLACK = 24 * 3600
_TAG = "famulus_logic_batch"


class BatchApi(ABC):
    """One provider's batches. A response of another shape raises LookupError or the like."""

    _path: str
    _cursor: str

    def __init__(self, server: Server, connection: Connection) -> None:
        self._server, self._connection = server, connection
        self._base = server.model.url.path

    @abstractmethod
    def prepare(self, batch: Batch, bodies: Mapping[str, Json]) -> Json:
        """The body that creates the batch. This costs nothing, and so may be repeated."""

    def create(self, prepared: Json) -> Response:
        """Post the batch, once only: neither provider can tell a repeat from a new batch."""
        return self._connection.send(self._base + self._path, prepared)

    def candidates(self, batch: Batch) -> list[str]:
        """The provider's batches that may be this one, whose id never reached us."""
        found: list[str] = []
        query = {"limit": "100"}
        while True:
            page = self._get(self._path, query).json()
            for each in page["data"]:  # the newest first
                later = self._created_at(each) - (batch.sent_at or 0)
                if later < -_CLOCK_SLACK:
                    return found
                if later < _CLOCK_SLACK and self._may_be(each, batch):
                    found.append(each["id"])
            if not page.get("has_more"):
                return found
            query[self._cursor] = page["data"][-1]["id"]

    @abstractmethod
    def results(self, provider_id: str) -> tuple[Results, Fault] | None:
        """The results, and the fault of a request that has none; None until the batch ends."""

    @abstractmethod
    def _created_at(self, listed: Json) -> float: ...

    @abstractmethod
    def _may_be(self, listed: Json, batch: Batch) -> bool: ...

    def _get(self, path: str, query: Mapping[str, str] | None = None) -> Response:
        tries = 0
        while True:
            try:
                return self._checked(self._connection.send(self._base + path, query=query))
            except Fault as fault:
                if (pause := backoff(fault, tries := tries + 1)) is None:
                    raise
                time.sleep(pause)

    def _lines(self, path: str) -> Iterator[Any]:
        # Not splitlines: JSON may hold U+2028 as it stands.
        return map(orjson.loads, filter(str.strip, self._get(path).text.split("\n")))

    def _checked(self, response: Response) -> Response:
        if response.status != 200:
            raise self._server.fault(self._connection, response)
        return response

    def _unanswered(self, cause: object, remedy: str = "Call again.") -> Fault:
        said = self._connection.printable(str(cause))
        return Fault("batch_failed", "skip", f"The batch gave no reply ({said}). {remedy}")


class OpenAiBatches(BatchApi):
    """A file of requests is uploaded, and files of replies and of errors come back."""

    _path, _cursor = "/batches", "after"
    _ENDPOINT = "/v1/chat/completions"

    def prepare(self, batch: Batch, bodies: Mapping[str, Json]) -> Json:
        lines = (
            orjson.dumps({"custom_id": id_, "method": "POST", "url": self._ENDPOINT, "body": body})
            for id_, body in bodies.items()
        )
        file = f"famulus-logic-{batch.id}.jsonl", b"\n".join(lines) + b"\n"
        uploaded = self._connection.upload(f"{self._base}/files", {"purpose": "batch"}, file)
        return {
            "input_file_id": self._checked(uploaded).json()["id"],
            "endpoint": self._ENDPOINT,
            "completion_window": "24h",
            "metadata": {_TAG: batch.id},
        }

    def results(self, provider_id: str) -> tuple[Results, Fault] | None:
        state = self._get(f"{self._path}/{quote(provider_id, safe='')}").json()
        if state["status"] not in ("completed", "expired", "cancelled", "failed"):
            return None
        results: Results = {}
        for file in filter(None, (state.get("error_file_id"), state.get("output_file_id"))):
            for line in self._lines(f"/files/{quote(file, safe='')}/content"):
                if reply := line.get("response"):
                    results[line["custom_id"]] = _response(reply["status_code"], reply["body"])
                else:
                    results[line["custom_id"]] = self._unanswered(line["error"]["message"])
        error: Json = next(iter((state.get("errors") or {}).get("data") or ()), {})
        if error.get("code") == "token_limit_exceeded":
            return results, self._unanswered(error["message"], "Send less, with --max-requests.")
        return results, self._unanswered(error.get("message") or state["status"])

    def _created_at(self, listed: Json) -> float:
        return float(listed["created_at"])

    def _may_be(self, listed: Json, batch: Batch) -> bool:
        return bool((listed.get("metadata") or {}).get(_TAG) == batch.id)


class AnthropicBatches(BatchApi):
    """The requests are posted as one body. A batch has no label, so only its results tell whose."""

    _path, _cursor = "/messages/batches", "after_id"

    def prepare(self, batch: Batch, bodies: Mapping[str, Json]) -> Json:
        return {"requests": [{"custom_id": id_, "params": body} for id_, body in bodies.items()]}

    def results(self, provider_id: str) -> tuple[Results, Fault] | None:
        path = f"{self._path}/{quote(provider_id, safe='')}"
        if self._get(path).json()["processing_status"] != "ended":
            return None
        results: Results = {}
        # Not its results_url, since the key goes to the user's address only.
        for line in self._lines(f"{path}/results"):
            result = line["result"]
            if result["type"] == "succeeded":
                results[line["custom_id"]] = _response(200, result["message"])
            elif result["type"] == "errored":
                ours = "invalid_request" in str(result["error"])
                results[line["custom_id"]] = _response(400 if ours else 500, result["error"])
            else:
                results[line["custom_id"]] = self._unanswered(result["type"])
        return results, self._unanswered("ended")

    def _created_at(self, listed: Json) -> float:
        return datetime.fromisoformat(listed["created_at"]).timestamp()

    def _may_be(self, listed: Json, batch: Batch) -> bool:
        return bool(sum(listed["request_counts"].values()) == batch.size)


def batch_api(server: Server, connection: Connection) -> BatchApi:
    """The API of this server's provider."""
    kind = AnthropicBatches if server.model.provider == ANTHROPIC else OpenAiBatches
    return kind(server, connection)


def _response(status: int, body: object) -> Response:
    return Response(status, {}, orjson.dumps(body).decode())
