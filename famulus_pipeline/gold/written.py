"""Has a model write probes, check each one blind, and a second model verify them.

A sentence enters the store whole or not at all. Until then its answers wait in the cache, so a
call that is stopped at any point loses only the requests in flight.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any

import polars as pl

from famulus_pipeline.gold.verifier import verify
from famulus_pipeline.gold.written_job import Job, Sentence
from famulus_pipeline.gold.written_requests import PROBES_PER_SENTENCE, CheckJudge
from famulus_pipeline.gold.written_store import save_store, store_lock
from famulus_pipeline.judges.bilateral import BilateralJudge
from famulus_pipeline.judges.model import Ask
from famulus_pipeline.judges.protocol import Question
from famulus_pipeline.llm.models import price_of, same_model
from famulus_pipeline.llm.request import Answer, Estimate, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.usage import usage
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import Collection


@dataclass(frozen=True)
class Written:
    """Where the given sentences stand after a call."""

    waiting: int
    """Sentences with a request that failed or was not allowed. The next call asks for it."""
    not_statements: int
    """Sentences that the generator finds no Aussage, or true or false by meaning alone."""
    unusable: int
    """Sentences for which the generator gave no usable reply, though asked again."""
    contested: int
    """Probes to which a verifier objects."""
    usage: dict[str, Any]
    """By model, the figures of the answers that this call used."""


def write_probes(
    project: Project, session: Session, name: str, collection: Collection, sentences: pl.DataFrame
) -> Written:
    """Add to the store what these sentences lack from the collection's generator and verifier."""
    generator, verifier = collection.generator, collection.verifier
    answers: dict[str, list[Answer[Any]]] = defaultdict(list)

    def ask(requests: list[Request[Any]]) -> list[Answer[Any]]:
        answers[generator] += (received := session.ask(generator, requests))
        return received

    with store_lock(project, name):
        job = Job(project, name, collection, sentences)
        due, waiting = job.due(), set()
        for batch in _batches(session, generator, due):
            waiting |= _write(ask, batch)
        left = {sentence.id for sentence in job.due()}
        if len(left) < len(due):
            save_store(project, name, due[0].store, private=collection.private)
        unusable = left - waiting

        if verifier and (unverified := job.unverified(verifier)):
            judge = BilateralJudge(partial(session.ask, verifier))
            waiting |= verify(judge, verifier, unverified)
            answers[verifier] += judge.answers
            for store in job.stores:
                if store.sentences:
                    save_store(project, name, store, private=collection.private)
    return Written(
        waiting=len(waiting),
        not_statements=sum(
            s.id in s.store.sentences and not s.store.sentences[s.id].probes for s in job.sentences
        ),
        unusable=len(unusable),
        contested=sum(any(gold.probe.objections.values()) for _, gold in job.gold()),
        usage={
            model: usage((a for a in own if a.outcome != "error"), price_of(project, model))
            for model, own in answers.items()
        },
    )


def prefetch(
    project: Project, session: Session, jobs: Sequence[tuple[str, Collection, pl.DataFrame]]
) -> None:
    """Fill the cache for ``write_probes`` on many collections, through one pool for each step."""
    loaded = [Job(project, *job) for job in jobs]

    def ask(model: str, requests: list[Request[Any]]) -> list[Answer[Any]]:
        session.prefetch(model, requests)
        return session.cached(model, requests)

    for model in dict.fromkeys(job.collection.generator for job in loaded):
        queues = [job.due() for job in loaded if job.collection.generator == model]
        in_turn = [each for each in chain(*zip_longest(*queues)) if each]
        for batch in _batches(session, model, in_turn):
            _write(partial(ask, model), batch)

    requests: dict[str, list[Request[Any]]] = defaultdict(list)
    for job in loaded:
        if verifier := job.collection.verifier:
            requests[verifier] += _verifying(session, job, verifier)
    for model, own in requests.items():
        session.prefetch(model, own)


def estimate_probes(
    project: Project, session: Session, name: str, collection: Collection, sentences: pl.DataFrame
) -> Estimate:
    """What ``write_probes`` would send, if every probe asked for were written and passed."""
    job = Job(project, name, collection, sentences)
    generator, verifier = collection.generator, collection.verifier
    total = Estimate()
    coming: list[Question] = []
    if due := job.due():
        requests: list[Request[Any]] = [sentence.writing() for sentence in due]
        drafts = session.cached(generator, requests)
        for sentence, draft in zip(due, drafts, strict=True):
            probes = [probe.probe for probe in sentence.new(draft.value or [])]
            if draft.outcome == "error":
                # Stand-ins of about the right length, for probes that are still to be written.
                probes = [f"{sentence.reading} {n}" for n in range(PROBES_PER_SENTENCE)]
            coming += map(sentence.question, probes)
        requests += CheckJudge(partial(session.ask, generator)).requests(coming)
        total += session.estimate(generator, requests)
    if verifier:
        coming = [] if same_model(generator, verifier) else coming
        total += session.estimate(verifier, _verifying(session, job, verifier, coming))
    return total


def _batches(session: Session, model: str, due: list[Sentence]) -> Iterator[list[Sentence]]:
    """All at once; but under a limit on requests, as many at a time as it is sure to finish."""
    while due:
        allowed = session.allowed(model)
        size = max(allowed // (1 + PROBES_PER_SENTENCE), 1) if allowed else len(due)
        yield due[:size]
        due = due[size:]


def _write(ask: Ask, sentences: list[Sentence]) -> set[str]:
    """Enter the sentences whose requests are all answered. Returns the ids of those that wait."""
    drafts = ask([sentence.writing() for sentence in sentences])
    written = [
        (sentence, draft, sentence.new(draft.value or []))
        for sentence, draft in zip(sentences, drafts, strict=True)
    ]
    questions = [sentence.question(new.probe) for sentence, _, probes in written for new in probes]
    all_checks, waiting = iter(CheckJudge(ask)(questions)), set()
    for sentence, draft, probes in written:
        checks = list(islice(all_checks, len(probes)))
        if draft.outcome == "error" or any(check.fault == "error" for check in checks):
            waiting.add(sentence.id)
        elif draft.outcome == "ok":
            sentence.enter(
                [
                    probe.model_copy(update={"cells": check.impossible}, deep=True)
                    for probe, check in zip(probes, checks, strict=True)
                ]
            )
    return waiting


def _verifying(
    session: Session, job: Job, verifier: str, coming: Sequence[Question] = ()
) -> list[Request[Any]]:
    pairs = [gold.question for gold in job.unverified(verifier)]
    return BilateralJudge(partial(session.ask, verifier)).requests([*pairs, *coming])
