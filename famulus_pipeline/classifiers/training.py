"""Get every pair an answer from a classifier that has not seen it."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from famulus_pipeline.classifiers import folds
from famulus_pipeline.classifiers.answers import abstentions, checked
from famulus_pipeline.classifiers.folds import IS_SOURCE, Fold
from famulus_pipeline.classifiers.protocol import (
    PROBE_ONLY,
    AnyClassifier,
    Classifier,
    Learner,
    ModelBacked,
    Trainable,
    Turnable,
)
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import ANSWERS, QUESTIONS

Make = Callable[[], AnyClassifier]

NOTHING_TO_LEARN = (
    "Too few groups or labels to learn from. Add pairs, or train on another collection."
)


@dataclass(frozen=True)
class Answered:
    """A classifier's answers on one board of one collection."""

    frame: pl.DataFrame
    """The ``PAIRS`` that are scored, with ``ANSWERS`` and ``swapped``."""
    version: str
    properties: dict[str, Any]
    usage: dict[str, Any]
    leaked: int
    """Training pairs that hold a test group's text or, under ``train-on``, are a test pair."""
    fresh_pairs: int
    fresh_seconds: float
    """Spent on predicting the fresh pairs: not on loading, fitting or the swapped pairs."""


def answer_pairs(
    make: Make,
    spec: ClassifierSpec,
    pairs: pl.DataFrame,
    task: Task,
    training: pl.DataFrame | None = None,
    progress: Progress = silent,
    earlier: pl.LazyFrame | None = None,
) -> Answered:
    """Answer a benchmark: cross-fitted, held out, or trained on ``training``, as the spec says.

    ``earlier`` are the same classifier's answers on an earlier state of the gold. One that does not
    learn is asked only about the lists that have changed since.
    """
    classifier = make()
    learner = _learner(classifier, make, spec, on_request=training is not None)
    if spec.kind == PROBE_ONLY:
        pairs = pairs.filter(IS_SOURCE)
        training = None if training is None else training.filter(IS_SOURCE)
    # A language model has its cache, and its usage must count every pair.
    known = None
    if earlier is not None and not learner and not isinstance(classifier, ModelBacked):
        known = _known_answers(pairs, earlier)
    new = pairs if known is None else pairs.filter(known["predicted"].is_null())
    plan = _plan(spec, pairs, task, training) if learner else _Plan.untrained(new)
    swaps = not isinstance(classifier, ModelBacked) and spec.kind != PROBE_ONLY
    learner = learner or _Untrained(cast(Classifier, classifier))

    def clock() -> float:
        return time.perf_counter() - getattr(classifier, "loading_seconds", 0.0)

    answers, seconds = _carry_out(plan, learner, spec.name, swaps, clock, progress)
    if known is not None:
        answers, plan = _completed(known, answers), _Plan.untrained(pairs)
    usage = classifier.usage() if isinstance(classifier, ModelBacked) else {}
    return Answered(
        frame=plan.scored.hstack(answers),
        version=str(getattr(classifier, "version", "")),
        properties={**getattr(classifier, "properties", {}), **plan.properties()},
        usage=usage,
        leaked=plan.leaked,
        fresh_pairs=answers.filter(
            ~pl.col("cached").fill_null(False),
            pl.col("predicted") != "error",
            pl.col("detail").ne_missing(NOTHING_TO_LEARN),
        ).height,
        fresh_seconds=usage.get("fresh_seconds") or seconds,
    )


def _known_answers(pairs: pl.DataFrame, earlier: pl.LazyFrame) -> pl.DataFrame:
    """For each pair its earlier answer, if its whole list is as it was: a classifier sees lists."""
    question = pl.struct("position", "sentence", "probe", "language", IS_SOURCE).hash()
    keys = {"list": question.sum().over("probe_id"), "question": question}
    answers = earlier.select(*ANSWERS, "swapped", **keys).unique([*keys]).with_columns(cached=True)
    found = pairs.lazy().select(**keys).join(answers, [*keys], "left", maintain_order="left")
    return found.drop(*keys).collect()


