"""Whose gold a board holds, how much of it was reviewed, and how often it is wrong."""

from collections.abc import Mapping
from typing import Any

from famulus_pipeline.project.specs import RULES
from famulus_pipeline.report.standings import Board
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.scoring.uncertainty import wilson

About = Mapping[str, Any]


def gold_summary(board: Board, about: About, words: Wording) -> str:
    """Which models wrote the gold and what review found, in a few sentences."""
    collections = _collections(board, about).values()
    parts = []
    if board["board"] == "generated" and collections:
        models = sorted({model for of in collections for model in _makers(board, of, words)})
        parts.append(words("written_by", models=", ".join(models)))
    if reviewed := sum(of["reviewed"] for of in collections):
        pairs = sum(of["pairs"] for of in collections)
        parts.append(words("reviewed_share", reviewed=reviewed, pairs=pairs))
    elif collections:
        parts.append(words("unreviewed"))
    sample = about.get("sample", {}).get(board["board"])
    if sample and sample["drawn"]:
        parts.append(_error_rate("gold_error", sample, words))
        # Distractors are most of a sample and seldom wrong, so they flatter the gold.
        if (sources := sample.get("sources")) and 0 < sources["drawn"] < sample["drawn"]:
            parts.append(_error_rate("source_error", sources, words))
    elif reviewed:
        parts.append(words("no_sample"))
    parts += [
        words("unchecked", name=name, since=of["unchecked_since"])
        for name, of in _collections(board, about).items()
        if of["unchecked_since"]
    ]
    return " ".join(parts)


def gold_table(board: Board, about: About, words: Wording) -> Table:
    """A row for each collection, with its credit and licence where any has them."""
    collections = _collections(board, about)
    stated = [key for key in ("credit", "licence") if any(of[key] for of in collections.values())]
    rows: list[list[Cell]] = [
        [
            words("private", name=name) if of["private"] else name,
            ", ".join(_makers(board, of, words)),
            *(of[key] or "" for key in stated),
            Figure.count(of["pairs"]),
            Figure.count(of["reviewed"]),
        ]
        for name, of in collections.items()
    ]
    header = [words(key) for key in ("collection", "maker", *stated, "pairs", "reviewed")]
    return Table("gold", words("gold_table"), header, rows, words)


def private_collections(about: About) -> set[str]:
    """The collections of which no text may be shown."""
    return {name for name, of in about.get("collections", {}).items() if of["private"]}


def _error_rate(phrase: str, sample: About, words: Wording) -> str:
    wrong, drawn = sample["wrong"], sample["drawn"]
    shares = wrong / drawn, *wilson(wrong / drawn, drawn)
    rate, low, high = (words.number(100 * share, 1) for share in shares)
    return words(phrase, wrong=wrong, drawn=drawn, rate=rate, low=low, high=high)


def _collections(board: Board, about: About) -> dict[str, About]:
    known = about.get("collections", {})
    return {name: known[name] for name in board["collections"] if name in known}


def _makers(board: Board, collection: About, words: Wording) -> list[str]:
    if board["board"] == "constructed":
        return [words("maker_rules")]
    if board["board"] == "generated":
        return [name for name in collection["generators"] if name != RULES]
    return [words(f"maker_{collection['labelled_by'] or 'unstated'}")]
