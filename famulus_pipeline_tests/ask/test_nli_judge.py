"""The two questions of the NLI judge, on scripted verdicts and signals."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.ask.nli_judge import SIDE_UNCLEAR, bearing, judge_by_nli
from famulus_pipeline.classifiers.nli.scores import Scores

NEAR = {"words": 0.8, "surroundings": 0.3, "alignment": 0.8, "reranker": 5.0}
FAR = {"words": 0.0, "surroundings": 0.05, "alignment": 0.2, "reranker": -8.0}
FOR, AGAINST, BOTH = (0.9, 0.09, 0.01), (0.01, 0.09, 0.9), (0.3, 0.2, 0.5)


class Scorer:
    def __init__(self, verdicts):
        self.verdicts, self.premises = verdicts, []

    def score(self, pairs):
        self.premises += [premise for premise, _ in pairs]
        rows = np.array([self.verdicts[premise] for premise, _ in pairs]).reshape(-1, 3)
        return Scores(rows, np.zeros(len(pairs), bool))


def judged(scorer, *rows):
    usual = {"probe": "P", "language": "en", "latin": 0.0, "length": 5.0, "claim_length": 4.0}
    usual |= {"before": "Before.", "standalone": True}
    return judge_by_nli(scorer, pl.DataFrame([usual | row for row in rows]), "reranker")


def test_a_sure_contradiction_counts_only_if_the_passage_is_on_the_matter():
    scorer = Scorer({"near": AGAINST, "far": (0.001, 0.009, 0.99), "other": FOR})
    answers = judged(
        scorer,
        NEAR | {"reading": "near"},
        FAR | {"reading": "far"},
        FAR | {"reading": "far", "probe": "Q"},
        NEAR | {"reading": "other", "probe": "R"},
    )
    assert answers["predicted"].to_list() == ["contrary", "independent", "independent", "entails"]


def test_no_side_is_guessed_and_a_long_passage_gets_none():
    scorer = Scorer({"torn": BOTH, "long": [np.nan] * 3})
    answers = judged(scorer, NEAR | {"reading": "torn"}, NEAR | {"reading": "long"})
    assert answers["predicted"].to_list() == ["abstain", "abstain"]
    assert answers["detail"][0] == SIDE_UNCLEAR and "too long" in answers["detail"][1]


def test_the_sentence_before_can_decide_the_side_but_makes_no_hit():
    scorer = Scorer({"It is.": BOTH, "Before. It is.": FOR, "It was.": FOR})
    leaning = {"standalone": False}
    answers = judged(
        scorer, NEAR | leaning | {"reading": "It is."}, FAR | leaning | {"reading": "It was."}
    )
    assert answers["predicted"].to_list() == ["entails", "independent"]
    assert "Before. It was." not in scorer.premises


def test_a_thing_that_is_said_many_times_is_found_each_time():
    assert bearing(np.array([12.0, *[6.0] * 30])).all()


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=20))
def test_no_passage_is_a_hit_while_a_likelier_one_is_not(odds):
    hits = bearing(np.sort(odds)).tolist()
    assert hits == sorted(hits)
