"""``leaderboard``, and the ``docs_tables`` and ``report`` that are made of it."""

from collections import Counter, defaultdict
from typing import Any, ClassVar

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, State, Work
from famulus_pipeline.pipeline.stages.benchmark import reviews_version
from famulus_pipeline.pipeline.stages.sentences import credit_of
from famulus_pipeline.project.hashing import file_sha256, short_id
from famulus_pipeline.runs.record import run_ids

LEADERBOARD = Partition("leaderboard")


def current_runs(state: State) -> tuple[list[str], dict[str, list[str]]]:
    """The ids of the runs on the current benchmarks and, by classifier, why others are missing."""
    current, waiting = [], defaultdict(list)
    for partition in state.partitions("runs"):
        classifier, manifest = partition.key.split("|")[0], state.manifest(partition)
        if obstacle := state.obstacle(partition):
            waiting[classifier].append(obstacle)
        elif manifest:
            current += [run["run_id"] for run in manifest.summary["boards"].values()]
            if manifest.unfinished:
                waiting[classifier].append(f"{partition}: {manifest.unfinished}")
    return current, dict(waiting)


class Leaderboard(Stage):
    """It has no upstream to wait for: it shows what is current, and names what is not."""

    name = "leaderboard"
    code = ("report", "scoring")

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {
            "current runs": short_id(current_runs(state)),
            "stored runs": short_id(run_ids(state.project.runs)),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.database import write_database
        from famulus_pipeline.report.leaderboard import build_leaderboard, write_leaderboard
        from famulus_pipeline.runs.store import load_run

        runs = state.project.runs
        current, waiting = current_runs(state)
        leaderboard = build_leaderboard(runs, [load_run(runs, id_) for id_ in current], waiting)
        files = [write_database(runs, leaderboard), write_leaderboard(runs, leaderboard)]
        return Built(file_sha256(files[-1]), files, {"runs": len(current), "waiting": waiting})


class DocsTables(Stage):
    name = "docs_tables"
    code: ClassVar[tuple[str, ...]] = ("report",)

    def upstream(self, state: State, key: str) -> list[Partition]:
        return [LEADERBOARD]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {"leaderboard": state.version(LEADERBOARD)}

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.docs_tables import write_docs_tables
        from famulus_pipeline.report.leaderboard import read_leaderboard

        files = write_docs_tables(state.project, read_leaderboard(state.project.runs))
        return Built(short_id(*map(file_sha256, files)), files)


class Report(DocsTables):
    name = "report"
    code = ("report", "review/sample.py")

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return super().inputs(state, key) | {
            "collections": short_id(_about_collections(state)),
            "verdicts": reviews_version(state.project),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.report.html import write_report
        from famulus_pipeline.report.leaderboard import read_leaderboard

        files = write_report(state.project, read_leaderboard(state.project.runs), about(state))
        return Built(short_id(*map(file_sha256, files)), files)


def about(state: State) -> dict[str, Any]:
    """Whose gold it is, and how much of it was reviewed."""
    from famulus_pipeline.review.sample import sample_counts

    built = [name for name in state.collections if state.intact(Partition("benchmark", name))]
    return {"collections": _about_collections(state), "sample": sample_counts(state.project, built)}


def _about_collections(state: State) -> dict[str, dict[str, Any]]:
    collections = {}
    for name, collection in state.collections.items():
        boards = state.summary(Partition("benchmark", name)).get("boards", {}).values()
        verdicts = Counter(v["gold_status"] for board in boards for v in board["verdicts"])
        collections[name] = {
            **dict.fromkeys(["credit", "licence", "labelled_by"]),
            **credit_of(state, name),
            "generators": sorted({writer for board in boards for writer in board["generators"]}),
            "private": collection.private,
            "unchecked_since": state.unchecked_since(name),
            "pairs": sum(board["pairs"] for board in boards),
            "reviewed": verdicts.total(),
        }
    return collections
