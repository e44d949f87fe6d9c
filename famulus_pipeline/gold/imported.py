"""An imported collection as it is stored: a line about the gold, then a line for each pair."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from famulus_pipeline.gold.imports.pair import PLAIN, Labeller, Pair, plain_pair, tidy
from famulus_pipeline.logic.relations import LABELS, gold_of, impossible_cells, labels_in
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import FORMAT, read_text, replacing
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.rows import parse_sheet
from famulus_pipeline.project.text import printable

if TYPE_CHECKING:
    import polars as pl

GENERATOR = "import"


class About(BaseModel):
    """The first line: whose gold it is, what it tells apart, and how it was read."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    classes: list[str]
    """A division of the seven labels; a class of several is joined by ``|``."""
    credit: str = ""
    licence: str = ""
    labelled_by: Labeller = "unstated"
    form: str = ""
    file: str = ""
    sha256: str = ""
    labels: list[str] = Field(default_factory=list)
    """The words that the file's numbers stood for."""
    swap_seed: int | None = None
    repeats: int = 0
    both_ways: int = 0
    skipped: dict[str, int] = Field(default_factory=dict)

    @field_validator("credit", "licence")
    @classmethod
    def _one_printable_line(cls, text: str) -> str:
        return tidy(printable(text))

    @field_validator("classes")
    @classmethod
    def _divide_the_labels(cls, classes: list[str]) -> list[str]:
        if sorted(label for name in classes for label in labels_in(name)) != sorted(LABELS):
            raise ValueError("each of the seven labels must be in exactly one class")
        return classes


@dataclass(frozen=True)
class Imported:
    """A collection in the tables that harvested and probed ones have."""

    sentences: "pl.DataFrame"
    probes: "pl.DataFrame"
    classes: list[str]
    credit: str
    licence: str
    labelled_by: Labeller


def write_imported(path: Path, about: About, pairs: Iterable[Pair]) -> None:
    """Replace the file of a collection."""
    with replacing(path) as aside, aside.open("wb") as file:
        file.write(orjson.dumps({"format": FORMAT, **about.model_dump(exclude_defaults=True)}))
        for pair in pairs:
            record = {
                "sentence": pair.sentence,
                "probe": pair.probe,
                "label": gold_of(pair.labels),
                "language": pair.language,
                "rule": pair.rule,
                "near_miss": pair.near_miss,
                "mimics": pair.mimics,
                "conflict": pair.conflict,
            }
            said = {key: value for key, value in record.items() if value}
            file.write(b"\n" + orjson.dumps({**said, **pair.extra}))
        file.write(b"\n")


def read_about(path: Path) -> About:
    """The first line alone."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            first = file.readline()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Import it again.") from error
    preamble = parse_sheet(first, path, [PLAIN]).preamble if first.startswith("{") else {}
    return about_in(preamble, path)


def about_in(preamble: Mapping[str, Any], path: Path) -> About:
    """The first line of the file at ``path``, checked."""
    if not preamble:
        raise InputError(f"{path} was not written by import. Run famulus-logic import on it.")
    if (found := preamble["format"]) != FORMAT:
        raise InputError(f"{path} has format {found!r}, not {FORMAT}. Upgrade famulus-logic.")
    try:
        return About.model_validate(preamble)
    except ValidationError as error:
        raise InputError(f"{path}, line 1: {first_fault(error)}.") from error


def load_imported(path: Path, name: str) -> Imported:
    """The stored collection under this name, which is also that of its one document."""
    # Late, since read_about serves commands that load no tables.
    import polars as pl

    from famulus_pipeline.corpus.reading import readings
    from famulus_pipeline.project.tables import PROBES, SENTENCES, conform

    about = read_about(path)
    pairs = _stored_pairs(path)
    spoken = {pair.sentence: pair.language for pair in pairs}
    ids = {text: short_id(name, name, text) for text in spoken}
    sentences = pl.DataFrame(
        {"id": [*ids.values()], "text": [*ids], "language": [*spoken.values()]}
    )
    sentences = sentences.with_columns(
        reading=readings(pl.col("text")),
        collection=pl.lit(name),
        document=pl.lit(name),
        position=pl.int_range(pl.len()),
        provenance=pl.lit([], SENTENCES["provenance"]),
    )
    probes = pl.DataFrame([_probe(pair, ids[pair.sentence], about) for pair in pairs], PROBES)
    return Imported(
        conform(sentences, SENTENCES),
        probes.with_columns(probe=readings(pl.col("probe"))),
        about.classes,
        about.credit,
        about.licence,
        about.labelled_by,
    )


def _stored_pairs(path: Path) -> list[Pair]:
    """The pairs, checked again since the file may have been edited."""
    pairs: dict[tuple[str, str], Pair] = {}
    for row in parse_sheet(read_text(path), path, [PLAIN]).rows:
        row.required("language")
        pair = plain_pair(row)
        if pairs.setdefault((pair.sentence, pair.probe), pair) is not pair:
            raise row.error("this pair is there twice. Run famulus-logic import on the file.")
    if not pairs:
        raise InputError(f"{path} holds no pair. Import it again.")
    return list(pairs.values())


def _probe(pair: Pair, sentence_id: str, about: About) -> dict[str, Any]:
    # Gold counts as human only on somebody's word: that of a published set, or the user's.
    status = "human" if about.labelled_by == "people" else "generated"
    return {
        "probe_id": short_id(sentence_id, pair.probe, GENERATOR),
        "sentence_id": sentence_id,
        "probe": pair.probe,
        "label": gold_of(pair.labels),
        "cells": list(impossible_cells(gold_of(pair.labels))),
        "rule": pair.rule or None,
        "near_miss": pair.near_miss or None,
        "mimics": pair.mimics or None,
        "gold_status": "inconsistent_cells" if pair.conflict else status,
        "generator": GENERATOR,
        "uses": [],
    }
