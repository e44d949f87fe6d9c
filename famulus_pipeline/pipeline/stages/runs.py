"""``runs[classifier|collection]``: a run for each kind of gold that the collection has."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from famulus_pipeline.classifiers.registry import check_spec, make_classifier, source_version
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.llm.models import is_remote, price_of
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, State, Work
from famulus_pipeline.pipeline.stages.sentences import credit_of
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.hashing import code_version, short_id
from famulus_pipeline.project.specs import ClassifierSpec

if TYPE_CHECKING:
    import polars as pl

    from famulus_pipeline.llm.request import Estimate, Request
    from famulus_pipeline.llm.session import Session
    from famulus_pipeline.runs.record import RunRecord


def why_not_run(state: State, spec: ClassifierSpec, collection: str) -> str | None:
    """Why the settings give this classifier no partition on this collection."""
    if spec.collections and collection not in spec.collections:
        return f"{spec.name} is kept to {', '.join(spec.collections)}"
    if set(spec.train_on) == {collection}:
        return f"{spec.name} learns from {collection} alone, and so cannot be scored on it"
    private = state.collections[collection].private
    if private and any(is_remote(state.project, model) for model in _models(spec)):
        return f"{collection} is private, and {spec.model} is a remote model"
    return None


def split_key(state: State, key: str) -> tuple[ClassifierSpec, str]:
    """The classifier and the collection of a partition."""
    name, collection = key.split("|")
    return state.project.settings.classifiers_by_name[name], collection


class Runs(Stage):
    name = "runs"
    code = ("scoring", "runs")

    def keys(self, state: State) -> list[str]:
        return [
            f"{name}|{collection}"
            for name, spec in state.project.settings.classifiers_by_name.items()
            for collection in state.collections
            if not why_not_run(state, spec, collection)
        ]

    def upstream(self, state: State, key: str) -> list[Partition]:
        spec, collection = split_key(state, key)
        needed = [name for name in (collection, *spec.train_on) if name in state.collections]
        return [Partition("benchmark", name) for name in needed]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        spec, collection = split_key(state, key)
        gold = [_gold(state, collection, board) for board in _boards(state, collection)]
        return {
            **state.once(("answers", spec.name), lambda: _of_answers(state, spec)),
            "benchmark": _pairs_version(state, collection),
            "gold": short_id(gold),
            "price": _price(state, spec),
        }

    def models(self, state: State, key: str) -> list[str]:
        return _models(split_key(state, key)[0])

    def prefetch(self, state: State, keys: Sequence[str], work: Work) -> None:
        by_model = defaultdict(list)
        for key in keys:
            for model in self.models(state, key):
                by_model[model].append(key)
        for model, own in by_model.items():
            if len(own) > 1:
                requests = [r for key in own for r in _requests(state, key, work.session)]
                work.session.prefetch(model, requests)

    def estimate(self, state: State, key: str, session: "Session") -> "Estimate | None":
        model = split_key(state, key)[0].language_model
        return session.estimate(model, _requests(state, key, session)) if model else None

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.runs.store import run_files

        _, collection = split_key(state, key)
        boards, files, records = {}, [], []
        for board in _boards(state, collection):
            if made := _run(state, key, board, work):
                record, boards[board] = made
                records.append(record)
                files += run_files(state.project.runs, record)
        finished = sum(record.finished for record in records) == len(_boards(state, collection))
        if not finished and not records:
            raise UnfinishedError("no pair has an answer yet")
        version = short_id([record.run_id for record in records])
        summary = {"boards": boards, "idle": not boards}
        return Built(version, files, summary, None if finished else "requests are left")


def _models(spec: ClassifierSpec) -> list[str]:
    return [spec.language_model] if spec.language_model else []


def _boards(state: State, collection: str) -> dict[str, dict[str, Any]]:
    return dict(state.summary(Partition("benchmark", collection)).get("boards", {}))


def _pairs_version(state: State, collection: str) -> str:
    return short_id([board["pairs_sha256"] for board in _boards(state, collection).values()])


def _of_answers(state: State, spec: ClassifierSpec) -> dict[str, str]:
    """What shapes a classifier's answers, apart from the pairs that it is asked."""
    settings = state.project.settings
    check_spec(state.project, spec)
    training = choose_collections(state.collections, sorted(spec.train_on))
    folding = None if spec.language_model else [settings.task.seed, settings.task.folds]
    return {
        "classifier code or prompts": source_version(state.project, spec),
        "training gold": short_id([_pairs_version(state, name) for name in training]),
        "settings": short_id(folding),
    }


