"""Whose gold a board holds, how much of it was reviewed, and how often it is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import RULES
from famulus_pipeline.report.standings import Board
from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.review.agreement import reviewer_agreement
from famulus_pipeline.runs.store import load_run, scan_answers

#: What the settings say of each of the ``collections`` now, and what each board's ``sample`` found.
About = Mapping[str, Any]


@dataclass(frozen=True)
class _Size:
    """Of one collection's part of a board."""

    sentences: int
    made: int
    scored: int
    reviewed: int


def public_collections(about: About) -> set[str]:
    """Those whose text may be shown. One that the settings no longer name is not among them."""
    return {name for name, of in about["collections"].items() if not of["private"]}


class GoldAccount:
    """It counts the pairs in the board's runs, so that its counts are those of the rankings."""

    def __init__(self, project: Project, board: Board, about: About, words: Wording) -> None:
        self._board, self._words = board, words
        self._sample = about["sample"].get(board["board"])
        self._about = {name: about["collections"].get(name, {}) for name in board["collections"]}
        self._sizes = {name: _size(project, board, name) for name in board["collections"]}
        verdicts = [one for one in read_verdicts(project) if one.collection in self._sizes]
        self._agreement = reviewer_agreement(verdicts)

    def summary(self) -> str:
        """Which models wrote the gold and what review found, in a few sentences."""
        words, sizes, parts = self._words, self._sizes.values(), []
        models = sorted({model for name in self._sizes for model in self._makers(name)})
        if self._board["board"] == "generated" and models:
            parts.append(words("written_by", models=", ".join(models)))
        reviewed = sum(size.reviewed for size in sizes)
        parts.append(words("reviewed_count", count=reviewed) if reviewed else words("unreviewed"))
        made, scored = sum(size.made for size in sizes), sum(size.scored for size in sizes)
        if scored < made:
            parts.append(words("taken_out", count=made - scored, made=made, scored=scored))
        if self._sample and self._sample["drawn"]:
            parts.append(self._error_rate("gold_error", self._sample))
            # Distractors are most of the pairs and seldom wrong, so they flatter the gold.
            if 0 < self._sample["sources"]["drawn"] < self._sample["drawn"]:
                parts.append(self._error_rate("source_error", self._sample["sources"]))
        elif reviewed and self._board["board"] != "asked":
            parts.append(words("no_sample"))
        parts += [agreement.sentence for agreement in self._agreement]
        parts += [
            words("unchecked", name=name, since=since)
            for name, of in self._about.items()
            if (since := of.get("unchecked_since"))
        ]
        return " ".join(parts)

    def table(self) -> Table:
        """A row for each collection, with its credit and licence where any has them."""
        words, known = self._words, self._about.values()
        stated = [key for key in ("credit", "licence") if any(of.get(key) for of in known)]
        rows: list[list[Cell]] = [
            [
                words("private", name=name) if self._about[name].get("private") else name,
                ", ".join(self._makers(name)),
                *(self._about[name].get(key) or "" for key in stated),
                *map(Figure.count, (size.sentences, size.scored, size.reviewed)),
            ]
            for name, size in self._sizes.items()
        ]
        header = ("collection", "maker", *stated, "sentences", "pairs", "reviewed")
        return Table("gold", words("gold_table"), [words(key) for key in header], rows, words)

    def _error_rate(self, phrase: str, sample: About) -> str:
        words = self._words
        rate, low, high = (words.number(100 * x, 1) for x in (sample["rate"], *sample["interval"]))
        counts = {key: sample[key] for key in ("wrong", "drawn")}
        return words(phrase, **counts, rate=rate, low=low, high=high)

    def _makers(self, name: str) -> list[str]:
        kind, of = self._board["board"], self._about[name]
        if kind == "generated":
            return [model for model in of.get("generators", []) if model != RULES]
        maker = {"constructed": "rules", "asked": "people"}.get(kind, of.get("labelled_by"))
        return [self._words(f"maker_{maker or 'unstated'}")]


def _size(project: Project, board: Board, collection: str) -> _Size:
    """By the run that has the most of this collection's pairs."""
    ids = [entry["runs"][collection] for entry in board["entries"] if collection in entry["runs"]]
    record = max((load_run(project.runs, id_) for id_ in ids), key=lambda run: run.metrics["pairs"])
    sentences = pl.col("sentence").hash().filter(pl.col("role") != "distractor").n_unique()
    counts = (
        scan_answers(project.runs, record)
        .select(sentences, pl.len())
        .collect(engine="streaming")
        .row(0)
    )
    return _Size(counts[0], counts[1], record.metrics["pairs"], len(record.verdicts))
