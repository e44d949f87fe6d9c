"""A second model's objections to generated gold. They order the review, and change no label."""

from collections.abc import Sequence

from famulus_pipeline.gold.written_job import Gold
from famulus_pipeline.judges.protocol import Judge, Judgement
from famulus_pipeline.logic.relations import CELLS, RELATIONS


def verify(judge: Judge, model: str, unverified: Sequence[Gold]) -> set[str]:
    """Note on each probe what the judge objects. Returns the ids of the sentences that wait."""
    waiting = set()
    judgements = judge([gold.question for gold in unverified])
    for gold, judgement in zip(unverified, judgements, strict=True):
        if judgement.fault == "error":
            waiting.add(gold.sentence_id)
        else:
            gold.probe.objections[model] = _objection(gold.probe.label, judgement)
    return waiting


def _objection(label: str, judgement: Judgement) -> str | None:
    """What the verifier found against ``label``, cell by cell.

    That is a rule for a cell which the label leaves possible, or a situation for one which it
    excludes. Finding neither is no objection.
    """
    found = []
    for cell in CELLS:
        excluded = cell in RELATIONS[label].impossible
        if cell in judgement.disputed:
            found.append(f"{cell} is in doubt (both a rule and a situation were given).")
        elif judgement.known.get(cell, excluded) != excluded:
            verdict = "possible" if excluded else "impossible"
            found.append(f"{cell} is {verdict} ({judgement.grounds[cell].rstrip('.')}).")
    return " ".join(found) or None