def _completed(known: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The known answers, with the new ones in their gaps."""
    gaps = known["predicted"].is_null()
    rows = pl.concat([(~gaps).arg_true(), gaps.arg_true()])
    return pl.concat([known.filter(~gaps), new])[rows.arg_sort()]


def answer_questions(
    make: Make, spec: ClassifierSpec, questions: pl.DataFrame, training: pl.DataFrame | None
) -> pl.DataFrame:
    """``ANSWERS`` to new ``QUESTIONS``, after fitting on these ``PAIRS`` if the classifier learns.

    One that also works untrained is fitted only if its spec has ``split`` or ``train-on``.
    """
    if questions.is_empty():
        return pl.DataFrame(schema=ANSWERS)
    classifier, questions = make(), questions.select(QUESTIONS.names())
    learner = _learner(classifier, make, spec, on_request=bool(spec.train_on))
    if learner is None:
        return checked(cast(Classifier, classifier).predict(questions), len(questions), spec.name)
    if training is None or not _teaches(training["gold"]):
        return abstentions(len(questions), NOTHING_TO_LEARN)
    encoded = learner.encode(training.select(QUESTIONS.names()))
    predict = learner.learn(encoded, training["gold"].to_list())
    return checked(predict(learner.encode(questions)), len(questions), spec.name)


@dataclass(frozen=True)
class _Plan:
    """Folds whose ``train`` rows are of ``pool`` and whose ``test`` rows are of ``scored``."""

    scored: pl.DataFrame
    pool: pl.DataFrame | None
    folds: list[Fold]
    leaked: int

    @classmethod
    def untrained(cls, pairs: pl.DataFrame) -> "_Plan":
        return cls(pairs, None, [Fold(np.arange(0), np.arange(len(pairs)))], 0)

    def properties(self) -> dict[str, Any]:
        if self.pool is None:
            return {}
        return {
            "training_pairs": [len(fold.train) for fold in self.folds],
            "test_pairs": [len(fold.test) for fold in self.folds],
        }


def _plan(
    spec: ClassifierSpec, pairs: pl.DataFrame, task: Task, training: pl.DataFrame | None
) -> _Plan:
    if training is not None:
        scored, pool = pairs, folds.without_pairs_of(training, pairs)
        leaked = folds.shared_pairs(pool, scored)
    elif spec.split:
        fold = folds.hold_out(pairs, spec.split, task.seed)
        scored, pool = pairs[fold.test], pairs[fold.train]
        leaked = folds.shared_texts(pool, scored)
    else:
        crossed = folds.cross_folds(pairs, task.folds, task.seed)
        leaked = sum(folds.shared_texts(pairs[fold.train], pairs[fold.test]) for fold in crossed)
        return _Plan(pairs, pairs, crossed, leaked)
    return _Plan(scored, pool, [Fold(np.arange(len(pool)), np.arange(len(scored)))], leaked)


def _carry_out(
    plan: _Plan,
    learner: Learner[Any],
    name: str,
    swaps: bool,
    clock: Callable[[], float],
    progress: Progress,
) -> tuple[pl.DataFrame, float]:
    """The answers with ``swapped``, and the seconds that predicting took."""
    if plan.scored.is_empty():
        return pl.DataFrame(schema={**ANSWERS, "swapped": pl.String}), 0
    questions = plan.scored.select(QUESTIONS.names())
    pool, examples = plan.pool, None
    if pool is not None and pool is not plan.scored and _teaches(pool["gold"]):
        examples = learner.encode(pool.select(QUESTIONS.names()))
    start = clock()
    encoded = learner.encode(questions)
    seconds = clock() - start
    examples = encoded if examples is None else examples

    sources = np.flatnonzero(plan.scored.select(IS_SOURCE & swaps).to_series().to_numpy())
    turned = encoded[sources]
    if isinstance(turned, Turnable):
        turned = turned.turned()
    elif len(sources):
        turned = learner.encode(_turned(questions[sources]))
    parts, swapped = [], np.full(len(questions), None)
    for done, fold in enumerate(plan.folds, 1):
        gold = [] if pool is None else pool["gold"].gather(fold.train).to_list()
        if pool is not None and not _teaches(gold):
            parts.append(abstentions(len(fold.test), NOTHING_TO_LEARN))
            continue
        predict = learner.learn(examples[fold.train], gold)
        start = clock()
        parts.append(checked(predict(encoded[fold.test]), len(fold.test), name))
        seconds += clock() - start
        if len(rows := np.flatnonzero(np.isin(sources, fold.test))):
            swapped[sources[rows]] = checked(predict(turned[rows]), len(rows), name)["predicted"]
        progress(f"{name}: folds", done, len(plan.folds))
    order = np.argsort(np.concatenate([fold.test for fold in plan.folds]))
    answers = pl.concat(parts)[order]
    return answers.with_columns(swapped=pl.Series(swapped.tolist(), dtype=pl.String)), seconds


def _teaches(gold: Iterable[str]) -> bool:
    return len(set(gold)) > 1


def _turned(questions: pl.DataFrame) -> pl.DataFrame:
    """Each (S, P) as (P, S), in a list of its own."""
    return questions.with_columns(sentence="probe", probe="sentence", position=pl.lit(0, pl.Int64))


def _learner(
    classifier: AnyClassifier, make: Make, spec: ClassifierSpec, *, on_request: bool
) -> Learner[Any] | None:
    """How the classifier learns in this run; None if it answers as it is."""
    if getattr(classifier, "works_untrained", False) and not (on_request or spec.split):
        return None
    if isinstance(classifier, Learner):
        return classifier
    return _Refitted(make) if isinstance(classifier, Trainable) else None


@dataclass(frozen=True)
class _Untrained:
    classifier: Classifier

    def encode(self, questions: pl.DataFrame) -> pl.DataFrame:
        return questions

    def learn(self, rows: pl.DataFrame, gold: Sequence[str]) -> Callable[[pl.DataFrame], Any]:
        return self.classifier.predict


@dataclass(frozen=True)
class _Refitted:
    """A ``Trainable``, made anew for each fold so that it cannot remember another."""

    make: Make

    def encode(self, questions: pl.DataFrame) -> pl.DataFrame:
        return questions

    def learn(self, rows: pl.DataFrame, gold: Sequence[str]) -> Callable[[pl.DataFrame], Any]:
        classifier = cast(Trainable, self.make())
        classifier.fit(rows, gold)
        return classifier.predict
