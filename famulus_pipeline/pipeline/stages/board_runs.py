"""A classifier's run on one board of one collection, by the least work that gives it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from famulus_pipeline.classifiers.registry import check_spec, make_classifier, source_version
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.llm.models import price_of
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.pipeline.kept_benchmarks import mark_as_paid
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import (
    BoardRun,
    boards_of,
    credit_of,
    runs_of,
    sentences_of,
)
from famulus_pipeline.project.code import code_version
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import ClassifierSpec

if TYPE_CHECKING:
    import polars as pl

    from famulus_pipeline.classifiers.training import Answered
    from famulus_pipeline.llm.request import Request
    from famulus_pipeline.llm.session import Session
    from famulus_pipeline.runs.record import RunRecord

_CODE, _PAIRS = "classifier code or prompts", "pairs"
_ASKED_CLASSES = [
    "equivalent|entails",
    "entailed_by|subcontrary|independent",
    "contradictory|contrary",
]


def answer_settings(state: State, spec: ClassifierSpec) -> dict[str, str]:
    """What shapes a classifier's answers, apart from the pairs that it is asked."""

    def find() -> dict[str, str]:
        check_spec(state.project, spec)
        task = state.project.settings.task
        training = [
            short_id([board["pairs_sha256"] for board in boards_of(state, name).values()])
            for name in choose_collections(state.collections, sorted(spec.train_on))
        ]
        return {
            _CODE: source_version(state.project, spec),
            "training gold": short_id(training),
            "settings": short_id(None if spec.language_model else [task.seed, task.folds]),
        }

    return state.once(("answers", spec.name), find)


def price_version(state: State, spec: ClassifierSpec) -> str:
    """Changes with the price of the classifier's model."""
    price = spec.language_model and price_of(state.project, spec.language_model)
    return price.model_dump_json() if price else "none"


