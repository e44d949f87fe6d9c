"""An error matrix as a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from famulus_pipeline.report.table import Cell, Figure, Table
from famulus_pipeline.report.wording import Wording


def matrix_tables(metrics: Mapping[str, Any], words: Wording) -> list[Table]:
    """The fine matrix, and the coarse one where the gold decides it."""
    unclassed = metrics["unclassed"]
    notes = [words("note_unclassed", count=unclassed, pairs=metrics["pairs"])] if unclassed else []
    tables = [_table("matrix", metrics["matrix"], words, notes)]
    if metrics["coarse_matrix"]:
        tables.append(_table("coarse_matrix", metrics["coarse_matrix"], words, []))
    return tables


def numbered(matrix: Table) -> Table:
    """With numbers for the classes in its heading, so that it stays in one piece where narrow."""
    numbers = [f"({n + 1})" for n in range(len(matrix.rows))]
    return replace(
        matrix,
        header=[matrix.header[0], *numbers, *matrix.header[len(numbers) + 1 :]],
        rows=[[f"{n} {row[0]}", *row[1:]] for n, row in zip(numbers, matrix.rows, strict=True)],
    )


def class_table(metrics: Mapping[str, Any], words: Wording) -> Table:
    """Precision, recall and F1 of each class."""
    shown = ("precision", "recall", "f1")
    rows: list[list[Cell]] = [
        [class_name(name), Figure.count(of["support"]), *(Figure(of[key]) for key in shown)]
        for name, of in metrics["per_class"].items()
    ]
    header = [words(key) for key in ("gold", "pairs", *shown)]
    return Table("by-class", words("per_class"), header, rows, words, scores=shown)


def class_name(labels: str) -> str:
    """A class of several labels, so that a line can break between them."""
    return labels.replace("|", " / ")


def _table(kind: str, matrix: Mapping[str, Any], words: Wording, notes: list[str]) -> Table:
    names = [class_name(labels) for labels in matrix["labels"]]
    header = [words("gold"), *names]
    rows: list[list[Cell]] = [
        [name, *map(Figure.count, counts)]
        for name, counts in zip(names, matrix["counts"], strict=True)
    ]
    if any(matrix["unanswered"]):
        header.append(words("unanswered"))
        for row, count in zip(rows, matrix["unanswered"], strict=True):
            row.append(Figure.count(count))
    return Table(kind.replace("_", "-"), words(kind), header, rows, words, notes)
