"""EntailmentBank and arg-microtexts, as published, as sections with the reading ``gold``."""

import re
from pathlib import Path
from typing import Any

import orjson

from famulus_pipeline.corpus.formats.parsing import Element, parse
from famulus_pipeline.corpus.page import UnreadablePageError
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text

_PROOF_STEP = re.compile(r"((?:(?:sent|int)\d+(?: & )?)+) -> (int\d+|hypothesis)")
_SUPPORT, _ATTACK = ("sup", "exa"), ("reb", "und")


def entailment_trees(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each tree of an EntailmentBank file, with its id."""
    trees = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            if line.strip():
                record = orjson.loads(line)
                trees.append((record["id"], _tree(record)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path}, line {number}: not a tree of EntailmentBank.") from error
    return trees


def entailment_tree(path: Path, item: str | None) -> dict[str, Any]:
    """The tree with this id, or with this number in the file."""
    trees = entailment_trees(path)
    if not trees:
        raise InputError(f"{path}: the section is empty: it has no trees.")
    for number, (id, tree) in enumerate(trees, start=1):
        if item in (id, str(number)) or (item is None and len(trees) == 1):
            return tree
    raise InputError(
        f"Choose a tree of {path} with --item: a number from 1 to {len(trees)}, or an id such "
        f"as {trees[0][0]}."
    )


def _tree(record: dict[str, Any]) -> dict[str, Any]:
    """The facts in the file's order, then the conclusions that the annotators wrote."""
    meta = record["meta"]
    thesis = meta["hypothesis_id"]
    texts = meta["triples"] | meta["intermediate_conclusions"] | {thesis: record["hypothesis"]}
    entries = [{"id": id, "text": text, "units": []} for id, text in texts.items()]
    steps = [
        {"premises": premises.split(" & "), "conclusion": conclusion.replace("hypothesis", thesis)}
        for premises, conclusion in _PROOF_STEP.findall(record["proof"])
    ]
    idle = set(meta.get("distractors") or ())
    return {
        "title": f"EntailmentBank {record['id']}",
        "note": "From EntailmentBank (Dalvi and others, EMNLP 2021), whose annotators built the "
        "tree. Apache-2.0.",
        "language": "en",
        "sentences": [entry for entry in entries if entry["id"] not in idle],
        "distractors": [entry for entry in entries if entry["id"] in idle],
        "readings": {"gold": {"thesis": thesis, "steps": steps}},
    }


def microtext(path: Path) -> dict[str, Any]:
    """One argument graph. An undercut of a step is read as an attack on the step's premise."""
    try:
        root = parse(read_text(path).encode())
    except UnreadablePageError as error:
        raise InputError(f"{path}: {error}.") from error
    if root.tag != "arggraph":
        raise InputError(
            f"{path} is XML, but no arg-microtexts graph. Harvest pages first, then name them "
            "with --collection, --document and --pages."
        )
    try:
        return _arggraph(root)
    except KeyError as error:
        raise InputError(f"{path}: the graph lacks {error}.") from error


def _arggraph(root: Element) -> dict[str, Any]:
    edges = [dict(edge.attrib) for edge in root.iter("edge")]
    segments = {edge["src"]: edge["trg"] for edge in edges if edge["type"] == "seg"}
    units: dict[str, list[str]] = {}
    for segment in root.iter("edu"):
        unit = segments[segment.attrib["id"]]
        # Several segments become one unit through a joint.
        units.setdefault(str(segments.get(unit, unit)), []).append(segment.text or "")
    joining = [edge for edge in edges if edge["type"] == "add"]

    def premises(edge: dict[Any, Any]) -> list[str]:
        added = (premises(other) for other in joining if other["trg"] == edge["id"])
        return [edge["src"], *(premise for more in added for premise in more)]

    sources = {edge["src"] for edge in edges}
    origins = {edge["id"]: edge["src"] for edge in edges}
    gold = {
        "thesis": next((unit for unit in units if unit not in sources), None),
        "steps": [
            {"premises": premises(edge), "conclusion": edge["trg"]}
            for edge in edges
            if edge["type"] in _SUPPORT
        ],
        "attacks": [
            {"premises": premises(edge), "conclusion": origins.get(edge["trg"], edge["trg"])}
            for edge in edges
            if edge["type"] in _ATTACK
        ],
    }
    return {
        "title": f"arg-microtexts {root.get('id')}",
        "note": "From arg-microtexts (Peldszus and Stede, ECA 2015). CC BY-NC-SA 4.0.",
        "sentences": [
            {"id": id, "text": " ".join(each), "units": []} for id, each in units.items()
        ],
        "readings": {"gold": gold},
    }