@dataclass(frozen=True)
class BoardJob:
    """It reuses the last run, or that run's predictions, as far as they still hold."""

    state: State
    spec: ClassifierSpec
    collection: str
    board: str

    @property
    def gold(self) -> dict[str, Any]:
        """The fields of a run that can change while its predictions stay."""
        board = boards_of(self.state, self.collection)[self.board]
        classes = sentences_of(self.state, self.collection).get("classes", list(LABELS))
        return {
            "classes": _ASKED_CLASSES if self.board == "asked" else classes,
            "benchmark_sha256": board["benchmark_sha256"],
            "verdicts": board["verdicts"],
            "private": self.state.collections[self.collection].private,
            "credit": credit_of(self.state, self.collection),
        }

    def requests(self, session: "Session") -> "list[Request[Any]]":
        """What ``run`` would ask of a language model."""
        # After a change of code alone, the last answers serve if new ones would cost anything.
        return [] if self._holds(_CODE) else self._all_requests(session)

    def run(self, work: Work) -> "tuple[RunRecord, BoardRun] | None":
        """The run and its entry in the summary. None if not one pair has been answered."""
        from famulus_pipeline.runs.making import record_answers
        from famulus_pipeline.runs.store import save_run

        project, last = self.state.project, self._last
        if last and self._holds():
            return self._rescored(last)
        if last and self._holds(_CODE) and self._would_cost(work.session):
            return self._rescored(last | {"earlier": True})
        start = time.perf_counter()
        answered = self._answer(work)
        if (answered.frame["predicted"] == "error").all():
            return None
        # Speed and cost stay as measured, and a run that waits for its budget is stored once.
        if last and not self._changed - {_CODE} and self._repeats(last, answered.frame):
            return self._rescored(last | {"answers": self._answers, "earlier": False})
        if self.spec.language_model:
            mark_as_paid(project, self.collection)
        seconds = max(time.perf_counter() - start, answered.fresh_seconds)
        record = record_answers(project, self.spec, answered, seconds, self.gold)
        save_run(project.runs, record)
        return record, BoardRun(
            run_id=record.run_id,
            answers=self._answers,
            scoring=self._scoring,
            finished=record.finished,
            leaked=answered.leaked,
        )

    @cached_property
    def _answers(self) -> dict[str, str]:
        """The fingerprint of the predictions."""
        state, sample = self.state, self.spec.sample
        models = list(filter(None, [self.spec.language_model]))
        pairs = boards_of(state, self.collection)[self.board]["pairs_sha256"]
        return {
            **answer_settings(state, self.spec),
            **state.parameters(models),
            **state.addresses(models),
            _PAIRS: f"{pairs}:{sample}" if sample else pairs,
        }

    @property
    def _scoring(self) -> str:
        """The fingerprint of the scores."""
        code = code_version("famulus_pipeline.runs.making")
        return short_id(self.gold, price_version(self.state, self.spec), code)

    @cached_property
    def _last(self) -> BoardRun | None:
        partition = Partition("runs", f"{self.spec.name}|{self.collection}")
        last = runs_of(self.state, partition.key).get(self.board)
        return last if last and self.state.intact(partition) else None

    @property
    def _changed(self) -> set[str]:
        """The parts of the predictions' fingerprint that differ from the last run's."""
        last = self._last["answers"] if self._last else {}
        return {name for name, now in self._answers.items() if last.get(name) != now}

    def _holds(self, *apart_from: str) -> bool:
        return bool(self._last and self._last["finished"]) and self._changed <= set(apart_from)

    def _would_cost(self, session: "Session") -> bool:
        model = self.spec.language_model
        return bool(model and session.estimate(model, self._all_requests(session)).requests)

    def _all_requests(self, session: "Session") -> "list[Request[Any]]":
        from famulus_pipeline.project.tables import QUESTIONS

        return list(self._maker(session)().requests(self._pairs().select(QUESTIONS.names())))

    def _rescored(self, entry: BoardRun) -> "tuple[RunRecord, BoardRun]":
        from famulus_pipeline.runs.making import rescore
        from famulus_pipeline.runs.store import load_run, save_run

        project = self.state.project
        record = load_run(project.runs, entry["run_id"])
        if entry["scoring"] != self._scoring:
            save_run(project.runs, record := rescore(project, record, self.gold))
        return record, entry | {"run_id": record.run_id, "scoring": self._scoring}

    def _last_answers(self, last: BoardRun) -> "pl.LazyFrame":
        from famulus_pipeline.runs.store import load_run, scan_answers

        runs = self.state.project.runs
        return scan_answers(runs, load_run(runs, last["run_id"]))

    def _repeats(self, last: BoardRun, frame: "pl.DataFrame") -> bool:
        """Whether a language model's answers are those of the last run."""
        columns = "predicted", "answer_keys"
        earlier = self._last_answers(last).select(columns)
        return bool(self.spec.language_model) and earlier.collect().equals(frame.select(columns))

    def _answer(self, work: Work) -> "Answered":
        from famulus_pipeline.classifiers.training import NOTHING_TO_LEARN, answer_pairs

        spec, last, progress = self.spec, self._last, work.listener.progress
        answered = answer_pairs(
            self._maker(work.session, progress=progress),
            spec,
            self._pairs(),
            self.state.project.settings.task,
            _pairs_of(self.state, spec.train_on) if spec.train_on else None,
            progress,
            earlier=self._last_answers(last) if last and self._holds(_PAIRS) else None,
        )
        if answered.frame.is_empty():
            raise InputError(f"{self.collection} has too few groups of pairs for {spec.name}.")
        if spec.train_on and answered.frame["detail"].eq_missing(NOTHING_TO_LEARN).all():
            raise InputError(f"{', '.join(spec.train_on)}: {NOTHING_TO_LEARN}")
        return answered

    def _maker(self, session: "Session", **options: Any) -> Callable[[], Any]:
        project, private = self.state.project, self.state.collections[self.collection].private
        return partial(make_classifier, project, self.spec, session, private=private, **options)

    def _pairs(self) -> "pl.DataFrame":
        from famulus_pipeline.scoring.subsets import first_groups

        pairs = _pairs_of(self.state, [self.collection]).filter(board=self.board)
        return first_groups(pairs, self.spec.sample)


def _pairs_of(state: State, collections: Sequence[str]) -> "pl.DataFrame":
    import polars as pl

    from famulus_pipeline.project.shelf import load_table

    return pl.concat(load_table(state.project, name, "pairs") for name in sorted(set(collections)))
