"""Edits that users make straight in ``data/benchmark.json``, read as verdicts.

Each attribute is written with a ``seal`` of its label, status and text. The file thus shows by
itself what was edited, even when an editor saves an old copy over a newer one.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from famulus_pipeline.gold.verdicts import (
    REVIEWED,
    Verdict,
    add_verdicts,
    check_gold,
    read_verdicts,
)
from famulus_pipeline.logic.relations import LABELS, gold_of
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import read_json
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.tables import PROBES, SENTENCE_CONTENT

_STATUSES = ("constructed", "generated", "inconsistent_cells", *REVIEWED)


def benchmark_file(project: Project) -> Path:
    """The file that users may edit."""
    return project.data / "benchmark.json"


def seal(label: str, gold_status: str, probe: str) -> str:
    """The mark of an attribute as it was written."""
    return _gold_seal(label, gold_status) + short_id(probe)[:6]


@cache
def _gold_seal(label: str, gold_status: str) -> str:
    return short_id(label, gold_status)[:8]


@cache
def _sealed_gold() -> dict[str, tuple[str, str]]:
    golds = [gold_of(some) for size in range(1, 8) for some in combinations(LABELS, size)]
    return {_gold_seal(gold, status): (gold, status) for gold in golds for status in _STATUSES}


def take_in_edits(project: Project) -> int:
    """Add the file's edits to the verdicts, and return how many were new."""
    path = benchmark_file(project)
    if not path.exists():
        return 0
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    last = {verdict.pair: verdict for verdict in read_verdicts(project)}
    new = [
        edit
        for edit in _edits(path)
        if (known := last.get(edit.pair)) is None
        or (
            known.time < saved
            and (known.label, known.gold_status) != (edit.label, edit.gold_status)
        )
    ]
    add_verdicts(project, new)
    return len(new)


def _edits(path: Path) -> Iterator[Verdict]:
    place = str(path)
    try:
        for sentence in read_json(path)["sentences"]:
            for attribute in sentence["attributes"]:
                place = f"{path}, probe {attribute['probe_id']}"
                now = seal(attribute["label"], attribute["gold_status"], attribute["probe"])
                if now != attribute["seal"]:
                    yield _verdict(sentence, attribute)
    except ValidationError as error:
        raise InputError(f"{place}: {first_fault(error)}.") from error
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{place}: a field is missing or of the wrong kind ({error}). "
            "Edit only label and gold_status; `famulus-logic import` adds pairs of your own."
        ) from error


def _verdict(sentence: dict[str, Any], attribute: dict[str, Any]) -> Verdict:
    former_label, former_status = _sealed_gold()[attribute["seal"][:8]]
    if seal(former_label, former_status, attribute["probe"]) != attribute["seal"]:
        raise ValueError(
            "its text was changed. Undo that and set gold_status to rejected; "
            "`famulus-logic import` adds pairs of your own"
        )
    unreviewed = attribute.get("before_review") or {
        "label": former_label,
        "gold_status": former_status,
    }
    label, status = check_gold(attribute["label"]), attribute["gold_status"].strip().lower()
    if (label, status) == (unreviewed["label"], unreviewed["gold_status"]):
        status = "withdrawn"
    elif status in (former_status, unreviewed["gold_status"]) and status != "rejected":
        status = "human"
    elif status not in REVIEWED:
        raise ValueError(f"gold_status {status!r} is not one of {', '.join(REVIEWED)}")
    probe = {name: attribute.get(name) for name in PROBES} | {"sentence_id": sentence["id"]}
    return Verdict(
        collection=sentence["collection"],
        sentence=sentence["reading"],
        probe=attribute["probe"],
        label=label,
        gold_status=status,
        former_label=former_label,
        former_status=former_status,
        origin="edit",
        source={
            "sentence": {name: sentence[name] for name in SENTENCE_CONTENT},
            "probe": probe | unreviewed,
        },
    )