def _price(state: State, spec: ClassifierSpec) -> str:
    price = spec.language_model and price_of(state.project, spec.language_model)
    return price.model_dump_json() if price else "none"


def _gold(state: State, collection: str, board: str) -> dict[str, Any]:
    """The fields of a run that can change while its predictions stay."""
    benchmark = _boards(state, collection)[board]
    return {
        "classes": state.summary(Partition("sentences", collection)).get("classes", list(LABELS)),
        "benchmark_sha256": benchmark["benchmark_sha256"],
        "verdicts": benchmark["verdicts"],
        "private": state.collections[collection].private,
        "credit": credit_of(state, collection),
    }


def _plan(state: State, key: str, board: str) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The fingerprints of a board's run, and the last run's if its predictions still hold."""
    spec, collection = split_key(state, key)
    pairs = _boards(state, collection)[board]["pairs_sha256"]
    now: dict[str, Any] = {
        "answers": {**_of_answers(state, spec), **state.asking(_models(spec)), "pairs": pairs},
        "scoring": short_id(
            _gold(state, collection, board), _price(state, spec), code_version(*Runs.code)
        ),
    }
    partition = Partition("runs", key)
    last = state.summary(partition).get("boards", {}).get(board)
    holds = last and now["answers"].items() <= last["answers"].items() and state.intact(partition)
    return now, last if holds else None


def _run(
    state: State, key: str, board: str, work: Work
) -> "tuple[RunRecord, dict[str, Any]] | None":
    """The board's run, by the least work that gives it, and its entry in the summary.

    None if not one pair has been answered.
    """
    from famulus_pipeline.classifiers.training import NOTHING_TO_LEARN, answer_pairs
    from famulus_pipeline.runs.making import record_answers, rescore
    from famulus_pipeline.runs.store import load_run, save_run

    project, (spec, collection) = state.project, split_key(state, key)
    gold = _gold(state, collection, board)
    now, last = _plan(state, key, board)
    earlier = load_run(project.runs, last["run_id"]) if last else None
    if last and earlier and earlier.finished:
        if last["scoring"] == now["scoring"]:
            return earlier, last
        record, entry = rescore(project, earlier, gold), last | {"scoring": now["scoring"]}
    else:
        start = time.perf_counter()
        answered = answer_pairs(
            _maker(state, key, work.session, progress=work.progress),
            spec,
            _pairs(state, [collection], board),
            project.settings.task,
            _pairs(state, spec.train_on) if spec.train_on else None,
            work.progress,
        )
        if answered.frame.is_empty():
            raise InputError(f"{collection} has too few groups of pairs for {spec.name}.")
        if spec.train_on and answered.frame["detail"].eq_missing(NOTHING_TO_LEARN).all():
            raise InputError(f"{', '.join(spec.train_on)}: {NOTHING_TO_LEARN}")
        if (answered.frame["predicted"] == "error").all():
            return None
        seconds = max(time.perf_counter() - start, answered.fresh_seconds)
        record = record_answers(project, spec, answered, seconds, gold)
        entry = now | {"finished": record.finished, "leaked": answered.leaked}
        # A run that waits for its budget is not stored anew by every call from cron.
        if (
            last
            and earlier
            and (earlier.predictions, last["scoring"]) == (record.predictions, now["scoring"])
        ):
            return earlier, last
    save_run(project.runs, record)
    return record, entry | {"run_id": record.run_id}


def _maker(state: State, key: str, session: "Session", **options: Any) -> Callable[[], Any]:
    spec, collection = split_key(state, key)
    private = state.collections[collection].private
    return partial(make_classifier, state.project, spec, session, private=private, **options)


def _pairs(state: State, collections: Sequence[str], board: str | None = None) -> "pl.DataFrame":
    import polars as pl

    from famulus_pipeline.project.shelf import load_table

    pairs = pl.concat(load_table(state.project, name, "pairs") for name in sorted(set(collections)))
    return pairs.filter(board=board) if board else pairs


def _requests(state: State, key: str, session: "Session") -> "list[Request[Any]]":
    """What a model-backed classifier would ask for the boards that have no predictions yet."""
    from famulus_pipeline.project.tables import QUESTIONS

    _, collection = split_key(state, key)
    classifier, requests = _maker(state, key, session)(), []
    for board in _boards(state, collection):
        _, last = _plan(state, key, board)
        if not (last and last["finished"]):
            questions = _pairs(state, [collection], board).select(QUESTIONS.names())
            requests += classifier.requests(questions)
    return requests
