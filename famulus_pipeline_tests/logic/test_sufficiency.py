import random
from collections import Counter
from itertools import combinations

import pytest

from famulus_pipeline.logic.sufficiency import deciding_cells, sufficiency

WORLDS = range(16)


def random_theory(chance):
    """Premises and a conclusion, each as the valuations of four atoms that make it true."""
    premises = [
        {world for world in WORLDS if chance.random() < 0.65} for _ in range(chance.randint(1, 5))
    ]
    core = chance.sample(premises, chance.randint(1, len(premises)))
    forced = set(WORLDS).intersection(*core) if chance.random() < 0.8 else set()
    return premises, forced | {world for world in WORLDS if chance.random() < 0.15}


def test_n_plus_2_cells_agree_with_brute_force_over_subsets():
    chance, seen = random.Random(0), Counter()
    for _ in range(3000):
        premises, conclusion = random_theory(chance)
        n = len(premises)
        occurring = {
            "".join("FT"[world in each] for each in [*premises, conclusion]) for world in WORLDS
        }
        sufficient = {
            subset
            for size in range(n + 1)
            for subset in combinations(range(n), size)
            if set(WORLDS).intersection(*(premises[i] for i in subset)) <= conclusion
        }
        consistent = bool(set.intersection(*premises))

        found = sufficiency(n, {cell: cell not in occurring for cell in deciding_cells(n)})

        assert len(deciding_cells(n)) == n + 2
        assert (found.outcome == "minimal") == (consistent and sufficient == {tuple(range(n))})
        if found.outcome == "spare":
            assert set(found.spare) == {i for i in range(n) for s in sufficient if i not in s}
        seen[found.outcome, n > 2] += 1
    assert len({outcome for outcome, _ in seen}) == 5
    assert seen["minimal", True] > 100


@pytest.mark.parametrize(
    ("known", "outcome"),
    [
        ({}, "undecided"),
        ({"TTF": False}, "insufficient"),
        ({"TTF": False, "TTT": True}, "opposed"),
        ({"TTF": True, "TTT": True}, "inconsistent"),
        ({"TTF": True, "FTF": False, "TFF": False}, "undecided"),
        ({"TTF": True, "TTT": False, "FTF": False}, "undecided"),
        ({"TTF": True, "TTT": False, "FTF": True}, "spare"),
    ],
)
def test_an_unknown_cell_is_never_guessed(known, outcome):
    assert sufficiency(2, known).outcome == outcome
