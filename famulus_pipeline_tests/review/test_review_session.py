import pytest

from famulus_pipeline.gold.verdicts import add_verdicts, read_verdicts, standing
from famulus_pipeline.logic.relations import CELLS, RELATIONS
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.review_session import QUEUE, Judgement, Place, ReviewSession
from famulus_pipeline.review.sample import sample_counts
from famulus_pipeline_tests.llm.archive import statements, write_page
from famulus_pipeline_tests.small_project import (
    PAGE,
    SENTENCES,
    evidence_of,
    rebuild_gold,
    verdict,
)


@pytest.fixture
def desk(project):
    return ReviewSession(evidence_of(project))


def judge(desk, view, label):
    ids = {name: view["pair"][name] for name in ("probe_id", "sentence_id")}
    return desk.judge(Judgement(list=view["list"], label=label, **ids))


def find(desk, **wanted):
    views = (desk.show(Place(index=index)) for index in range(desk.show(Place())["total"]))
    return next(view for view in views if wanted.items() <= view["pair"].items())


def test_the_label_follows_the_cells(desk):
    labels = desk.setup()["labels"]
    decided = {cells: label for cells, label in labels.items() if "?" not in cells}
    assert decided == {
        "".join("x" if cell in relation.impossible else "o" for cell in CELLS): label
        for label, relation in RELATIONS.items()
    }
    assert labels["x???"] == "contradictory|contrary" and "????" not in labels


def test_a_verdict_is_on_the_disk_when_the_next_pair_comes(project, desk):
    view = find(desk, role="positive", collection="notes")
    pair, after = view["pair"], judge(desk, view, "entails|contrary")
    (saved,) = read_verdicts(project)
    assert saved.pair == (pair["sentence"], pair["probe"])
    assert (saved.gold_status, saved.former_label, saved.board) == ("human", pair["gold"], None)
    assert saved.source["probe"]["probe_id"] == pair["probe_id"]
    assert saved.source["sentence"]["id"] == pair["sentence_id"]
    assert (after["index"], after["judged"]) == (view["index"] + 1, 1)


def test_undo_goes_back_step_by_step_even_after_a_restart(project, desk):
    first = desk.show(Place())
    second = judge(desk, first, "entails|contrary")
    judge(desk, second, None)
    judge(desk, first, first["pair"]["gold"])

    desk = ReviewSession(evidence_of(project))
    assert desk.undo()["pair"]["label"] == "entails|contrary"
    assert desk.undo()["pair"]["probe_id"] == second["pair"]["probe_id"]
    assert desk.undo()["pair"]["verdict"] is None
    assert standing(read_verdicts(project)) == {} and len(read_verdicts(project)) == 6
    with pytest.raises(InputError, match="no verdict of this page"):
        desk.undo()


def test_undo_leaves_what_was_typed_into_a_file(project, desk):
    view = desk.show(Place())
    judge(desk, view, None)
    add_verdicts(project, [verdict(view["pair"]["sentence"], view["pair"]["probe"], origin="edit")])
    with pytest.raises(InputError, match="no verdict of this page"):
        desk.undo()


def test_a_sample_is_judged_blind_and_cannot_skip(project, desk):
    view = desk.show(Place(list="constructed", index=7))
    assert view["index"] == 0 and view["pair"]["cells"] == "oooo"
    assert not view["pair"].keys() & {"gold", "label", "role", "rule", "answers", "contested"}
    for _ in range(3):
        view = judge(desk, view, None)
    assert desk.show(Place(list="constructed", index=0))["pair"]["gold"]
    assert desk.undo()["index"] == 2
    counts = sample_counts(project, ["notes", "own"])["constructed"]
    assert (counts["drawn"], counts["wrong"]) == (2, 2)


def test_a_blind_label_within_partial_gold_confirms_it(desk):
    view = desk.show(Place(list="imported:own"))
    while view["pair"]["probe"] != "Der Mars ist blau.":
        view = judge(desk, view, None)
    saved = judge(desk, view, "contrary")["saved"]
    assert (saved["label"], saved["gold_status"]) == ("contradictory|contrary", "verified")


def test_the_context_is_the_page_and_a_little_of_the_next(project):
    later = statements(300)[-5:]
    write_page(project.home / PAGE.replace("0001", "0002"), later)
    rebuild_gold(project)
    context = find(ReviewSession(evidence_of(project)), sentence=SENTENCES[-1])["pair"]["context"]
    assert context["before"] == " ".join(SENTENCES[:-1:2])
    assert (context["text"], context["after"]) == (SENTENCES[-1], " ".join(later[:2]))
    assert [page["path"] for page in context["pages"]] == ["notes/book0/page_0001.xml"]


def test_with_an_empty_queue_the_page_begins_with_a_sample(project, desk):
    assert desk.setup()["first"] == QUEUE
    evidence = evidence_of(project)
    add_verdicts(project, [verdict(*pair) for pair in evidence.pairs["sentence", "probe"].rows()])
    desk = ReviewSession(evidence)
    assert desk.setup()["first"] == "constructed" and desk.show(Place())["pair"] is None
