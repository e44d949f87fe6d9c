"""Quality gates on what a stage has built. Dagster shows them as asset checks."""

from collections.abc import Callable
from dataclasses import dataclass

from famulus_pipeline.logic.relations import LABELS, labels_in
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.stage import State

_SENTENCES_COMPARED = 40


@dataclass(frozen=True)
class Check:
    """A measure of a partition that should not exceed a limit."""

    stage: str
    name: str
    description: str
    limit: float
    measure: Callable[[State, Partition], float]
    grave: bool = False
    """Whether a failure makes figures wrong, and not only weak."""


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _mismatches(state: State, partition: Partition) -> float:
    from famulus_pipeline.corpus.verify import mismatches
    from famulus_pipeline.project.shelf import load_table

    collection = state.collections[partition.key]
    if collection.gold:
        return 0
    # Ids are hashes, so the first ones are a random draw.
    drawn = load_table(state.project, partition.key, "sample").bottom_k(
        _SENTENCES_COMPARED, by="id"
    )
    return len(mismatches(state.project, collection, drawn))


def _unreadable(state: State, partition: Partition) -> float:
    stats = state.summary(partition).get("stats", {})
    return _share(stats.get("unreadable_pages", 0), stats.get("pages", 0))


def _inconsistent(state: State, partition: Partition) -> float:
    summary = state.summary(partition)
    return _share(summary["gold_status"].get("inconsistent_cells", 0), summary["probes"])


def _imbalance(state: State, partition: Partition) -> float:
    """The largest share of one label, or all if a board lacks a label that its gold allows."""
    shares = [0.0]
    for board in state.summary(partition)["boards"].values():
        covered = {label for gold in board["labels"] for label in labels_in(gold)}
        commonest = _share(max(board["labels"].values()), board["lists"])
        imported = state.collections[partition.key].gold
        shares.append(commonest if imported or len(covered) == len(LABELS) else 1.0)
    return max(shares)


def _leaked(state: State, partition: Partition) -> float:
    return float(sum(run["leaked"] for run in state.summary(partition)["boards"].values()))


def _unanswered(state: State, partition: Partition) -> float:
    from famulus_pipeline.runs.store import load_run

    shares = [0.0]
    for run in state.summary(partition)["boards"].values():
        record = load_run(state.project.runs, run["run_id"])
        # To abstain is what a bilateral judge is for.
        meant = record.metrics["unanswered"]["abstain"] if record.decision == "bilateral" else 0
        lacking = sum(record.metrics["unanswered"].values()) - meant
        shares.append(_share(lacking, record.metrics["pairs"]))
    return max(shares)


CHECKS = (
    Check(
        "sentences",
        "sentences_match_pages",
        f"Sentences, of {_SENTENCES_COMPARED} drawn, that do not stand on their pages.",
        0,
        _mismatches,
        grave=True,
    ),
    Check("sentences", "unreadable_pages", "Share of unreadable pages.", 0.05, _unreadable),
    Check(
        "probes",
        "inconsistent_cells",
        "Share of probes whose four cells do not give their label.",
        0.3,
        _inconsistent,
    ),
    Check(
        "benchmark",
        "label_balance",
        "Share of the commonest label among source pairs. It is 1 where some label has no probe.",
        0.6,
        _imbalance,
    ),
    Check(
        "runs",
        "no_train_test_leak",
        "Training pairs that hold a text or pair of the test set.",
        0,
        _leaked,
        grave=True,
    ),
    Check(
        "runs",
        "unanswered_pairs",
        "Share of pairs without a label, bilateral abstentions aside.",
        0.05,
        _unanswered,
    ),
)
