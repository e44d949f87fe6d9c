"""A job's requests to language models: what they took, or in a dry run what they would take."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from famulus_pipeline.llm.models import price_of
from famulus_pipeline.llm.request import Answer, Estimate, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage

T = TypeVar("T")


class WouldSendError(Exception):
    """A dry run has come to a round that the cache cannot answer."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate = estimate


class Asker:
    """Every request of a job passes through here, so none can miss the ``private`` mark."""

    def __init__(self, session: Session, *, private: bool = False, dry: bool = False) -> None:
        self._session, self._private, self._dry = session, private, dry
        self._answers: dict[str, list[Answer[Any]]] = {}

    def ask(self, model: str, requests: Sequence[Request[T]]) -> list[Answer[T]]:
        """One round, sent side by side."""
        requests = [replace(each, purpose="argument", private=self._private) for each in requests]
        if self._dry and (estimate := self._session.estimate(model, requests)).requests:
            raise WouldSendError(estimate)
        answers = self._session.ask(model, requests)
        self._answers.setdefault(model, []).extend(answers)
        return answers

    def usage(self) -> dict[str, dict[str, Any]]:
        """Requests, tokens and cost, by model."""
        return {
            model: usage(answers, price_of(self._session.project, model))
            for model, answers in self._answers.items()
        }
