"""Rule probes for the sentences of a collection."""

from collections import defaultdict
from collections.abc import Iterator

import orjson
import polars as pl

from famulus_pipeline.gold.rules.forms import ALONE, EVERY_RELATION, HEDGED, Form
from famulus_pipeline.gold.rules.partners import find_partners
from famulus_pipeline.gold.rules.phrasing import template
from famulus_pipeline.gold.rules.quotable import is_quotable
from famulus_pipeline.logic.relations import RELATIONS
from famulus_pipeline.project.hashing import digest, short_id
from famulus_pipeline.project.specs import RULES
from famulus_pipeline.project.tables import PROBES

_CELLS = {label: relation.cells for label, relation in RELATIONS.items()}
#: As Python objects and JSON, probes take several times the memory that they take in a table.
_ROWS_AT_A_TIME = 5000


def rule_probes(sentences: pl.DataFrame, seed: int) -> pl.DataFrame:
    """PROBES for these sentences: eight or ten each, over all seven relations.

    A sentence that cannot be quoted safely gets none, and one without a partner gets two.
    """
    columns = sentences.select("id", "reading", "language", "document").sort("id")
    quotable = [row for row in columns.iter_rows() if is_quotable(row[1], row[2])]
    ids: dict[str, list[str]] = defaultdict(list)
    documents: dict[str, dict[str, str]] = defaultdict(dict)
    for sentence_id, reading, language, document in quotable:
        ids[reading].append(sentence_id)
        documents[language].setdefault(reading, document)
    partners = {
        language: find_partners(found, language, seed) for language, found in documents.items()
    }

    rows: list[dict[str, object]] = []
    tables = []
    for sentence_id, reading, language, _ in quotable:
        partner = partners[language].get(reading, "")
        # A sentence that the archive repeats stands in the probe under each of its ids.
        twins = [twin for twin in ids[reading] if twin != sentence_id]
        for form in _draw_forms(reading, bool(partner), seed):
            probe = template(form, language).format(source=reading, partner=partner)
            kind, mimics = form.near_miss or (None, None)
            rows.append(
                {
                    "probe_id": short_id(sentence_id, probe, RULES),
                    "sentence_id": sentence_id,
                    "probe": probe,
                    "label": form.label,
                    "cells": _CELLS[form.label],
                    "rule": form.rule,
                    "near_miss": kind,
                    "mimics": mimics,
                    "gold_status": "constructed",
                    "generator": RULES,
                    "uses": twins + ids[partner] if form.needs_partner else twins,
                }
            )
        if len(rows) >= _ROWS_AT_A_TIME:
            tables.append(_table(rows))
            rows = []
    return pl.concat([*tables, _table(rows)])


def _table(rows: list[dict[str, object]]) -> pl.DataFrame:
    # Through JSON, since polars builds list columns from Python objects several times slower.
    return pl.read_json(orjson.dumps(rows), schema=PROBES)


def _draw_forms(reading: str, has_partner: bool, seed: int) -> Iterator[Form]:
    coin, *dice = bytes.fromhex(digest(seed, "forms", reading))
    choices = (*EVERY_RELATION, HEDGED) if coin % 2 else EVERY_RELATION
    for forms, die in zip(choices if has_partner else ALONE, dice, strict=False):
        form = forms[die % len(forms)]
        yield from (form, form.twin) if has_partner else (form,)
