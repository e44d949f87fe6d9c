"""The one way to ask a language model: cache first, each request once, within the allowances."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from famulus_pipeline.llm.allowance import Allowance
from famulus_pipeline.llm.batch_records import BatchRecords
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.entries import answer_from, is_settled
from famulus_pipeline.llm.estimates import estimate
from famulus_pipeline.llm.faults import Fault
from famulus_pipeline.llm.keys import keys_in, parameters_keyed
from famulus_pipeline.llm.models import Model, identity, resolve
from famulus_pipeline.llm.request import Answer, Estimate, Request
from famulus_pipeline.llm.storage.backend import keeps_private_text
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent

if TYPE_CHECKING:
    from famulus_pipeline.llm.sender import Sender

T = TypeVar("T")
_Requests = Mapping[str, Request[Any]]
#: A model, why requests to it are left, and how many.
Unanswered = tuple[str, str, int]

_REMOTE_MODEL = Fault(
    "private",
    "skip",
    "The text is private and the model is remote. Choose a model that runs on this machine.",
)
_REMOTE_CACHE = Fault(
    "private",
    "skip",
    "The text is private, and the answer cache is in Postgres on another machine. If that is "
    "your own, list it as own-machines under [cluster] in famulus.toml.",
)
_NOT_CACHED = Fault("not_cached", "skip", "The model has not been asked yet.")


@dataclass
class _Ledger:
    """What a session knows of one model."""

    model: Model
    keyed: list[Mapping[str, Any]]
    """The parameters under which its answers may be cached."""
    leak: Fault | None
    """Why it gets no private text."""
    sender: "Sender | None" = None
    failed: dict[str, Answer[Any]] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)
    """Private requests that were kept from the model."""
    fresh: dict[str, tuple[Request[Any], Answer[Any]]] = field(default_factory=dict)
    """Fetched by this session, and not yet asked for."""
    collected: dict[str, Fault | float] = field(default_factory=dict)
    """Of the batches that it has looked at: why a request has no reply, or else its seconds."""


class Session:
    """The model calls of one command. A provider's fault is an answer, never an exception.

    A request that failed, or that waits in a batch, is not sent again in the same session.

    Args:
        project: Whose settings, keys and answer cache are used.
        paid: The models that the user asked for by name. Other remote models are asked only
            within the daily budget.
        workers: Requests in flight; by default ``workers`` under ``[llm]``.
        max_requests: The most that this session may send.
        account: A name under which several sessions share ``max_requests``.
        batch: The models to ask in batches; by default ``batch`` under ``[llm]``. Where a person
            waits for the answer, pass ``()``.
        progress: Is told how far each model has come.

    Example::

        with Session(Project.open(), paid=["qwen3:8b"]) as session:
            answers = session.ask("qwen3:8b", requests)
    """

    def __init__(
        self,
        project: Project,
        *,
        paid: Collection[str] = (),
        workers: int | None = None,
        max_requests: int | None = None,
        account: str | None = None,
        batch: Collection[str] | None = None,
        progress: Progress = silent,
    ) -> None:
        if workers is not None and not 1 <= workers <= 1024:
            raise InputError(f"--workers must be from 1 to 1024, not {workers}.")
        if max_requests is not None and max_requests < 0:
            raise InputError(f"--max-requests must be 0 or more, not {max_requests}.")
        llm = project.settings.llm
        self.project = project
        self.cache = AnswerCache(project)
        self.max_requests = max_requests
        self.workers = workers or llm.workers
        self._batched = {identity(name) for name in (llm.batch if batch is None else batch)}
        self._progress = progress
        self._allowance = Allowance(self.cache, paid, llm.daily_budget, max_requests, account)
        self._ledgers: dict[str, _Ledger] = {}
        self._left_elsewhere: list[Unanswered] = []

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
        keys, distinct = self._keyed(ledger, requests)
        answers = self._fill(ledger, distinct)
        for key in distinct:
            ledger.fresh.pop(key, None)
        return [
            self._parsed_for(request, distinct[key], answers[key])
            for key, request in zip(keys, requests, strict=True)
        ]

    def cached(self, model: str, requests: Iterable[Request[T]]) -> list[Answer[T]]:
        """As ``ask``, but from the cache alone: the other requests get an ``error``."""
        requests = list(requests)
        keys, distinct = self._keyed(self._ledger(model), requests)
        answers = self._cached(distinct)
        return [
            self._parsed_for(request, distinct[key], answers.get(key) or _NOT_CACHED.answer(key))
            for key, request in zip(keys, requests, strict=True)
        ]

    def prefetch(self, model: str, requests: Iterable[Request[Any]]) -> None:
        """Fill the cache through one pool. The answers count as fresh when first asked for."""
        ledger = self._ledger(model)
        self._fill(ledger, self._keyed(ledger, list(requests))[1])

    def estimate(self, model: str, requests: Iterable[Request[Any]]) -> Estimate:
        """What ``ask`` would have to send, if every first reply were usable. Sends nothing."""
        ledger = self._ledger(model)
        _, distinct = self._keyed(ledger, list(requests))
        missing = distinct.keys() - self._cached(distinct).keys()
        waiting = self._waiting(ledger, missing)
        unasked = (distinct[key] for key in missing - waiting.keys())
        return estimate(
            self.cache,
            ledger.model,
            [request for request in unasked if not (request.private and ledger.leak)],
            waiting=len(waiting),
            workers=self.workers,
            batched=identity(model) in self._batched,
        )

    def collect(self) -> int:
        """Store the replies of all batches that have ended, and tell how many there were.

        It needs no budget, and with no batch on record it sends nothing.
        """
        count = 0
        for batch in BatchRecords(self.cache).all().values():
            if (ledger := self._ledger(batch.model)).model.server == batch.server:
                outcomes = self._collect(ledger, {}, [batch.id]).values()
                count += sum(not isinstance(outcome, Fault) for outcome in outcomes)
        return count

    def allowed(self, model: str) -> int | None:
        """How many more requests may go to this model; None if there is no limit."""
        return self._allowance.left(self._ledger(model).model)

    def problems(self) -> list[str]:
        """A line for each model with work left: how much, why, and the remedy."""
        counts = Counter[tuple[str, str]]()
        for model, why, count in [*self._left_elsewhere, *self.unanswered()]:
            counts[model, why] += count
        return [
            f"{model}: {count} {'request is' if count == 1 else 'requests are'} unanswered. {why}"
            for (model, why), count in counts.items()
        ]

    def include(self, sent: int, unanswered: Iterable[Unanswered]) -> None:
        """Count as its own what sessions on other machines have sent and left."""
        self._allowance.sent += sent
        self._left_elsewhere += unanswered

    def unanswered(self) -> list[Unanswered]:
        """What ``problems`` tells of this session's own requests."""
        found = []
        for name, ledger in self._ledgers.items():
            kinds = Counter(answer.fault for answer in ledger.failed.values())
            reasons = {answer.fault: answer.reason for answer in ledger.failed.values()}
            causes = [reasons[kind] or "" for kind, _ in kinds.most_common(2)]
            causes += [str(ledger.leak)] if ledger.withheld else []
            if left := len(ledger.withheld | set(ledger.failed)):
                found.append((name, " ".join(causes), left))
        return found

    def _ledger(self, name: str) -> _Ledger:
        if name not in self._ledgers:
            model = resolve(self.project, name)
            if identity(name) in self._batched and not model.has_batches:
                raise InputError(f"Only OpenAI and Anthropic take batches, and {name} is neither.")
            leak = None if keeps_private_text(self.project) else _REMOTE_CACHE
            keyed = parameters_keyed(self.cache, model)
            self._ledgers[name] = _Ledger(model, keyed, _REMOTE_MODEL if model.remote else leak)
        return self._ledgers[name]

    def _keyed(self, ledger: _Ledger, requests: list[Request[Any]]) -> tuple[list[str], _Requests]:
        """The keys, and a request for each. Text that is also in a public one is not private."""
        keys = keys_in(self.cache, ledger.model, ledger.keyed, requests)
        distinct: dict[str, Request[Any]] = {}
        for key, request in zip(keys, requests, strict=True):
            if key not in distinct or distinct[key].private:
                distinct[key] = request
        return keys, distinct

    def _fill(self, ledger: _Ledger, requests: _Requests) -> dict[str, Answer[Any]]:
        answers = {
            key: self._parsed_for(request, *ledger.fresh[key])
            for key, request in requests.items()
            if key in ledger.fresh
        }
        answers |= self._cached({key: requests[key] for key in requests if key not in answers})
        missing = {k: v for k, v in requests.items() if k not in answers and k not in ledger.failed}
        answers |= self._from_batches(ledger, missing)
        for key in ledger.collected.keys() & requests.keys():
            seconds = ledger.collected.pop(key)
            if key in answers and not isinstance(seconds, Fault):
                answers[key] = replace(answers[key], cached=False, seconds=seconds)
        for key in missing.keys() - answers.keys():
            if ledger.leak and missing[key].private:
                ledger.withheld.add(key)
                answers[key] = ledger.leak.answer(key)
        if to_send := {key: request for key, request in missing.items() if key not in answers}:
            batched = identity(ledger.model.name) in self._batched
            answers |= self._sender(ledger).send(to_send, batched=batched)
        for key, answer in answers.items():
            if answer.outcome == "error" and answer.fault != "private":
                ledger.failed[key] = answer
            elif answer.outcome != "error" and not answer.cached:
                ledger.fresh[key] = requests[key], answer
        return {key: answers.get(key) or ledger.failed[key] for key in requests}

    def _cached(self, requests: _Requests) -> dict[str, Answer[Any]]:
        answers = {}
        for key, entry in self.cache.get(requests).items():
            if is_settled(answer := answer_from(requests[key], entry, cached=True), entry):
                answers[key] = answer
        return answers

    def _waiting(self, ledger: _Ledger, keys: Iterable[str]) -> dict[str, str]:
        return BatchRecords(self.cache).holding(keys) if ledger.model.has_batches else {}

    def _from_batches(self, ledger: _Ledger, requests: _Requests) -> dict[str, Answer[Any]]:
        """The answers that batches hold for these requests, or why they hold none."""
        waiting = self._waiting(ledger, requests.keys() - ledger.collected.keys())
        if waiting:
            self._collect(ledger, waiting, set(waiting.values()))
        faults = {key: ledger.collected.get(key) for key in requests}
        answers = {key: f.answer(key) for key, f in faults.items() if isinstance(f, Fault)}
        return answers | self._cached({key: requests[key] for key in waiting})

    def _collect(
        self, ledger: _Ledger, keys: Iterable[str], batch_ids: Iterable[str]
    ) -> Mapping[str, Fault | float]:
        outcomes: Mapping[str, Fault | float]
        try:
            outcomes = self._sender(ledger).collect(batch_ids)
        except Fault as fault:
            outcomes = dict.fromkeys(keys, fault)
        ledger.collected |= outcomes
        return outcomes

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

    def _sender(self, ledger: _Ledger) -> "Sender":
        from famulus_pipeline.llm.sender import Sender  # httpx takes long to load

        ledger.sender = ledger.sender or Sender(
            ledger.model, self.cache, self._allowance, self.workers, self._progress
        )
        return ledger.sender
