"""A loopback model server for trials in which a model answers through files.

A request that has no reply yet is written to the folder, and fails for now. Once its reply is
there, the same call succeeds, and may lead to the requests of a further round.

    FOLDER/prompts/PROMPT.md          a system prompt and the reply's schema, once for all requests
    FOLDER/requests/PROMPT.jsonl      the requests that wait: {"id": ..., "message": ...}
    FOLDER/replies/*.jsonl            the answerer's: {"id": ..., "reply": an object or a text}

    with Replay(folder) as server:
        project = Project.open(home, server.env)
        ...
    print(server.waiting)
"""

from collections import defaultdict
from pathlib import Path

import orjson

from famulus_pipeline.project.hashing import short_id
from famulus_pipeline_tests.mock_llm import Http, MockLlm


class Replay(MockLlm):
    """``folder`` is a path, or a function from a call to one, to keep answerers apart.

    The client may give up after many failed requests. With ``meanwhile``, a function from a call
    to a stand-in reply, none fails; use it only with a project that is thrown away afterwards.
    """

    def __init__(self, folder, meanwhile=None):
        super().__init__(self._answer)
        self._folder_of = folder if callable(folder) else lambda call: Path(folder)
        self._meanwhile = meanwhile or (lambda call: Http(400, {"error": {"message": "recorded"}}))
        self._replies = {}
        self._pending = defaultdict(dict)

    @property
    def waiting(self):
        """The number of requests that had no reply."""
        return sum(map(len, self._pending.values()))

    def _answer(self, call):
        folder = self._folder_of(call)
        if folder not in self._replies:
            self._replies[folder] = read_replies(folder)
        # A request to mend a faulty reply has more than one message, and so an id of its own.
        turns = [turn["content"] for turn in call.body["messages"] if turn["role"] != "system"]
        prompt = short_id(call.system, call.schema)[:6]
        request = short_id(prompt, turns, call.body.get("seed"))[:10]
        if request in self._replies[folder]:
            return self._replies[folder][request]
        self._pending[folder, prompt][request] = call, turns
        return self._meanwhile(call)

    def __exit__(self, *error):
        super().__exit__(*error)
        for folder in self._replies:
            for answered in folder.glob("requests/*.jsonl"):
                answered.unlink()
        for (folder, prompt), requests in self._pending.items():
            _write_round(folder, prompt, requests)


def read_replies(folder):
    """The replies in a folder, by the ids of their requests."""
    files = sorted(folder.glob("replies/*.jsonl"))
    lines = [line for file in files for line in file.read_bytes().splitlines() if line.strip()]
    return {record["id"]: record["reply"] for record in map(orjson.loads, lines)}


def _write_round(folder, prompt, requests):
    for part in ("prompts", "requests", "replies"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    call, _ = next(iter(requests.values()))
    schema = f"\n\nThe reply's JSON schema:\n{orjson.dumps(call.schema).decode()}"
    text = call.system + (schema if call.schema else "")
    (folder / f"prompts/{prompt}.md").write_text(text + "\n", encoding="utf-8")
    # In the order of their ids, since the order of asking could give answers away.
    records = [
        {"id": request, "message": turns[0] if len(turns) == 1 else turns}
        for request, (_, turns) in sorted(requests.items())
    ]
    lines = b"".join(orjson.dumps(record) + b"\n" for record in records)
    (folder / f"requests/{prompt}.jsonl").write_bytes(lines)
