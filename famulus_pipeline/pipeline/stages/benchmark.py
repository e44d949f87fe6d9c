"""``benchmark[collection]``: its pairs, and what review has said of them."""

from famulus_pipeline.gold.verdicts import read_verdicts, reviews_file, standing
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import Built, PerCollection, State, Work
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import digest, file_sha256, short_id


def reviews_version(project: Project) -> str:
    """Of all verdicts."""
    path = reviews_file(project)
    return file_sha256(path) if path.exists() else "none"


class Benchmark(PerCollection):
    name = "benchmark"
    code = ("gold/benchmark.py", "gold/distractors.py", "gold/groups.py")

    def upstream(self, state: State, key: str) -> list[Partition]:
        return [Partition("probes", key)]

    def inputs(self, state: State, key: str) -> dict[str, str]:
        task = state.project.settings.task.model_dump(exclude={"folds"})
        return {
            "probes": state.version(Partition("probes", key)),
            "settings": short_id(task, state.collections[key].distractors),
            "verdicts": reviews_version(state.project),
        }

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.gold.benchmark import assemble, verdicts_on
        from famulus_pipeline.project.shelf import load_table, save_table
        from famulus_pipeline.project.tables import table_sha256

        project, collection = state.project, state.collections[key]
        verdicts = standing(read_verdicts(project))
        pool = load_table(project, key, "sample")
        made = assemble(
            key,
            load_table(project, key, "probed-sentences"),
            load_table(project, key, "probes"),
            pool.clear() if collection.gold and not collection.distractors else pool,
            project.settings.task,
            verdicts,
            state.summary(Partition("probes", key))["non_statements"],
        )
        boards = {}
        for pairs in made.pairs.partition_by("board"):
            unreviewed, reviewed = table_sha256(pairs), verdicts_on(pairs, verdicts.values())
            sources = pairs.filter(pairs["role"] != "distractor")
            boards[pairs["board"][0]] = {
                "pairs_sha256": unreviewed,
                "benchmark_sha256": digest(unreviewed, reviewed) if reviewed else unreviewed,
                "verdicts": reviewed,
                "pairs": pairs.height,
                "lists": sources.height,
                "labels": dict(sources["gold"].value_counts().sort("gold").iter_rows()),
                "generators": sources["generator"].unique().sort().to_list(),
            }
        files = [
            save_table(project, key, "benchmark-sentences", made.sentences),
            save_table(project, key, "benchmark-probes", made.probes),
            save_table(project, key, "pairs", made.pairs),
        ]
        version = short_id([board["benchmark_sha256"] for board in boards.values()])
        return Built(version, files, {"boards": boards})
