"""From a claim to the related sentences: a local shortlist, and a classifier on that alone."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl

from famulus_pipeline.ask.findings import Finding, Findings
from famulus_pipeline.ask.standing import best_local, precision_of
from famulus_pipeline.classifiers.registry import check_spec, learns, make_classifier
from famulus_pipeline.classifiers.training import answer_questions
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.corpus.reading import reading
from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, RELATIONS
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.overrides import BenchOverrides, choose_allowed
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.stage import State
from famulus_pipeline.pipeline.update import Listener, update
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import QUESTIONS, SENTENCES, conform
from famulus_pipeline.search.index import searchable, shortlist, want_embeddings

MAX_CLAIM, MAX_SHORTLIST = 2000, 5000
#: Lists that a classifier is fitted on. More would cost the user's time and gain little.
_TRAINING_LISTS = 3000


def ask(
    claim: str,
    *,
    classifier: str | None = None,
    collections: Sequence[str] = (),
    top: int = 50,
    project: Project | None = None,
    listener: Listener | None = None,
) -> Findings:
    """The sentences that stand in a logical relation to the claim, among the ``top`` nearest.

    Without ``classifier``, it is the best-ranked one that runs on this machine. A named model is
    paid for. Indexes that are stale are brought up to date first.
    """
    project, listener, claim = project or Project.open(), listener or Listener(), reading(claim)
    if not any(map(str.isalnum, claim)) or len(claim) > MAX_CLAIM:
        raise InputError(f"The claim must be a statement of at most {MAX_CLAIM} characters.")
    if not 1 <= top <= MAX_SHORTLIST:
        raise InputError(f"--top must be from 1 to {MAX_SHORTLIST}, not {top}.")
    state = read_state(project)
    spec = BenchOverrides.of(classifier).spec if classifier else best_local(state)
    check_spec(project, spec)
    names = _collections(state, collections, spec, listener)
    training = _training(state, spec)

    names, unsearched = _indexed(project, names, listener)
    nearest = shortlist(project, names, claim, top)
    sentences = _in_context(state, nearest.sentences)

    private = any(state.collections[name].private for name in names)
    paid = [spec.language_model] if classifier and spec.language_model else []
    with Session(project, paid=paid, progress=listener.progress) as session:
        make = partial(make_classifier, project, spec, session, private=private)
        answers = answer_questions(make, spec, _questions(project, sentences, claim), training)
        unfinished = [*unsearched, *session.problems()]
    judged = [row for row in sentences.hstack(answers).to_dicts() if row["predicted"] in LABELS]
    related = [_finding(row) for row in judged if row["predicted"] != INDEPENDENT]
    return Findings(
        claim=claim,
        classifier=spec.name,
        fitted_on=None if training is None else len(training),
        collections=names,
        searched=nearest.searched,
        embeddings=nearest.embeddings,
        judged=len(judged),
        unanswered=len(sentences) - len(judged),
        related=sorted(related, key=lambda finding: LABELS.index(finding.relation)),
        precision=precision_of(read_state(project), spec),
        unfinished=unfinished,
    )


def _collections(
    state: State, named: Sequence[str], spec: ClassifierSpec, listener: Listener
) -> list[str]:
    """Those named, or else the harvested ones: imported gold is no part of the archive."""
    harvested = [name for name, of in state.collections.items() if not of.gold]
    remote = spec.language_model and is_remote(state.project, spec.language_model)
    refusals = {
        name: f"{name} is private, and {spec.model} is a remote model"
        for name, collection in state.collections.items()
        if collection.private and remote
    }
    return choose_allowed(state, named, harvested or state.collections, refusals, listener.tell)


def _indexed(project: Project, names: list[str], listener: Listener) -> tuple[list[str], list[str]]:
    """The collections whose indexes could be brought up to date, and why the others' could not."""
    want_embeddings(project, names)
    indexes = [Partition("search_index", name) for name in names]
    outcome = update(project, Scope(indexes), listener)
    state = read_state(project)
    if not (current := [index.key for index in indexes if not state.obstacle(index)]):
        outcome.raise_if_incomplete()
    return current, [f"{partition}: {error}" for partition, error in outcome.failures.items()]


def _training(state: State, spec: ClassifierSpec) -> pl.DataFrame | None:
    """For a classifier that learns, its training gold, or else all that the project has."""
    if not learns(state.project, spec):
        return None
    names = choose_collections(state.collections, spec.train_on or state.collections)
    built = [name for name in names if state.intact(Partition("benchmark", name))]
    if not built or (spec.train_on and built != names):
        raise InputError(f"{spec.name} has no gold to learn from yet. Run `famulus-logic refresh`.")
    pairs = pl.concat(load_table(state.project, name, "pairs") for name in built)
    # Ids are hashes, so the first are a random draw. A named training set is used as it was scored.
    drawn = pl.col("probe_id").rank("dense") <= _TRAINING_LISTS
    return pairs if spec.train_on else pairs.filter(drawn)


def _in_context(state: State, found: list[tuple[str, str]]) -> pl.DataFrame:
    """The SENTENCES with these collections and ids, in order, with ``before`` and ``after``."""
    wanted = pl.DataFrame(found, {"collection": pl.String, "id": pl.String}, orient="row")
    parts = [pl.DataFrame(schema={**SENTENCES, "before": pl.String, "after": pl.String})]
    for (name,), own in wanted.group_by("collection"):
        everything = searchable(state.project, name, state.collections[name])
        hits = everything.filter(pl.col("id").is_in(own["id"].implode())).collect()
        in_document = pl.col("document").is_in(hits["document"].implode())
        near = everything.filter(in_document).select("document", "position", "reading").collect()
        for side, step in ("before", 1), ("after", -1):
            # The sentences of imported gold are no running text.
            text = pl.when(not state.collections[name].gold).then("reading").alias(side)
            beside = near.select("document", pl.col("position") + step, text)
            hits = hits.join(beside, on=["document", "position"], how="left")
        parts.append(hits.unique("id"))
    return wanted.join(pl.concat(parts), on=["collection", "id"], maintain_order="left")


def _questions(project: Project, sentences: pl.DataFrame, claim: str) -> pl.DataFrame:
    """In lists as long as the benchmark's, on which the classifier was measured."""
    task, number = project.settings.task, pl.int_range(pl.len())
    length = 1 + task.same_doc_distractors + task.other_doc_distractors
    asked = sentences.with_columns(
        probe_id=number // length, position=number % length, sentence="reading", probe=pl.lit(claim)
    )
    return conform(asked, QUESTIONS)


def _finding(row: dict[str, Any]) -> Finding:
    copied = ("confidence", "detail", "text", "reading", "language", "collection", "document")
    return Finding(
        relation=row["predicted"],
        cells=RELATIONS[row["predicted"]].cells,
        sentence_id=row["id"],
        **{name: row[name] for name in (*copied, "provenance", "before", "after")},
    )
