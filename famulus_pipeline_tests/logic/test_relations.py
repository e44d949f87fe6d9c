from itertools import combinations

import pytest

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import (
    CELLS,
    LABELS,
    converse,
    gold_of,
    known_cells,
    label_of,
    labels_fitting,
)

PATTERNS = [set(cells) for size in range(5) for cells in combinations(CELLS, size)]


@pytest.mark.parametrize(
    ("cells", "label", "swapped"),
    [
        ("TF FT", "equivalent", "equivalent"),
        ("TF", "entails", "entailed_by"),
        ("FT", "entailed_by", "entails"),
        ("TT FF", "contradictory", "contradictory"),
        ("TT", "contrary", "contrary"),
        ("FF", "subcontrary", "subcontrary"),
        ("", "independent", "independent"),
    ],
)
def test_impossible_cells_give_the_label(cells, label, swapped):
    assert label_of(cells.split()) == label
    assert converse(label) == swapped


def test_a_pattern_has_a_label_exactly_when_both_sentences_are_contingent():
    for pattern in PATTERNS:
        possible = set(CELLS) - pattern
        contingent = all({cell[side] for cell in possible} == {"T", "F"} for side in (0, 1))
        assert (label_of(pattern) is not None) == contingent


def test_three_way_neutral_leaves_three_labels_open():
    labels = labels_fitting({"TT": False, "TF": False})
    assert gold_of(reversed(labels)) == "entailed_by|subcontrary|independent"
    assert known_cells(labels) == {"TT": False, "TF": False}


def test_every_near_miss_example_mimics_another_label():
    assert len(NEAR_MISSES) == 12
    for entry in NEAR_MISSES.values():
        assert len({entry.label, entry.mimics} & set(LABELS)) == 2


def test_relations_prints_both_catalogues(famulus):
    printed = famulus("relations")
    assert printed.returncode == 0
    assert all(f"\n{name}  (" in printed.stdout for name in [*LABELS, *NEAR_MISSES])
