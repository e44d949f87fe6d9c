"""``leaderboard``, and the ``docs_tables`` and ``report`` that are made of it."""

from collections import defaultdict
from typing import Any

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, Work
from famulus_pipeline.pipeline.stages.benchmark import REVIEWS
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import boards_of, credit_of, runs_of
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import file_sha256, short_id
from famulus_pipeline.runs.record import run_ids

LEADERBOARD = Partition("leaderboard")


def current_runs(state: State) -> tuple[list[str], dict[str, list[str]]]:
    """The ids of the runs to rank and, by classifier, what is still to be built.

    A run stays ranked until its benchmark is replaced, so no board shrinks while work is due.
    """
    current, waiting = [], defaultdict(list)
    for partition in state.partitions("runs"):
        classifier, manifest = partition.key.split("|")[0], state.manifest(partition)
        if not state.why_stale(partition):
            current += [run["run_id"] for run in runs_of(state, partition.key).values()]
        unfinished = manifest and manifest.unfinished and f"{partition}: {manifest.unfinished}"
        reason = state.obstacle(partition) or unfinished
        if reason and not state.stages["runs"].why_excluded(state, partition.key):
            waiting[classifier].append(reason)
    return current, dict(waiting)


class Leaderboard(Stage):
    """The current runs pooled and ranked, for each kind of gold; and runs/bench.duckdb."""

    name, group = "leaderboard", "scores"
    sources, needs = (REVIEWS,), ("runs", "triad_runs")

    def settings(self, state: State, key: str) -> dict[str, str]:
        return {"settings": short_id(state.keys(("classifier", "collection")), _private(state))}

    def inputs(self, state: State, key: str) -> dict[str, str]:
        triads = sorted(path.name for path in state.project.runs.glob("triads/*.json"))
        return {
            "current runs": short_id(current_runs(state), _earlier(state)),
            "stored runs": short_id(run_ids(state.project.runs), triads),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.database import write_database
        from famulus_pipeline.report.leaderboard import build_leaderboard, write_leaderboard
        from famulus_pipeline.review.sample import write_sample
        from famulus_pipeline.runs.store import load_run

        runs, (current, waiting) = state.project.runs, current_runs(state)
        if waiting and not current:
            raise UnfinishedError("there is no current run to rank, so it was left as it was")
        sample = write_sample(state.project, _benchmarks(state))
        records = [load_run(runs, run_id) for run_id in current]
        leaderboard = build_leaderboard(runs, records, waiting, earlier=_earlier(state))
        database = write_database(runs, leaderboard, private=_private(state))
        files = [write_leaderboard(runs, leaderboard), database, sample]
        return Built(file_sha256(files[0]), files, {"runs": len(current), "waiting": waiting})


class DocsTables(Stage):
    """The handbook's tables, in docs/tables/."""

    name, group, needs = "docs_tables", "results", ("leaderboard",)

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.docs_tables import write_docs_tables
        from famulus_pipeline.report.leaderboard import read_leaderboard

        files = write_docs_tables(state.project, read_leaderboard(state.project.runs))
        return Built(short_id(*map(file_sha256, files)), files)


class Report(Stage):
    """runs/report.html and its exports."""

    name, group = "report", "results"
    sources, needs = (REVIEWS,), ("leaderboard",)

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {"collections": short_id(_about_collections(state))}

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.html import write_report
        from famulus_pipeline.report.leaderboard import read_leaderboard

        files = write_report(state.project, read_leaderboard(state.project.runs), about(state))
        return Built(short_id(*map(file_sha256, files)), files)


def about(state: State) -> dict[str, Any]:
    """Whose gold it is, and how much of it was reviewed."""
    from famulus_pipeline.review.sample import sample_counts

    sample = sample_counts(state.project)
    return {"collections": _about_collections(state), "sample": sample}


def _benchmarks(state: State) -> list[str]:
    return [each.key for each in state.partitions("benchmark") if state.intact(each)]


def _earlier(state: State) -> list[str]:
    return [name for name in state.collections if state.is_earlier(Partition("benchmark", name))]


def _private(state: State) -> list[str]:
    """Under all their names, since stored runs keep the name that they were made under."""
    private = {name: of for name, of in state.collections.items() if of.private}
    return [each for name, of in private.items() for each in (name, *of.formerly)]


def _about_collections(state: State) -> dict[str, dict[str, Any]]:
    collections = {}
    for name, collection in state.collections.items():
        boards = boards_of(state, name).values()
        collections[name] = {
            **dict.fromkeys(["credit", "licence", "labelled_by"]),
            **credit_of(state, name),
            "generators": sorted({writer for board in boards for writer in board["generators"]}),
            "private": collection.private,
            "unchecked_since": state.unchecked_since(name),
            "pairs": sum(board["pairs"] for board in boards),
            "reviewed": sum(len(board["verdicts"]) for board in boards),
        }
    return collections
