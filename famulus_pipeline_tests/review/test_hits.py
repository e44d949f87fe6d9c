import polars as pl

from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.report.leaderboard import read_leaderboard
from famulus_pipeline.review.evidence import Evidence
from famulus_pipeline.review.hits import read_hits
from famulus_pipeline.review.lists import HITS
from famulus_pipeline.review.session import Place, ReviewSession
from famulus_pipeline_tests.small_project import evidence_of, find_hits, judge

FOR, AGAINST = "equivalent|entails", "contradictory|contrary"
NEITHER = "entailed_by|subcontrary|independent"


def test_the_latest_claim_comes_first_and_each_passage_once(project):
    for claim in "Es schneite.", "Es war warm.", "Es schneite.":
        find_hits(project, claim)
    claims = [hit["probe"] for hit in read_hits(project)]
    assert claims == ["Es schneite."] * 3 + ["Es war warm."] * 3


def test_a_hit_is_marked_without_its_answer_and_needs_no_benchmark(project):
    find_hits(project, "Es schneite.")
    session = ReviewSession(Evidence.gather(project, {}))
    view = session.show(Place(list=session.first))
    assert view["list"] == HITS and "answers" not in view["pair"]
    judge(session, view, AGAINST)
    (mark,) = read_verdicts(project)
    assert (mark.origin, mark.classifier, mark.former_label) == ("ask", "lexical", FOR)

    session = ReviewSession(Evidence.gather(project, {}))
    marked = session.show(Place(list=HITS, step=-1))
    assert marked["pair"]["answers"] == [{"classifier": "lexical", "predicted": FOR}]
    judge(session, marked, NEITHER)
    assert read_verdicts(project)[-1].source["probe"]["label"] == NEITHER


def test_marked_hits_form_a_board_and_change_no_other(project, famulus):
    before = load_table(project, "notes", "pairs")
    find_hits(project, "Es schneite.")
    session = ReviewSession(evidence_of(project))
    view = session.show(Place(list=HITS))
    for label in FOR, NEITHER, None:
        view = judge(session, view, label)
    done = famulus("refresh")
    assert done.returncode == 0, done.stderr

    pairs = load_table(project, "notes", "pairs")
    assert pairs.filter(pl.col("board") != "asked").equals(before)
    assert sorted(pairs.filter(board="asked")["gold"]) == [NEITHER, FOR]
    (board,) = (b for b in read_leaderboard(project.runs)["boards"] if b["board"] == "asked")
    assert sorted(board["classes"]) == [AGAINST, NEITHER, FOR]
    assert "lexical" in [entry["classifier"] for entry in board["entries"]]
