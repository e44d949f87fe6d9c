"""``data/sentences.json`` and ``data/benchmark.json``: the collections joined, for people."""

from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, Stage, Work
from famulus_pipeline.pipeline.stages.benchmark import REVIEWS
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import boards_of, sentences_of
from famulus_pipeline.project.files import write_json
from famulus_pipeline.project.hashing import short_id


def _built(state: State, stage: str) -> list[str]:
    return [name for name in state.collections if state.intact(Partition(stage, name))]


def _files_version(state: State, stage: str) -> str:
    """Unlike the stage's own version, this one covers provenance."""
    manifests = filter(None, (state.manifest(Partition(stage, n)) for n in _built(state, stage)))
    return short_id([[file["sha256"] for file in m.outputs.values()] for m in manifests])


class SentencesFile(Stage):
    """data/sentences.json: the samples of all collections."""

    name, group, needs = "sentences.json", "corpus", ("sentences",)

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {"provenance": _files_version(state, "sentences"), "stats": short_id(_stats(state))}

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.gold.export import harvested_sentences

        path = state.project.data / "sentences.json"
        names = _built(state, "sentences")
        sentences = [row for name in names for row in harvested_sentences(state.project, name)]
        write_json(path, {"sentences": sentences, "stats": _stats(state)})
        return Built(short_id(self.inputs(state, key)), [path])


def _stats(state: State) -> dict[str, object]:
    """The counts of all harvests added up, and each collection's own."""
    totals = dict.fromkeys(["pages", "unreadable_pages", "index_stale", "statements"], 0)
    dropped: dict[str, int] = {}
    collections = {}
    for name in _built(state, "sentences"):
        summary = sentences_of(state, name)
        if stats := summary.get("stats"):
            totals = {count: total + stats[count] for count, total in totals.items()}
            dropped |= {why: dropped.get(why, 0) + n for why, n in stats["dropped"].items()}
            collections[name] = stats | {
                "problems": summary["problems"],
                "not_read": summary.get("not_read", []),
                "unchecked_since": state.unchecked_since(name),
            }
    return {**totals, "dropped": dropped, "collections": collections}


class BenchmarkFile(Stage):
    """data/benchmark.json: the probes of all collections, for reading and editing."""

    name, group = "benchmark.json", "gold"
    sources, needs = (REVIEWS,), ("benchmark",)

    def inputs(self, state: State, key: str) -> dict[str, str]:
        return {
            "provenance": _files_version(state, "sentences"),
            "probes": _files_version(state, "benchmark"),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.gold.export import write_benchmark

        # Once more, for edits that were saved while the earlier stages ran.
        keep_edits(state)
        collections = {name: state.collections[name] for name in _built(state, "benchmark")}
        hashes = {name: _hashes(state, name) for name in collections}
        return Built(short_id(hashes), [write_benchmark(state.project, collections, hashes)])


def _hashes(state: State, name: str) -> dict[str, str]:
    return {board: of["benchmark_sha256"] for board, of in boards_of(state, name).items()}


def keep_edits(state: State) -> int:
    """Turn what the user has edited in ``data/benchmark.json`` into verdicts."""
    if state.intact(Partition(BenchmarkFile.name)):
        return 0
    from famulus_pipeline.gold.edits import take_in_edits

    return take_in_edits(state.project)
