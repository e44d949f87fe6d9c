"""The random sample, from which the error rate of a board's gold is estimated.

All scored pairs of a board stand in one fixed random order, and the sample is the stretch at its
start in which every pair has a verdict. Nobody can thus choose or skip a pair, and one that was
mended through the queue counts where chance has put it.
"""

from collections.abc import Container, Iterable
from typing import Any

import polars as pl

from famulus_pipeline.gold.verdicts import Texts, read_verdicts, standing
from famulus_pipeline.logic.relations import labels_in
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.tables import PAIRS


def benchmark_pairs(project: Project, collections: Iterable[str]) -> pl.DataFrame:
    """The pairs of these collections, with the gold before review."""
    tables = (load_table(project, name, "pairs") for name in collections)
    return pl.concat([PAIRS.to_frame(), *tables])


def sample_order(pairs: pl.DataFrame, board: str) -> pl.DataFrame:
    """The board's pairs in the order in which they are drawn. It has no seed to try again with."""
    # Such a list is in the benchmark only because somebody has reviewed it.
    admitted = (pl.col("gold_status") == "inconsistent_cells").any().over("probe_id")
    pairs = pairs.filter(board=board).filter(~admitted)
    ranks = [short_id("sample", *ids) for ids in pairs["probe_id", "sentence_id"].iter_rows()]
    return pairs[pl.Series(ranks, dtype=pl.String).arg_sort()]


def judged_at_start(order: pl.DataFrame, judged: Container[Texts]) -> int:
    """How many pairs come before the first without a verdict."""
    texts = enumerate(order["sentence", "probe"].iter_rows())
    return next((number for number, pair in texts if pair not in judged), order.height)


def sample_counts(project: Project, collections: Iterable[str]) -> dict[str, dict[str, Any]]:
    """By board, the pairs ``drawn`` and how many had ``wrong`` gold before review.

    ``sources`` has the same two counts without the distractors.
    """
    verdicts = read_verdicts(project)
    asked = {(verdict.board, verdict.pair) for verdict in verdicts if verdict.board}
    if not asked:
        return {}
    pairs, holding, counts = benchmark_pairs(project, collections), standing(verdicts), {}
    for board in sorted({board for board, _ in asked}):
        order = sample_order(pairs, board)
        drawn = order.head(judged_at_start(order, holding)).to_dicts()
        # Pairs from the queue are the likelier errors, so the sample must not run on through them.
        while drawn and (board, (drawn[-1]["sentence"], drawn[-1]["probe"])) not in asked:
            drawn.pop()
        for pair in drawn:
            verdict = holding[pair["sentence"], pair["probe"]]
            confirmed = set(labels_in(verdict.label)) <= set(labels_in(pair["gold"]))
            pair["wrong"] = verdict.gold_status == "rejected" or not confirmed
        sources = [pair for pair in drawn if pair["role"] != "distractor"]
        counts[board] = {**_count(drawn), "sources": _count(sources)}
    return counts


def _count(pairs: list[dict[str, Any]]) -> dict[str, Any]:
    return {"drawn": len(pairs), "wrong": sum(pair["wrong"] for pair in pairs)}
