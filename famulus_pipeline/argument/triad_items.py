"""Triad files: two premises and a conclusion each, with gold cells or a gold label if known."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationError, field_validator, model_validator

from famulus_pipeline.argument.fields import FileObject, Id, Text
from famulus_pipeline.argument.passage import Unit
from famulus_pipeline.judges.protocol import Question
from famulus_pipeline.logic.support import TRIAD_LABELS
from famulus_pipeline.logic.triads import TRIAD_CELLS, triad_label
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.rows import keyword

MAX_TRIADS = 10_000


def _listed(cells: Any) -> Any:
    return re.findall(r"[^\s,;]+", cells) if isinstance(cells, str) else cells


class Triad(FileObject):
    """One item."""

    id: Id | None = None
    language: str | None = None
    a: Text
    b: Text
    c: Text
    impossible: Annotated[tuple[str, ...] | None, BeforeValidator(_listed)] = None
    label: str | None = None
    rule: str | None = None

    @field_validator("impossible")
    @classmethod
    def _are_cells(cls, cells: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if cells is None:
            return None
        given = {cell.strip().upper() for cell in cells}
        if unknown := given.difference(TRIAD_CELLS):
            raise ValueError(f"{min(unknown)} is no cell; they are {' '.join(TRIAD_CELLS)}")
        return tuple(cell for cell in TRIAD_CELLS if cell in given)

    @field_validator("label")
    @classmethod
    def _is_a_label(cls, label: str | None) -> str | None:
        if label and keyword(label) not in TRIAD_LABELS:
            raise ValueError(f"{label} is no label; `famulus-logic support` lists them")
        return keyword(label) if label else None

    @model_validator(mode="after")
    def _label_fits_cells(self) -> Self:
        if self.label and self.label != self.gold:
            raise ValueError(f"the cells give the label {self.gold}, not {self.label}")
        return self

    @property
    def gold(self) -> str | None:
        """The label that the cells give, else the one that is stated."""
        return self.label if self.impossible is None else triad_label(self.impossible)

    @property
    def gold_cells(self) -> dict[str, bool]:
        """Each cell as ``cell: is impossible``; nothing if the cells are not given."""
        cells = self.impossible
        return {} if cells is None else {cell: cell in cells for cell in TRIAD_CELLS}

    @property
    def question(self) -> Question:
        """All eight cells."""
        units = (Unit.alone("", text) for text in (self.a, self.b, self.c))
        return Question(tuple(unit.statement for unit in units), TRIAD_CELLS)


class TriadFile(FileObject):
    """A triad file as a whole."""

    note: str = ""
    """Who wrote and labelled the triads. It is shown with every result."""
    private: bool = False
    triads: tuple[Triad, ...]

    @field_validator("triads", mode="before")
    @classmethod
    def _are_few_enough(cls, triads: Any) -> Any:
        if isinstance(triads, list) and len(triads) > MAX_TRIADS:
            raise ValueError(
                f"there are {len(triads):,}, and the limit is {MAX_TRIADS:,}. Divide the file"
            )
        return triads

    @model_validator(mode="after")
    def _holds_distinct_triads(self) -> Self:
        if not self.triads:
            raise ValueError("there are no triads")
        for id, count in Counter(triad.id for triad in self.triads if triad.id).items():
            if count > 1:
                raise ValueError(f"the id {id} occurs {count} times")
        return self


def read_triads(path: Path) -> TriadFile:
    """The triads of a file."""
    try:
        return TriadFile.model_validate(read_json(path))
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}.") from error
