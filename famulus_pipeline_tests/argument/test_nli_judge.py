import json
import random
from itertools import product

import pytest

from famulus_pipeline.argument.passage import Passage
from famulus_pipeline.argument.questions import Questions
from famulus_pipeline.argument.triad_scores import predicted
from famulus_pipeline.judges.nli import NliJudge
from famulus_pipeline.judges.protocol import Question
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.logic.sufficiency import sufficiency
from famulus_pipeline.logic.support import SUPPORTS
from famulus_pipeline.logic.triads import PATTERNS, TRIAD_CELLS

QUESTIONS = Questions(Passage(sentences=[{"id": x, "text": x} for x in "ABCD"]), context=False)
TRIAD = Question(tuple(QUESTIONS.units[name].statement for name in "ABC"), TRIAD_CELLS)


def flawless(possible):
    """The scores of a model that never errs, where just these cells of A, B, ... are possible."""

    def row(premise, hypothesis):
        given = ["ABCD".index(name[0]) for name in premise.split()]
        fitting = [cell for cell in possible if all(cell[place] == "T" for place in given)]
        values = {cell["ABCD".index(hypothesis[0])] for cell in fitting}
        return ["F" not in values, len(values) == 2, "T" not in values]

    return lambda pairs: [row(*pair) for pair in pairs]


def test_with_a_flawless_model_no_cell_that_nli_decides_is_wrong():
    for pattern in PATTERNS:
        possible = set(TRIAD_CELLS) - pattern
        if all({cell[place] for cell in possible} == {"T", "F"} for place in range(3)):
            [judgement] = NliJudge(flawless(possible))([TRIAD])
            assert judgement.known == {cell: cell in pattern for cell in judgement.known}
            assert {"TTT", "TTF", "TFT", "FTT"} <= judgement.known.keys()


def test_nli_abstains_on_a_label_that_hangs_on_a_cell_it_cannot_see():
    answers = {
        label: predicted(NliJudge(flawless(set(TRIAD_CELLS) - set(entry.impossible)))([TRIAD])[0])
        for label, entry in SUPPORTS.items()
    }
    assert {label: answer for label, answer in answers.items() if answer != label} == {
        "irrelevant": "abstain"
    }


def test_with_a_flawless_model_nli_decides_minimal_sufficiency():
    chance, minimal = random.Random(0), 0
    question = QUESTIONS.on(Step(("A", "B", "C"), "D"))
    for _ in range(300):
        possible = {"".join(cell) for cell in product("TF", repeat=4) if chance.random() < 0.7}
        truth = sufficiency(3, {cell: cell not in possible for cell in question.cells})
        found = sufficiency(3, NliJudge(flawless(possible))([question])[0].known)
        assert found == truth or (truth.outcome, found.outcome) == ("opposed", "insufficient")
        minimal += found.outcome == "minimal"
    assert minimal > 10


def test_an_attack_is_decided_by_contradiction():
    question = QUESTIONS.on(Step(("A",), "B", kind="attack"))
    [holds] = NliJudge(flawless({"TF", "FT", "FF"}))([question])
    [fails] = NliJudge(flawless({"TT", "TF", "FT", "FF"}))([question])
    assert (holds.known, fails.known) == ({"TT": True, "TF": False, "FT": False}, {"TT": False})


def test_definitions_and_a_supposition_join_the_premises():
    asked = []

    def score(pairs):
        asked.extend(pairs)
        return [[0, 1, 0]] * len(pairs)

    question = QUESTIONS.on(Step(("A",), "B", supposing="S"))._replace(definitions=("D",))
    NliJudge(score)([question])
    assert asked == [("D. S. A.", "B.")]


def test_statements_too_long_for_the_model_get_no_verdict():
    judge = NliJudge(lambda pairs: [[float("nan")] * 3 for _ in pairs])
    judgements = judge([TRIAD, QUESTIONS.on(Step(("A",), "B"))])
    assert [(each.known, each.fault) for each in judgements] == [({}, "invalid")] * 2


@pytest.mark.torch
def test_the_real_model_finds_a_plain_step_and_leaves_out_an_aside(famulus, home):
    (home / "s.txt").write_text("Anna owns a red horse. The ink is brown. Anna owns an animal.")
    result = json.loads(famulus("argue", "--section", "s.txt", "--judge", "nli", "--json").stdout)
    assert [(step["premises"], step["conclusion"]) for step in result["steps"]] == [(["1"], "3")]
    assert [each["id"] for each in result["excluded"]] == ["2"]
