"""``benchmark[collection]``: its pairs, and what review has said of them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from famulus_pipeline.gold.verdicts import Verdict, current_verdicts, read_verdicts, reviews_version
from famulus_pipeline.logic.relations import LABELS, labels_in
from famulus_pipeline.pipeline.kept_benchmarks import is_held, kept_table, store_benchmark
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import PER_COLLECTION, Built, Check, Source, Stage, Work
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import (
    BenchmarkSummary,
    Board,
    boards_of,
    probes_of,
    sentences_of,
)
from famulus_pipeline.project.hashing import digest, short_id

if TYPE_CHECKING:
    import polars as pl

    from famulus_pipeline.gold import benchmark

REVIEWS = Source(
    "reviews",
    "verdicts",
    "People's verdicts on pairs, in data/reviews.jsonl.",
    (),
    lambda state, key: state.once("reviews", lambda: reviews_version(state.project)),
)
_LARGEST_LABEL = 0.6
#: The board of the hits that users have marked. It grows with every verdict, and is never held.
_ASKED = "asked"


def _imbalance(state: State, key: str) -> str | None:
    imported = state.collections[key].gold
    remedy = "Import more pairs of the others" if imported else "Write probes for more sentences"
    for name, board in boards_of(state, key).items():
        label, count = max(board["labels"].items(), key=lambda item: item[1])
        covered = {label for gold in board["labels"] for label in labels_in(gold)}
        if name == _ASKED:
            continue
        if count > _LARGEST_LABEL * board["lists"]:
            return (
                f"{count} of the {board['lists']} source pairs of the board {name} are {label} "
                f"(the limit is {_LARGEST_LABEL:.0%}). {remedy}."
            )
        if not imported and (missing := [label for label in LABELS if label not in covered]):
            return f"The board {name} has no probe that is {', '.join(missing)}. {remedy}."
    return None


class Benchmark(Stage):
    """Each probe against its source sentence among distractors, under the verdicts."""

    name, group, partitioning = "benchmark", "gold", PER_COLLECTION
    sources, needs, followed_by = (REVIEWS,), ("probes",), ("benchmark.json",)
    checks = (Check("label_balance", "Every label occurs, and none prevails.", _imbalance),)
    paid = True

    def settings(self, state: State, key: str) -> dict[str, str]:
        task = state.project.settings.task.model_dump(exclude={"folds"}, exclude_defaults=True)
        return {"settings": short_id(task, state.collections[key].distractors)}

    def inputs(self, state: State, key: str) -> dict[str, str]:
        # While it is held, the code of the stages before it decides what a rebuild would change.
        return {"earlier stages": short_id(state.origin(Partition(self.name, key)))}

    def choices(self, state: State, key: str) -> str:
        settings = [
            state.stages[n].settings(state, key) for n in ("sentences", "probes", self.name)
        ]
        gold = state.collections[key].gold and sentences_of(state, key).get("whole")
        return short_id(settings, gold)

    def build(self, state: State, key: str, work: Work) -> Built:
        from famulus_pipeline.gold.benchmark import assemble
        from famulus_pipeline.project.shelf import load_table, save_table

        project, collection = state.project, state.collections[key]
        verdicts = current_verdicts(read_verdicts(project))
        pool = load_table(project, key, "sample")
        made = assemble(
            key,
            load_table(project, key, "probed-sentences"),
            load_table(project, key, "probes"),
            pool.clear() if collection.gold and not collection.distractors else pool,
            project.settings.task,
            verdicts,
            probes_of(state, key)["non_statements"],
        )
        summary = BenchmarkSummary()
        if is_held(state, key):
            kept = _kept(state, key, made)
            if not kept.pairs.equals(made.pairs) or state.is_earlier(Partition("probes", key)):
                summary["rebuild"], made = _changes(kept.pairs, made.pairs), kept
        elif state.is_earlier(Partition(self.name, key)):
            work.listener.tell(
                f"The settings of {key} have changed, so its benchmark is built anew."
            )
        boards = made.pairs.partition_by("board")
        summary["boards"] = {each["board"][0]: _board(each, verdicts.values()) for each in boards}
        files = [
            save_table(project, key, "benchmark-sentences", made.sentences),
            save_table(project, key, "benchmark-probes", made.probes),
            save_table(project, key, "pairs", made.pairs),
            *store_benchmark(project, key),
        ]
        version = short_id([board["benchmark_sha256"] for board in summary["boards"].values()])
        return Built(version, files, summary, earlier="rebuild" in summary)


def _kept(state: State, key: str, new: "benchmark.Benchmark") -> "benchmark.Benchmark":
    """The last benchmark, with today's marked hits."""
    import polars as pl

    from famulus_pipeline.gold.benchmark import Benchmark as Tables

    asked = new.pairs.filter(board=_ASKED)
    pairs = kept_table(state.project, key, "pairs").filter(pl.col("board") != _ASKED)
    sentences = new.sentences.filter(pl.col("id").is_in(asked["sentence_id"].implode()))
    probes = new.probes.filter(pl.col("probe_id").is_in(asked["probe_id"].implode()))
    sentences = pl.concat([kept_table(state.project, key, "benchmark-sentences"), sentences])
    probes = pl.concat([kept_table(state.project, key, "benchmark-probes"), probes])
    return Tables(
        sentences.unique("id", keep="first", maintain_order=True),
        probes.unique("probe_id", keep="first", maintain_order=True),
        pl.concat([asked, pairs]),
    )


def _changes(old: "pl.DataFrame", new: "pl.DataFrame") -> dict[str, int]:
    same = old.join(new, on=["sentence", "probe", "gold"], how="semi").height
    added = new.join(old, on=["sentence", "probe", "gold"], how="anti").height
    return {"keep": same, "drop": old.height - same, "add": added}


def _board(pairs: "pl.DataFrame", verdicts: Iterable[Verdict]) -> Board:
    from famulus_pipeline.gold.benchmark import verdicts_on
    from famulus_pipeline.project.tables import table_sha256

    unreviewed, reviewed = table_sha256(pairs), verdicts_on(pairs, verdicts)
    sources = pairs.filter(pairs["role"] != "distractor")
    return Board(
        pairs_sha256=unreviewed,
        benchmark_sha256=digest(unreviewed, reviewed) if reviewed else unreviewed,
        verdicts=reviewed,
        pairs=pairs.height,
        lists=sources.height,
        labels=dict(sources["gold"].value_counts().sort("gold").iter_rows()),
        generators=sources["generator"].unique().sort().to_list(),
    )
