import polars as pl
import pytest

from famulus_pipeline.report.conclusion import conclude
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline.report.wording import Wording
from famulus_pipeline_tests.made_up_runs import answered, store_run
from famulus_pipeline_tests.report.report_files import PAIRS

BY_PEOPLE = {"board": "imported:letters", "credit": {"labelled_by": "people"}}


@pytest.fixture
def said(project):
    def say(*records, waiting=None):
        found = conclude(build_leaderboard(project.runs, records, waiting or {}), Wording())
        return " ".join([found.answer, *found.reasons, *found.others, found.next_step])

    return say


@pytest.mark.parametrize(
    ("skills", "gold", "phrases"),
    [
        ((0.99, 0.6), BY_PEOPLE, ["Trust “a”.", "It beats the second, b", "freeze NAME"]),
        ((0.99, 0.989), BY_PEOPLE, ["Trust ", " or ", "cannot be told apart", "cheapest"]),
        ((0.85, 0.4), BY_PEOPLE, ["Use “a”, but check"]),
        ((0.4, 0.1), BY_PEOPLE, ["No classifier can be trusted yet", "llm:MODEL"]),
        ((0.99,), {"board": "generated"}, ["agreement with that model", "No other", "Review a"]),
        (
            (0.99,),
            {"board": "generated", "own_gold": True},
            ["Use “a (own gold)”, but", "flatters"],
        ),
        ((0.99, 0.6), {}, ["On formal relations “a” does best", "Get gold about meaning"]),
    ],
)
def test_the_advice_follows_the_scores_and_the_kind_of_gold(project, said, skills, gold, phrases):
    answers = [answered(PAIRS, skill, seed) for seed, skill in enumerate(skills)]
    found = said(*(store_run(project.runs, "ab"[n], of, **gold) for n, of in enumerate(answers)))
    assert [phrase for phrase in phrases if phrase not in found] == []


def test_gold_about_meaning_decides_and_rule_gold_gets_a_line(project, said):
    found = said(
        store_run(project.runs, "fast", answered(PAIRS, 1)),
        store_run(project.runs, "fast", answered(PAIRS, 0.3), **BY_PEOPLE),
    )
    assert found.startswith("No classifier can be trusted yet")
    assert "Gold constructed by rule: fast comes first with 1.000." in found


def test_a_perfect_score_on_a_few_pairs_earns_no_trust(project, said):
    found = said(store_run(project.runs, "a", answered(PAIRS.head(20), 1), **BY_PEOPLE))
    assert found.startswith("There is too little gold")


def test_nobody_is_trusted_on_gold_that_the_probe_alone_gives_away(project, said):
    sources = PAIRS.filter(pl.col("role") != "distractor")
    found = said(
        store_run(project.runs, "a", answered(PAIRS, 0.98), **BY_PEOPLE),
        store_run(project.runs, "probe-only", answered(sources, 1), **BY_PEOPLE),
    )
    assert found.startswith("No classifier") and "baseline “probe-only”" in found


def test_without_runs_it_says_how_to_get_one(said):
    assert "bench --classifier" in said()
    assert "famulus-logic refresh" in said(waiting={"llm:a": ["no budget"]})
