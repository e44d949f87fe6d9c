"""Edits that users make straight in ``data/benchmark.json``, read as verdicts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from famulus_pipeline.gold.checksums import faults_at, not_yet_recorded, sealed_gold, typed_gold
from famulus_pipeline.gold.verdicts import Verdict, add_verdicts
from famulus_pipeline.logic.relations import impossible_cells
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_json, read_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.tables import PROBES, SENTENCE_CONTENT


def benchmark_file(project: Project) -> Path:
    """The file that users may edit."""
    return project.data / "benchmark.json"


def take_in_edits(project: Project) -> int:
    """Add the file's edits to the verdicts, and return how many were new. A fault adds none."""
    path = benchmark_file(project)
    if not path.exists():
        return 0
    try:
        edits = list(_edits(path))
    except InputError as error:
        raise InputError(
            f"{error}\nNothing was changed. Mend the file, or delete it to give up its new edits."
        ) from error
    new = not_yet_recorded(project, edits)
    add_verdicts(project, new)
    return len(new)


def _edits(path: Path) -> Iterator[tuple[str, Verdict]]:
    content, lines, place = read_json(path), _lines_of_ids(read_text(path)), str(path)
    try:
        for sentence in content["sentences"]:
            for attribute in sentence["attributes"]:
                line = lines.get(attribute.get("probe_id")) or lines[sentence["id"]]
                with faults_at(place := f"{path}, entry at line {line}"):
                    if verdict := _verdict(sentence, attribute):
                        yield place, verdict
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{place}: a field is missing or of the wrong kind ({error}). "
            "Edit only label and gold_status; `famulus-logic import` adds pairs of your own."
        ) from error


def _lines_of_ids(text: str) -> dict[str, int]:
    lines, line, start = {}, 1, 0
    for found in re.finditer(r'id"\s*:\s*"(\w+)"', text):
        line, start = line + text.count("\n", start, found.start()), found.start()
        lines[found[1]] = line
    return lines


def _verdict(sentence: dict[str, Any], attribute: dict[str, Any]) -> Verdict | None:
    texts = sentence["reading"], attribute["probe"]
    written = sealed_gold(attribute["seal"], texts)
    shown = attribute["label"], attribute["gold_status"]
    before = attribute.get("before_review") or {"label": written[0], "gold_status": written[1]}
    unreviewed = before["label"], before["gold_status"]
    gold = None if shown == written else typed_gold(shown, written, unreviewed)
    if written[1] != "inconsistent_cells":
        fitting = [set(impossible_cells(label)) for label, _ in (written, gold or written)]
        if set(attribute["cells"]) not in fitting:
            raise ValueError("its cells do not fit its label. Edit the label; the cells follow")
    if gold is None:
        return None
    probe = {name: attribute.get(name) for name in PROBES} | {"sentence_id": sentence["id"]}
    if unreviewed[1] != "inconsistent_cells":
        probe["cells"] = impossible_cells(unreviewed[0])
    return Verdict.on(
        texts,
        gold,
        written,
        collection=sentence["collection"],
        origin="edit",
        seal=attribute["seal"],
        source={
            "sentence": {name: sentence[name] for name in SENTENCE_CONTENT},
            "probe": probe | before,
        },
    )
