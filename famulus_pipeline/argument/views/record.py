"""An argument as JSON: the result in full, and a section file to go on working with."""

from dataclasses import asdict
from typing import Any

from famulus_pipeline.argument.agreement import Agreement
from famulus_pipeline.argument.reconstruction import Argument
from famulus_pipeline.logic.steps import Step

#: The name under which the result is a reading of the section file that is written with it.
RECONSTRUCTED = "reconstructed"


def argument_record(argument: Argument) -> dict[str, Any]:
    """Units with their provenance, steps with their cells, and exclusions with their reasons."""
    passage, graph = argument.passage, argument.graph
    provenance = {sentence.id: sentence.provenance for sentence in passage.sentences}
    return {
        **passage.model_dump(include={"title", "note", "collection", "private"}),
        "thesis": graph.thesis,
        "units": [
            {
                "id": unit.id,
                "text": unit.text,
                "sentence": unit.sentence,
                "span": unit.span,
                "provenance": provenance[unit.sentence],
            }
            for unit in argument.units.values()
        ],
        "steps": [_step_record(argument, step) for step in graph.steps],
        "restatements": graph.restatements,
        "excluded": [
            {"id": id, "reason": exclusion.reason, "explanation": str(exclusion)}
            for id, exclusion in argument.excluded.items()
        ],
        "tested": dict(argument.tested),
        "unanswered": list(argument.unanswered),
    }


def _step_record(argument: Argument, step: Step) -> dict[str, Any]:
    judgement = argument.judgements[step]
    return {
        **step._asdict(),
        "linked": step.size > 1,
        "convergent": len(argument.graph.steps_into(step.conclusion)) > 1,
        "tested_as": argument.graph.steps[step]._asdict(),
        "cells": dict(judgement.known),
        "rule": judgement.rule,
    }


def scores_record(agreement: Agreement) -> dict[str, Any]:
    """The agreement with a reading, as counts and rates."""
    overlaps = {name: asdict(each) | each.rates for name, each in agreement.overlaps.items()}
    return {**overlaps, "thesis": agreement.thesis, "exact": agreement.exact}


def section_record(argument: Argument) -> dict[str, Any]:
    """The section in the units that were used, with the result as one more reading."""
    section = argument.passage.model_dump(mode="json", exclude_defaults=True)
    for sentence in section["sentences"]:
        sentence.setdefault("units", [])
    reading = {
        "note": "A reconstruction by famulus-logic.",
        "thesis": argument.graph.thesis,
        "steps": [step._asdict() for step in argument.graph.steps],
        "restatements": argument.graph.restatements,
    }
    return section | {"readings": section.get("readings", {}) | {RECONSTRUCTED: reading}}
