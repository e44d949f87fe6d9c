"""Getting replies from one model: at once through a pool, or later through a batch."""

import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from famulus_pipeline.llm.allowance import Allowance
from famulus_pipeline.llm.batch_records import WAITING, BatchRecords
from famulus_pipeline.llm.batches import Batches
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.dialects import schema_size
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.models import ENDPOINT, Model
from famulus_pipeline.llm.pool import Pool
from famulus_pipeline.llm.request import Answer, Request
from famulus_pipeline.llm.server import Server
from famulus_pipeline.project.progress import Progress

Requests = Mapping[str, Request[Any]]
Answers = dict[str, Answer[Any]]


class Sender:
    """One model's side of a session. After a fault that stops the model, it sends no more."""

    def __init__(
        self,
        model: Model,
        cache: AnswerCache,
        allowance: Allowance,
        workers: int,
        progress: Progress,
    ) -> None:
        self._model, self._cache, self._allowance = model, cache, allowance
        self._workers, self._progress = workers, progress
        self._server = Server(model, cache.project.settings.llm.timeout)
        self._looked = False
        self._stop: Fault | None = None

    def send(self, requests: Requests, *, batched: bool) -> Answers:
        """An answer for each request, which for one in a batch says that it waits."""
        answers: Answers = {}
        try:
            if batched:
                self._submit(requests, answers)
            answers |= self._ask({k: v for k, v in requests.items() if k not in answers})
        except Fault as fault:
            self._stop = fault
        if stop := self._stop:
            answers |= {key: stop.answer(key) for key in requests if key not in answers}
        return answers

    def collect(self, batch_ids: Iterable[str]) -> dict[str, Fault | float]:
        """For each request of these batches, why it has no reply, or the seconds that it took."""
        _check_key(self._model)
        outcomes: dict[str, Fault | float] = {}
        with closing(Batches(self._server, self._cache)) as batches:
            for batch_id in batch_ids:
                outcomes |= batches.collect(batch_id)
        return outcomes

    def _submit(self, requests: Requests, answers: Answers) -> None:
        kept = {key: request for key, request in requests.items() if request.purpose is not None}
        if len(kept) < 2:
            return
        # A wrong name or a rejected parameter would fail a whole batch, and tell of it a day
        # later. So the most demanding request goes ahead at once.
        pilot = max(kept, key=lambda key: schema_size(kept[key]))
        answers |= self._ask({pilot: kept.pop(pilot)})
        if not self._stop:
            with closing(Batches(self._server, self._cache)) as batches:
                batches.submit(kept, self._allowance)
            answers |= {key: WAITING.answer(key) for key in BatchRecords(self._cache).holding(kept)}

    def _ask(self, requests: Requests) -> Answers:
        if self._stop or not requests:
            return {}
        model = self._model
        _check_key(model)
        self._allowance.check(model)
        self._cache.check_writable()
        began = time.monotonic()
        pool = Pool(self._server, self._cache, self._allowance, self._workers)
        if not self._looked:
            pool.look()
            self._looked = True
        private = any(request.private for request in requests.values())
        if not model.remote and (private or not self._allowance.is_paid(model)):
            self._server.ollama.check_local(private=private)

        def report() -> None:
            detail = f"{pool.tokens:,} tokens, {pool.retries} retries"
            self._progress(model.name, len(pool.answers), len(requests), detail)

        pool.run(requests, report)
        self._stop = pool.stop
        report()
        fresh = sum(a.outcome != "error" and not a.cached for a in pool.answers.values())
        share = (time.monotonic() - began) / max(fresh, 1)
        return {
            key: each if each.cached or each.outcome == "error" else replace(each, seconds=share)
            for key, each in pool.answers.items()
        }


def _check_key(model: Model) -> None:
    variable = model.provider.key_variable
    if not model.key and model.provider != ENDPOINT:
        raise Fault(
            "key",
            "stop",
            f"{variable} is not set. Set it in the environment or in .env; or, for a model of "
            f"this name on your own server, write endpoint/{model.name}.",
        )
    if not (model.key.isascii() and model.key.isprintable()):
        raise Fault("key", "stop", f"{variable} holds characters that no key has. Copy it again.")
