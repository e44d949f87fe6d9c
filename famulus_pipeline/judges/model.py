"""A language model as judge. A subclass only words a request and reads its reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any

from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.llm.request import Answer, Request

Reply = Answer[dict[str, Any]]
#: ``Session.ask`` for one model.
Ask = Callable[[list[Request[Any]]], list[Answer[Any]]]


class ModelJudge(ABC):
    """Sends all its requests side by side, with at most ``longest`` questions in one."""

    def __init__(self, ask: Ask, longest: int | None = None) -> None:
        self._ask, self._longest = ask, longest
        #: All that it has received, for ``llm.usage``.
        self.answers: list[Reply] = []

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]:
        batches = self._batches(questions)
        requests = [self._word(list(batch.values())) for batch in batches]
        received = self._ask([request for own in requests for request in own])
        self.answers += received
        unread = iter(received)
        judged: dict[int, Judgement] = {}
        for batch, own in zip(batches, requests, strict=True):
            judgements = self._read(list(batch.values()), list(islice(unread, len(own))))
            judged.update(zip(batch, judgements, strict=True))
        return [judged[place] for place in range(len(questions))]

    def requests(self, questions: Sequence[Question]) -> list[Request[Any]]:
        """What a call would ask. Nothing is sent."""
        batches = self._batches(questions)
        return [request for batch in batches for request in self._word(list(batch.values()))]

    @abstractmethod
    def _word(self, batch: list[Question]) -> list[Request[Any]]:
        """The requests for questions that go together."""

    @abstractmethod
    def _read(self, batch: list[Question], answers: list[Reply]) -> list[Judgement]:
        """A judgement for each of them."""

    def _batches(self, questions: Sequence[Question]) -> list[dict[int, Question]]:
        """The questions of each request, by their place. Private ones never join the others."""
        batches: list[dict[int, Question]] = []
        filling: dict[Hashable, dict[int, Question]] = {}
        for place, question in enumerate(questions):
            batch = filling.get(group := (question.group, question.private))
            if batch is None or question.group is None or len(batch) == self._longest:
                batches.append(batch := {})
                filling[group] = batch
            batch[place] = question
        return batches


def unanswered(answer: Reply) -> Judgement:
    """The judgement where a request failed, or its reply is of no use."""
    if answer.outcome == "error":
        return Judgement({}, answer.reason or "", "error", answers=[answer])
    return Judgement({}, f"{answer.outcome} reply: {answer.reason}", "invalid", answers=[answer])
