"""A script for ``MockLlm`` that writes, checks and verifies probes.

A probe ends in its true label, as in "Der Stern 3 ist hell. Probe: entails".
"""

from famulus_pipeline.logic.relations import CELLS, LABELS, RELATIONS
from famulus_pipeline_tests.bilateral_judges import knowing


def true_label(sentence, probe):
    return probe.split()[-1]


def is_writing(call):
    return "near_misses" in call.data


def is_checking(call):
    return "probe" in call.data


def draft(call):
    sentence = call.data["sentence"]
    return {
        "statement": True,
        "probes": [
            {"label": label, "probe": f"{sentence} Probe: {label}", "rule": "a secret rule"}
            for label in LABELS
        ],
        "near_misses": [
            {
                "kind": asked["kind"],
                "probe": f"{sentence} Falle {number}: independent",
                "mimics": "entails",
                "label": "independent",
                "rule": "none",
            }
            for number, asked in enumerate(call.data["near_misses"])
        ],
    }


def cells(impossible, statements=True):
    verdicts = {cell: "impossible" if cell in impossible else "possible" for cell in CELLS}
    found = {cell: {"explanation": "so it is", "verdict": verdicts[cell]} for cell in CELLS}
    return {"statements": statements, **found}


def writer(call):
    if is_writing(call):
        return draft(call)
    if is_checking(call):
        return cells(RELATIONS[true_label(**call.data)].impossible)
    return knowing(true_label)(call)
