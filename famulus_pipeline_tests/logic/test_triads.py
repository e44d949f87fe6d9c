from collections import Counter

import pytest

from famulus_pipeline.logic.support import SUPPORTS
from famulus_pipeline.logic.triads import (
    PATTERNS,
    TRIAD_CELLS,
    Implicants,
    prime_implicants,
    triad_label,
    triad_labels_fitting,
)

#: For each label, how many patterns have it, and the smallest.
TABLE = {
    "linked": (16, "TTF"),
    "convergent": (6, "TTF TFF FTF"),
    "a_suffices": (12, "TTF TFF"),
    "b_suffices": (12, "TTF FTF"),
    "restates_a": (5, "TTF TFF FTT FFT"),
    "restates_b": (5, "TTF FTF TFT FFT"),
    "a_necessary": (7, "FTT FFT"),
    "b_necessary": (7, "TFT FFT"),
    "both_necessary": (5, "TFT FTT FFT"),
    "linked_against": (16, "TTT"),
    "convergent_against": (8, "TTT TFT FTT"),
    "a_against": (16, "TTT TFT"),
    "b_against": (16, "TTT FTT"),
    "indirect": (37, "TFT"),
    "irrelevant": (8, ""),
    "trivial_conclusion": (16, "TTT TFT FTT FFT"),
    "inconsistent_premises": (64, "TTT TTF"),
}


def label_by_situations(impossible):
    """The definition once more, over the possible situations instead of rows and implicants."""
    situations = [cell for cell in TRIAD_CELLS if cell not in impossible]

    def c_when(a="TF", b="TF"):
        return "".join(sorted({c for x, y, c in situations if x in a and y in b}))

    a_restates = (c_when(a="T"), c_when(a="F")) == ("T", "F")
    b_restates = (c_when(b="T"), c_when(b="F")) == ("T", "F")
    both, a, b = c_when("T", "T"), c_when(a="T"), c_when(b="T")
    rules = [
        (not both, "inconsistent_premises"),
        (len(c_when()) == 1, "trivial_conclusion"),
        (a_restates and not b_restates, "restates_a"),
        (b_restates and not a_restates, "restates_b"),
        (a == b == "T", "convergent"),
        (a == "T", "a_suffices"),
        (b == "T", "b_suffices"),
        (both == "T", "linked"),
        (a == b == "F", "convergent_against"),
        (a == "F", "a_against"),
        (b == "F", "b_against"),
        (both == "F", "linked_against"),
        (c_when(a="F") == c_when(b="F") == "F", "both_necessary"),
        (c_when(a="F") == "F", "a_necessary"),
        (c_when(b="F") == "F", "b_necessary"),
        (any(len(c_when(x, y)) == 1 for x in "TF" for y in "TF"), "indirect"),
    ]
    return next((label for fits, label in rules if fits), "irrelevant")


def test_all_256_patterns_get_the_label_of_the_definition():
    assert len(set(PATTERNS)) == 256
    assert [triad_label(p) for p in PATTERNS] == [label_by_situations(p) for p in PATTERNS]


def test_each_label_has_its_number_of_patterns():
    assert Counter(map(triad_label, PATTERNS)) == {label: n for label, (n, _) in TABLE.items()}


@pytest.mark.parametrize("label", TABLE)
def test_the_catalogue_shows_a_smallest_pattern_of_each_label(label):
    smallest = set(TABLE[label][1].split())
    assert set(SUPPORTS[label].impossible) == smallest
    assert len(smallest) == min(len(p) for p in PATTERNS if triad_label(p) == label)


def test_swapping_the_premises_swaps_the_a_and_b_labels():
    other = {"a": "b", "b": "a"}
    for pattern in PATTERNS:
        expected = "_".join(other.get(word, word) for word in triad_label(pattern).split("_"))
        assert triad_label(b + a + c for a, b, c in pattern) == expected


def test_an_impossible_row_is_a_dont_care():
    assert prime_implicants(["TTF"]) == Implicants(("TT",), ())
    assert prime_implicants(["TTF", "TFT", "TFF"]) == Implicants(("T-",), ())
    assert prime_implicants(["TTF", "TFF", "FTT", "FFT"]) == Implicants(("T-",), ("F-",))


def test_some_cells_can_settle_a_label_and_others_leave_it_open():
    linked = {"TTT": False, "TTF": True, "TFF": False, "FTF": False}
    assert triad_labels_fitting(linked) == {"linked"}
    assert triad_labels_fitting(dict.fromkeys(TRIAD_CELLS[:-1], False)) == {
        "irrelevant",
        "indirect",
    }
