"""From claims to passages: a local search, and a judge for the nearest alone."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import polars as pl

from famulus_pipeline.ask.choice import default_classifier
from famulus_pipeline.ask.citation import citation
from famulus_pipeline.ask.claims import checked_claim
from famulus_pipeline.ask.classifier_judge import judge_by_classifier, training_pairs
from famulus_pipeline.ask.findings import Finding, Findings, Passage, side_of
from famulus_pipeline.ask.indexes import allowed_collections, indexed
from famulus_pipeline.ask.marks import offer_for_review, precision_of
from famulus_pipeline.ask.model_judge import judge_by_model, requests_for
from famulus_pipeline.ask.nli_judge import judge_by_nli
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.classifiers.registry import check_spec
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, RELATIONS
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.pipeline.overrides import BenchOverrides
from famulus_pipeline.pipeline.prepare import prepare
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Where, open_project
from famulus_pipeline.project.tables import ANSWERS
from famulus_pipeline.search.searcher import Searcher

MAX_SHORTLIST = 5000
#: Words alone put the passage sought further down.
_USUAL_SHORTLIST = {"words": 50, "embeddings": 12, "reranker": 12}


def ask(
    claim: str,
    *,
    classifier: str | None = None,
    collections: Sequence[str] = (),
    top: int | None = None,
    dry_run: bool = False,
    listener: Listener | None = None,
    project: Where = None,
) -> Findings:
    """Find the passages that speak for or against a claim. Stale indexes are rebuilt first.

    Parameters
    ----------
    claim
        A statement, in any language.
    classifier
        Who judges the nearest passages. A remote model that is named here is paid for. By
        default the best on this machine by gold about meaning, and else ``nli``.
    collections
        Where to search; all harvested collections unless named.
    top
        How many of the nearest are judged: by default 12, or 50 in a search by words alone.
    dry_run
        Only search, and estimate what a language model would cost.
    listener
        Is told of progress, and of collections that are left out.
    project
        A project or its folder; by default the current one.

    Returns
    -------
    Findings
        The ``related`` passages, each with its ``side``, and all the ``nearest``.

    Examples
    --------
    >>> import famulus_pipeline as famulus
    >>> findings = famulus.ask("Die Pendeluhr ging nach.", collections=["sternwarte"])
    >>> findings.nearest[0].reading
    'Die Pendeluhr ging in diesen Tagen um elf Sekunden zu langsam.'
    """
    (findings,) = ask_all(
        [claim],
        classifier=classifier,
        collections=collections,
        top=top,
        dry_run=dry_run,
        project=project,
        listener=listener,
    )
    return findings


def ask_all(
    claims: Sequence[str],
    *,
    classifier: str | None = None,
    collections: Sequence[str] = (),
    top: int | None = None,
    dry_run: bool = False,
    listener: Listener | None = None,
    project: Where = None,
) -> list[Findings]:
    """As ``ask``, for several claims. The archive is read once, and a classifier fitted once.

    Returns
    -------
    list of Findings
        One for each claim, in order.

    Examples
    --------
    >>> answers = ask_all(["Bees sleep.", "Comets return."])  # doctest: +SKIP
    """
    listener, claims = listener or Listener(), list(map(checked_claim, claims))
    if top is not None and not 1 <= top <= MAX_SHORTLIST:
        raise InputError(f"--top must be from 1 to {MAX_SHORTLIST}, not {top}.")
    if not claims:
        return []
    state = prepare(open_project(project), listener.tell)
    spec = BenchOverrides.of(classifier).spec if classifier else default_classifier(state)
    if spec:
        check_spec(state.project, spec)
    names = allowed_collections(state, collections, spec, listener)
    training = training_pairs(state, spec) if spec else None
    state, names, unsearched = indexed(state, names, listener)

    searched = {name: state.collections[name] for name in names}
    searcher, shortlists = Searcher(state.project, searched, listener.progress), {}
    for claim in (distinct := dict.fromkeys(claims)):
        nearest = searcher.nearest(claim, top or _USUAL_SHORTLIST[searcher.means])
        shortlists[claim] = nearest.with_columns(probe=pl.lit(claim))
        listener.progress("search", len(shortlists), len(distinct))

    model = spec.language_model if spec else None
    private = any(collection.private for collection in searched.values())
    requests = {
        c: requests_for(own, private=private) if model else [] for c, own in shortlists.items()
    }
    passages, estimates = pl.concat(shortlists.values()), {}
    paid = [model] if classifier and model else []
    with Session(state.project, paid=paid, batch=(), progress=listener.progress) as session:
        if dry_run or not spec or passages.is_empty():
            answers = ANSWERS.to_frame().clear(len(passages))
            estimates = {c: session.estimate(model, own) for c, own in requests.items() if model}
        elif model:
            answers = judge_by_model(session, model, list(chain(*requests.values())), listener)
        elif spec.kind == "nli" and training is None:
            scorer = NliScorer(state.project, spec.model, listener.progress)
            answers = judge_by_nli(scorer, passages, searcher.means)
        else:
            answers = judge_by_classifier(session, spec, passages, training, private=private)
        unfinished = [*unsearched, *session.problems()]

    shared = {
        "classifier": spec.name if spec else None,
        "fitted_on": None if training is None else len(training),
        "collections": names,
        "searched": searcher.size,
        "embeddings": searcher.embeddings,
        "precision": precision_of(state, spec) if spec else [],
        "unfinished": unfinished,
    }
    judged = passages.hstack(answers)
    found = {
        claim: _findings(
            judged.filter(probe=claim),
            claim=claim,
            **shared,
            estimate=estimates.get(claim) if dry_run else None,
        )
        for claim in distinct
    }
    if not dry_run:
        offer_for_review(state.project, list(found.values()))
    return [found[claim] for claim in claims]


def _findings(judged: pl.DataFrame, **fields: Any) -> Findings:
    rows = judged.to_dicts()
    nearest = list(map(_passage, rows))
    related = [
        Finding(**vars(each), cells=RELATIONS[each.relation].cells, confidence=row["confidence"])
        for each, row in zip(nearest, rows, strict=True)
        if each.relation and each.relation != INDEPENDENT
    ]
    labelled = sum(each.relation is not None for each in nearest)
    return Findings(
        judged=labelled,
        unanswered=judged["predicted"].count() - labelled,
        related=sorted(related, key=lambda finding: LABELS.index(finding.relation)),
        nearest=nearest,
        **fields,
    )


def _passage(row: dict[str, Any]) -> Passage:
    copied = ("detail", "text", "reading", "language", "collection", "document", "provenance")
    relation = row["predicted"] if row["predicted"] in LABELS else None
    return Passage(
        relation=relation,
        side=side_of(relation) if relation else None,
        sentence_id=row["id"],
        citation=citation(row["collection"], row["document"], row["provenance"]),
        **{name: row[name] for name in (*copied, "before", "after")},
    )
