import uuid

import pytest

from famulus_pipeline.gold.verdicts import (
    add_verdicts,
    blind_verdicts,
    current_verdicts,
    read_verdicts,
)
from famulus_pipeline.logic.relations import CELLS, RELATIONS
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.agreement import disagreements
from famulus_pipeline.review.lists import DISAGREEMENTS, QUEUE
from famulus_pipeline.review.session import Call, Note, Place, ReviewSession
from famulus_pipeline_tests.small_project import evidence_of, judge, judgement, verdict

SAMPLE = Place(list="constructed")


@pytest.fixture
def session(project):
    return ReviewSession(evidence_of(project))


def undo(session, tab="tab"):
    return session.undo(Call(call=f"{tab}/{uuid.uuid4()}"))


def back(session, view):
    return session.show(Place(list=view["list"], key=view["pair"]["key"], step=-1))


def find(session, **wanted):
    views = (session.show(Place(step=step)) for step in range(session.show(Place())["total"]))
    return next(view for view in views if wanted.items() <= view["pair"].items())


def test_the_label_follows_the_cells(session):
    labels = session.setup()["labels"]
    decided = {cells: label for cells, label in labels.items() if "?" not in cells}
    assert decided == {
        "".join("x" if cell in relation.impossible else "o" for cell in CELLS): label
        for label, relation in RELATIONS.items()
    }
    assert labels["x???"] == "contradictory|contrary" and "????" not in labels


def test_a_verdict_is_on_the_disk_when_the_next_pair_comes(project, session):
    view = find(session, role="positive", collection="notes")
    pair, after = view["pair"], judge(session, view, "entails|contrary")
    (saved,) = read_verdicts(project)
    assert saved.pair == (pair["sentence"], pair["probe"])
    assert (saved.gold_status, saved.former_label, saved.board) == ("human", pair["gold"], None)
    assert (saved.source["sentence"]["reading"], saved.source["probe"]["probe"]) == saved.pair
    assert (after["index"], after["judged"]) == (view["index"] + 1, 1)


def test_a_repeated_request_is_carried_out_once_also_after_a_restart(project, session):
    second = judge(session, session.show(Place()), None)
    for request, name in (judgement(second, None), "judge"), (Call(call="tab/undo"), "undo"):
        answer = getattr(session, name)(request)
        lines = read_verdicts(project)
        again = getattr(ReviewSession(evidence_of(project)), name)(request)
        assert again["pair"] == answer["pair"] and read_verdicts(project) == lines
    assert len(lines) == 3


def test_undo_goes_back_step_by_step_even_after_a_restart(project, session):
    first = session.show(Place())
    second = judge(session, first, "entails|contrary")
    judge(session, back(session, judge(session, second, None)), second["pair"]["gold"])

    session = ReviewSession(evidence_of(project))
    assert undo(session, "new")["pair"]["verdict"]["outcome"] == "rejected"
    assert undo(session, "new")["pair"]["key"] == second["pair"]["key"]
    assert undo(session, "new")["pair"]["key"] == first["pair"]["key"]
    assert current_verdicts(read_verdicts(project)) == {} and len(read_verdicts(project)) == 6
    with pytest.raises(InputError, match="no verdict of this tab"):
        undo(session, "new")


def test_undo_leaves_what_was_typed_into_a_file_or_judged_by_another(project, session):
    view = session.show(Place())
    second = judge(session, view, None)
    add_verdicts(project, [verdict(view["pair"]["sentence"], view["pair"]["probe"], origin="edit")])
    judge(ReviewSession(evidence_of(project), "Ben"), second, None)
    with pytest.raises(InputError, match="no verdict of this tab"):
        undo(ReviewSession(evidence_of(project)))


def test_a_sample_is_judged_blind_and_cannot_skip(project, session):
    view = session.show(SAMPLE.model_copy(update={"step": 7}))
    assert view["index"] == 0 and view["pair"]["cells"] == "oooo"
    assert not view["pair"].keys() & {"gold", "label", "role", "rule", "answers", "contested"}
    for _ in range(3):
        view = judge(session, view, None)
    assert len(blind_verdicts(read_verdicts(project))) == 3 and back(session, view)["pair"]["gold"]


def test_a_slip_that_is_undone_at_once_stays_blind(project, session):
    judge(session, session.show(SAMPLE), "contrary")
    view = undo(session)
    assert "gold" not in view["pair"] and view["undone"] is None
    judge(session, view, None)
    (blind,) = blind_verdicts(read_verdicts(project)).values()
    assert blind.gold_status == "rejected"


@pytest.mark.parametrize("by", ["going back", "undoing", "undoing after a restart"])
def test_a_verdict_changed_after_the_gold_was_shown_is_not_blind(project, session, by):
    view = back(session, judge(session, session.show(SAMPLE), None))
    if by != "going back":
        session = ReviewSession(evidence_of(project)) if "restart" in by else session
        view = undo(session)
    judge(session, view, view["pair"]["gold"])
    verdicts = read_verdicts(project)
    (holding,), (blind,) = current_verdicts(verdicts).values(), blind_verdicts(verdicts).values()
    assert (holding.gold_status, holding.blind) == ("verified", False)
    assert blind.gold_status == "rejected"


def test_a_blind_label_within_partial_gold_confirms_it(project, session):
    view = session.show(Place(list="imported:own"))
    while view["pair"]["probe"] != "Der Mars ist blau.":
        view = judge(session, view, None)
    judge(session, view, "contrary")
    assert read_verdicts(project)[-1].gold == ("contradictory|contrary", "verified")


def test_reviewers_judge_a_sample_apart_and_settle_what_differs(project):
    for name, label in ("Anna", "contrary"), ("Ben", None):
        session = ReviewSession(evidence_of(project), name)
        view = session.show(SAMPLE)
        assert (view["index"], view["pair"]["note"]) == (0, "")
        session.note(Note(list=SAMPLE.list, key=view["pair"]["key"], note=f"by {name}"))
        judge(session, judge(session, view, label), "entails")

    session = ReviewSession(evidence_of(project), "Anna")
    view = session.show(Place(list=DISAGREEMENTS))
    said = [(each["reviewer"], each["outcome"]) for each in view["pair"]["opinions"]]
    assert view["total"] == 1 and said == [("Anna", "contrary"), ("Ben", "rejected")]
    assert judge(session, view, "contrary")["pair"] is None
    assert not disagreements(read_verdicts(project))
    assert len(undo(session)["pair"]["opinions"]) == 2


def test_with_an_empty_queue_the_page_begins_with_a_sample(project, session):
    assert session.setup()["first"] == QUEUE
    evidence = evidence_of(project)
    add_verdicts(project, [verdict(*pair) for pair in evidence.pairs["sentence", "probe"].rows()])
    assert ReviewSession(evidence).setup()["first"] == "imported:own"
