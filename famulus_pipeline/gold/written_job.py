"""What a collection's store still lacks for the sentences within its quota."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from famulus_pipeline.gold.written_requests import PROMPTS_VERSION, writing_request
from famulus_pipeline.gold.written_store import Probe, ProbedSentence, Store, load_stores
from famulus_pipeline.judges.protocol import Question, pair
from famulus_pipeline.llm.models import identity, same_model
from famulus_pipeline.llm.request import Request
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import RULES, Collection


class Sentence(NamedTuple):
    """A sentence, with the store of the model that is to write its probes."""

    id: str
    reading: str
    language: str
    private: bool
    store: Store

    def writing(self) -> Request[list[Probe]]:
        """The request for its probes."""
        return writing_request(self.reading, self.language, private=self.private)

    def question(self, probe: str) -> Question:
        """The cells of one of them, as a judge is asked for them."""
        return pair(self.reading, probe, private=self.private)

    def new(self, probes: list[Probe]) -> list[Probe]:
        """Those that repeat neither the sentence nor another of its probes."""
        first: dict[str, Probe] = {}
        for probe in probes:
            first.setdefault(probe.probe, probe)
        return [probe for text, probe in first.items() if text != self.reading]

    def enter(self, probes: list[Probe]) -> None:
        """Add checked probes to the store in memory."""
        self.store.sentences[self.id] = ProbedSentence(
            sentence=self.reading, prompts=[PROMPTS_VERSION], probes=probes
        )


class Gold(NamedTuple):
    """A stored probe that passed its check."""

    sentence_id: str
    probe: Probe
    question: Question


class Job:
    """A collection's stores in memory, and the sentences that they should cover."""

    def __init__(
        self, project: Project, name: str, collection: Collection, sentences: pl.DataFrame
    ) -> None:
        self.collection = collection
        self.stores = load_stores(project, name)
        # Under a limit only the first get their probes, and these should be no single document's.
        self._rows = sorted(sentences.select("id", "reading", "language").rows(), key=short_id)
        self.sentences: list[Sentence] = []
        if collection.generator != RULES:
            store = self._store_of(collection.generator)
            self.sentences = [
                Sentence(id_, reading, language, collection.private, store)
                for id_, reading, language in self._rows
            ]

    def _store_of(self, model: str) -> Store:
        for store in self.stores:
            if identity(store.generator) == identity(model):
                return store
        self.stores.append(Store(generator=model))
        return self.stores[-1]

    def due(self) -> list[Sentence]:
        """The sentences that the generator has not seen, under whichever prompts."""
        return [each for each in self.sentences if each.id not in each.store.sentences]

    def gold(self) -> Iterator[tuple[str, Gold]]:
        """The sentences' gold, whichever model wrote it, each after that model's name."""
        for id_, reading, _ in self._rows:
            for store in self.stores:
                for probe in entry.gold if (entry := store.sentences.get(id_)) else ():
                    question = pair(reading, probe.probe, private=self.collection.private)
                    yield store.generator, Gold(id_, probe, question)

    def unverified(self, verifier: str) -> list[Gold]:
        """What a verifier has still to judge. Its word on its own gold is no second opinion."""
        return [
            gold
            for generator, gold in self.gold()
            if identity(verifier) not in map(identity, gold.probe.objections)
            and not same_model(generator, verifier)
        ]
