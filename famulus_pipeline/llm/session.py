"""The one way to ask a language model: cache first, each request once, within the allowances."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

from famulus_pipeline.llm.allowance import Allowance
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.entries import answer_from, is_settled, keys_of
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.models import ENDPOINT, Model, resolve
from famulus_pipeline.llm.request import Answer, Estimate, Request
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent

if TYPE_CHECKING:
    from famulus_pipeline.llm.server import Server

T = TypeVar("T")
Batch = Mapping[str, Request[Any]]

_CHARACTERS_PER_TOKEN = 4
_PRIVATE = Fault(
    "private",
    "skip",
    "The text is private and the model is remote. Choose a model that runs on this machine.",
)


@dataclass
class _Ledger:
    """What a session knows of one model."""

    model: Model
    server: "Server | None" = None
    stop: Fault | None = None
    failed: dict[str, Answer[Any]] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)
    """Private requests that were kept from the model."""
    fresh: dict[str, tuple[Request[Any], Answer[Any]]] = field(default_factory=dict)
    """Fetched by this session, and not yet collected."""


class Session:
    """The model calls of one command. A provider's fault is an answer, never an exception.

    ``paid`` are the models that the user asked for by name. Other remote models are asked only
    within the daily budget. A request that failed is not sent again in the same session.
    """

    def __init__(
        self,
        project: Project,
        *,
        paid: Collection[str] = (),
        workers: int | None = None,
        max_requests: int | None = None,
        progress: Progress = silent,
    ) -> None:
        if workers is not None and not 1 <= workers <= 1024:
            raise InputError(f"--workers must be from 1 to 1024, not {workers}.")
        if max_requests is not None and max_requests < 0:
            raise InputError(f"--max-requests must be 0 or more, not {max_requests}.")
        self.project = project
        self.cache = AnswerCache(project)
        self._workers = workers or project.settings.llm.workers
        self._progress = progress
        budget = project.settings.llm.daily_budget
        self._allowance = Allowance(self.cache, paid, budget, max_requests)
        self._ledgers: dict[str, _Ledger] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cache.close()

    @property
    def sent(self) -> int:
        """The requests that have left so far."""
        return self._allowance.sent

    def ask(self, model: str, requests: Iterable[Request[T]]) -> list[Answer[T]]:
        """An answer for each request, in order."""
        ledger, requests = self._ledger(model), list(requests)
        keys = keys_of(ledger.model, requests)
        batch = _distinct(keys, requests)
        answers = self._fill(ledger, batch)
        for key in batch:
            ledger.fresh.pop(key, None)
        return [
            self._parsed_for(request, batch[key], answers[key])
            for key, request in zip(keys, requests, strict=True)
        ]

    def prefetch(self, model: str, requests: Iterable[Request[Any]]) -> None:
        """Fill the cache through one pool. The answers count as fresh when first asked for."""
        ledger, requests = self._ledger(model), list(requests)
        self._fill(ledger, _distinct(keys_of(ledger.model, requests), requests))

    def estimate(self, model: str, requests: Iterable[Request[Any]]) -> Estimate:
        """What ``ask`` would have to send, if every first reply were usable. Sends nothing."""
        asked, requests = self._ledger(model).model, list(requests)
        batch = _distinct(keys_of(asked, requests), requests)
        known = self._cached(batch)
        to_send = [
            request
            for key, request in batch.items()
            if key not in known and not (request.private and asked.remote)
        ]
        typical = cache(lambda purpose: self.cache.typical_tokens_out(asked.served_name, purpose))
        return Estimate(
            len(to_send),
            sum(len(each.system) + len(each.user) for each in to_send) // _CHARACTERS_PER_TOKEN,
            round(sum(typical(each.purpose) or each.usual_tokens_out for each in to_send)),
        )

    def allowed(self, model: str) -> int | None:
        """How many more requests may go to this model; None if there is no limit."""
        return self._allowance.left(self._ledger(model).model)

    def problems(self) -> list[str]:
        """A line for each model with work left: how much, why, and the remedy."""
        lines = []
        for name, ledger in self._ledgers.items():
            kinds = Counter(answer.fault for answer in ledger.failed.values())
            reasons = {answer.fault: answer.reason for answer in ledger.failed.values()}
            causes = [reasons[kind] or "" for kind, _ in kinds.most_common(2)]
            causes += [str(_PRIVATE)] if ledger.withheld else []
            if left := len(ledger.withheld | set(ledger.failed)):
                requests = "1 request is" if left == 1 else f"{left} requests are"
                lines.append(f"{name}: {requests} unanswered. {' '.join(causes)}")
        return lines

    def _ledger(self, model: str) -> _Ledger:
        if model not in self._ledgers:
            self._ledgers[model] = _Ledger(resolve(self.project, model))
        return self._ledgers[model]

    def _fill(self, ledger: _Ledger, batch: Batch) -> dict[str, Answer[Any]]:
        answers = {
            key: self._parsed_for(request, *ledger.fresh[key])
            for key, request in batch.items()
            if key in ledger.fresh
        }
        answers |= self._cached({key: batch[key] for key in batch if key not in answers})
        missing = {key: request for key, request in batch.items() if key not in answers}
        withheld = {key for key in missing if missing[key].private and ledger.model.remote}
        to_send = {k: v for k, v in missing.items() if k not in withheld and k not in ledger.failed}
        for key, answer in self._fetch(ledger, to_send).items():
            if answer.outcome == "error":
                ledger.failed[key] = answer
            elif not answer.cached:
                ledger.fresh[key] = batch[key], answer
            answers[key] = answer
        ledger.withheld |= withheld
        for key in missing.keys() - answers.keys():
            answers[key] = _PRIVATE.answer(key) if key in withheld else ledger.failed[key]
        return answers

    def _cached(self, batch: Batch) -> dict[str, Answer[Any]]:
        answers = {}
        for key, entry in self.cache.get(batch).items():
            if is_settled(answer := answer_from(batch[key], entry, cached=True), entry):
                answers[key] = answer
        return answers

    def _parsed_for(
        self, request: Request[T], twin: Request[Any], answer: Answer[Any]
    ) -> Answer[T]:
        """The answer to an identical request, read by this request's own parser."""
        if request.parse is twin.parse or answer.outcome == "error":
            return answer
        entry = self.cache.get([answer.key]).get(answer.key)
        if entry is None:
            return answer
        return replace(answer_from(request, entry, cached=answer.cached), seconds=answer.seconds)

    def _fetch(self, ledger: _Ledger, batch: Batch) -> dict[str, Answer[Any]]:
        answers: dict[str, Answer[Any]] = {}
        if batch and not ledger.stop:
            try:
                _check_key(ledger.model)
                self._allowance.check(ledger.model)
                answers = self._send(ledger, batch)
            except Fault as fault:
                ledger.stop = fault
        if stop := ledger.stop:
            answers |= {key: stop.answer(key) for key in batch if key not in answers}
        return answers

    def _send(self, ledger: _Ledger, batch: Batch) -> dict[str, Answer[Any]]:
        from famulus_pipeline.llm.pool import Pool
        from famulus_pipeline.llm.server import Server

        self.cache.check_writable()
        model, began = ledger.model, time.monotonic()
        server = ledger.server or Server(model, self.project.settings.llm.timeout)
        pool = Pool(server, self.cache, self._allowance, self._workers)
        if not ledger.server:
            pool.look()
            ledger.server = server
        unchecked = not self._allowance.is_paid(model) or any(r.private for r in batch.values())
        if server.forwards and not model.remote and unchecked:
            cause = f"Ollama passes {model.served_name} on to another host."
            raise Fault(
                "forwarded", "stop", f"{cause} List it as remote under [llm] in famulus.toml."
            )

        def report() -> None:
            detail = f"{pool.tokens:,} tokens, {pool.retries} retries"
            self._progress(model.name, len(pool.answers), len(batch), detail)

        pool.run(batch, report)
        ledger.stop = pool.stop
        report()
        fresh = sum(a.outcome != "error" and not a.cached for a in pool.answers.values())
        share = (time.monotonic() - began) / max(fresh, 1)
        return {
            key: each if each.cached or each.outcome == "error" else replace(each, seconds=share)
            for key, each in pool.answers.items()
        }


def _distinct(keys: list[str], requests: list[Request[Any]]) -> Batch:
    """A request for each key. Text that is also in a public request is not private."""
    batch: dict[str, Request[Any]] = {}
    for key, request in zip(keys, requests, strict=True):
        if key not in batch or batch[key].private:
            batch[key] = request
    return batch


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
