"""``runs[classifier|collection]``: a run for each kind of gold that the collection has."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Check, Stage, Work
from famulus_pipeline.pipeline.stages.board_runs import BoardJob, answer_settings, price_version
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import RunsSummary, boards_of, runs_of
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import ClassifierSpec

if TYPE_CHECKING:
    from famulus_pipeline.llm.session import Session

_MOST_UNANSWERED = 0.05


def why_not_run(state: State, spec: ClassifierSpec, collection: str) -> str | None:
    """Why the settings give this classifier no run on this collection."""
    if spec.collections and collection not in spec.collections:
        return f"{spec.name} is kept to {', '.join(spec.collections)}"
    if set(spec.train_on) == {collection}:
        return f"{spec.name} learns from {collection} alone, and so cannot be scored on it"
    model = spec.language_model
    if state.collections[collection].private and model and is_remote(state.project, model):
        return f"{collection} is private, and {spec.model} is a remote model"
    return None


def _leak(state: State, key: str) -> str | None:
    if leaked := sum(run["leaked"] for run in runs_of(state, key).values()):
        return (
            f"{leaked} training pairs hold a text or pair of the test set, so the scores are too "
            "high. Do not cite them, and please report this fault."
        )
    return None


def _unanswered(state: State, key: str) -> str | None:
    from famulus_pipeline.runs.store import load_run

    for run in runs_of(state, key).values():
        record = load_run(state.project.runs, run["run_id"])
        pairs, unanswered = record.metrics["pairs"], record.metrics["unanswered"]
        # To abstain is what a bilateral judge is for.
        meant = unanswered["abstain"] if record.decision == "bilateral" else 0
        if (lacking := sum(unanswered.values()) - meant) > _MOST_UNANSWERED * pairs:
            return (
                f"{lacking} of {pairs} pairs have no label ({lacking / pairs:.0%}; the limit is "
                f"{_MOST_UNANSWERED:.0%}). `famulus-logic report --run {record.run_id}` shows why."
            )
    return None


class Runs(Stage):
    """One classifier on one collection. Launched by hand, it pays for that classifier's model."""

    name, group, partitioning = "runs", "scores", ("classifier", "collection")
    needs, followed_by = ("benchmark",), ("leaderboard", "docs_tables", "report")
    checks = (
        Check("no_train_test_leak", "No training pair holds a text of the test set.", _leak, True),
        Check("unanswered_pairs", "Few pairs lack a label.", _unanswered),
    )
    paid = True

    def why_excluded(self, state: State, key: str) -> str | None:
        return why_not_run(state, *_split(state, key))

    def upstream(self, state: State, key: str) -> list[Partition]:
        spec, collection = _split(state, key)
        needed = [name for name in (collection, *spec.train_on) if name in state.collections]
        return [Partition("benchmark", name) for name in needed]

    def settings(self, state: State, key: str) -> dict[str, str]:
        spec, collection = _split(state, key)
        if reason := self.why_excluded(state, key):
            return {"settings": reason}
        about = state.collections[collection].model_dump(include={"private", "credit", "licence"})
        return answer_settings(state, spec) | {
            "boards or sample": short_id(spec.boards, spec.sample),
            "privacy or credit": short_id(about),
            "price": price_version(state, spec),
        }

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {"gold": short_id([job.gold for job in self._jobs(state, key)])}

    def choices(self, state: State, key: str) -> str:
        return ""  # Each board's run has a fingerprint of its own, which tells what is kept.

    def models(self, state: State, key: str) -> list[str]:
        model = _split(state, key)[0].language_model
        return [model] if model and not self.why_excluded(state, key) else []

    def prefetch(self, state: State, keys: Sequence[str], work: Work) -> None:
        jobs: dict[str, list[BoardJob]] = defaultdict(list)
        for key in keys:
            for model in self.models(state, key):
                jobs[model] += self._jobs(state, key)
        for model, own in jobs.items():
            if len(own) > 1:
                work.session.prefetch(model, [r for job in own for r in job.requests(work.session)])

    def estimate(self, state: State, key: str, session: "Session") -> Estimate:
        if not (models := self.models(state, key)):
            return Estimate()
        requests = [each for job in self._jobs(state, key) for each in job.requests(session)]
        return session.estimate(models[0], requests)

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.runs.store import run_files

        if reason := self.why_excluded(state, key):
            return Built("no run", [], RunsSummary(excluded=reason))
        jobs = self._jobs(state, key)
        made = {job.board: result for job in jobs if (result := job.run(work))}
        finished = sum(record.finished for record, _ in made.values()) == len(jobs)
        if not finished and not made:
            raise UnfinishedError("no pair has an answer yet")
        boards = {board: entry for board, (_, entry) in made.items()}
        return Built(
            short_id([entry["run_id"] for entry in boards.values()]),
            [file for record, _ in made.values() for file in run_files(state.project.runs, record)],
            RunsSummary(boards=boards, idle=not boards),
            unfinished=None if finished else "requests are left",
            earlier=any(entry.get("earlier") for entry in boards.values()),
        )

    def _jobs(self, state: State, key: str) -> list[BoardJob]:
        spec, collection = _split(state, key)
        boards = [] if self.why_excluded(state, key) else boards_of(state, collection)
        return [BoardJob(state, spec, collection, each) for each in boards if spec.runs_on(each)]


def _split(state: State, key: str) -> tuple[ClassifierSpec, str]:
    name, collection = key.split("|")
    return state.project.settings.classifiers_by_name[name], collection
