"""Cells in a model's words: how they are spelt out, asked for and read back."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from famulus_pipeline.llm.prompts import object_schema

TEXT = {"type": "string"}
VERDICT = {"type": "string", "enum": ["possible", "impossible"]}


def spell(cell: str, names: Sequence[str]) -> str:
    """``TF`` as "S true, P false"."""
    values = ("true" if value == "T" else "false" for value in cell)
    return ", ".join(f"{name} {value}" for name, value in zip(names, values, strict=True))


def numbered(prefix: str, items: Iterable[Any]) -> dict[str, Any]:
    """The items under the keys S1, S2 and so on. A server that enforces a schema misses none."""
    return {f"{prefix}{number}": item for number, item in enumerate(items, start=1)}


def cells_schema(cells: Iterable[str]) -> dict[str, Any]:
    """A verdict for each cell. The rule comes first, so that it is named before they are given."""
    return object_schema(rule=TEXT, **dict.fromkeys(cells, VERDICT))


def write_cells(cells: Iterable[str], impossible: Container[str]) -> dict[str, str]:
    """The verdicts as a model should give them."""
    return {cell: "impossible" if cell in impossible else "possible" for cell in cells}


def read_cells(cells: Iterable[str], reply: Mapping[str, Any]) -> dict[str, bool]:
    """A model's verdicts, alone or each beside its explanation, as ``cell: is impossible``."""
    given = ((cell, reply[cell]) for cell in cells)
    return {
        cell: (each if isinstance(each, str) else each["verdict"]) == "impossible"
        for cell, each in given
    }
