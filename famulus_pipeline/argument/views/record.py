"""An argument as JSON: the result in full, and a section file to go on working with."""

from dataclasses import asdict
from typing import Any

from famulus_pipeline.argument.agreement import Agreement
from famulus_pipeline.argument.graph import arrange_claims
from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.logic.steps import Step

#: The name under which the result is a reading of the section file that is written with it.
RECONSTRUCTED = "reconstructed"


def argument_record(argument: Argument) -> dict[str, Any]:
    """Units with their provenance, both layers with their cells, and the exclusions."""
    passage, strict = argument.passage, argument.strict
    sentences = {sentence.id: sentence for sentence in passage.sentences}
    return {
        **passage.model_dump(include={"title", "note", "collection", "private"}),
        "thesis": argument.claimed.thesis,
        "units": [
            {
                "id": unit.id,
                "text": unit.text,
                "lead": unit.lead,
                "role": sentences[unit.sentence].role,
                "sentence": unit.sentence,
                "span": unit.span,
                "provenance": sentences[unit.sentence].provenance,
            }
            for unit in argument.units.values()
        ],
        "claimed": [
            {
                **claim._asdict(),
                "outcome": argument.outcome(claim),
                "spare": argument.spare(claim),
                **_test_record(argument, tested),
            }
            for claim, tested in argument.claimed.steps.items()
        ],
        "steps": [
            {
                **_fields(step),
                "linked": step.size > 1,
                "convergent": len(strict.steps_into(step.conclusion)) > 1,
                "tested_as": _fields(tested),
                **_test_record(argument, tested),
            }
            for step, tested in strict.steps.items()
        ],
        "restatements": strict.restatements,
        "excluded": [
            {"id": id, "reason": exclusion.reason, "explanation": str(exclusion)}
            for id, exclusion in argument.excluded.items()
        ],
        "tested": dict(argument.tested),
        "unanswered": list(argument.unanswered),
    }


def _fields(step: Step) -> dict[str, Any]:
    return {name: value for name, value in step._asdict().items() if name != "kind"}


def _test_record(argument: Argument, tested: Step) -> dict[str, Any]:
    judgement = argument.tests[tested].judgement
    return {"cells": dict(judgement.known), "rule": judgement.rule}


def scores_record(agreement: Agreement) -> dict[str, Any]:
    """The agreement with a reading, as counts and rates."""
    overlaps = {name: asdict(each) | each.rates for name, each in agreement.overlaps.items()}
    return {**overlaps, "thesis": agreement.thesis, "exact": agreement.exact}


def section_record(argument: Argument) -> dict[str, Any]:
    """The section in the units that were used, with the claimed steps as one more reading."""
    section = argument.passage.model_dump(mode="json", exclude_defaults=True)
    for sentence in section["sentences"]:
        sentence.setdefault("units", [])
        # It would hide from the judges what the user corrects in the text.
        sentence.pop("reading", None)
    claimed, strict = argument.claimed, argument.strict
    # In a reading, units that say the same are one, and no step leads from one to the other.
    merged = arrange_claims(list(argument.units), claimed.steps, (), strict.stands_for)
    reading = {
        "note": "A reconstruction by famulus-logic.",
        "thesis": claimed.thesis,
        "steps": [_fields(step) for step in merged.steps if step.kind == "support"],
        "attacks": [_fields(step) for step in merged.steps if step.kind == "attack"],
        "restatements": strict.restatements,
    }
    return section | {"readings": section.get("readings", {}) | {RECONSTRUCTED: reading}}
