import json
import subprocess
import sys

import pytest

from famulus_pipeline.ask import ask, ask_all
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.ask.archive import CLAIM, OLD, PAGE, WORDS_ALONE
from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.mock_llm import Http
from famulus_pipeline_tests.two_collections import declare, page

pytestmark = pytest.mark.usefixtures("archive")


def test_a_modern_claim_finds_an_old_sentence_with_its_page_and_neighbours():
    findings = ask(CLAIM, classifier="eager:All", top=1)
    (found,) = findings.related
    assert (found.text, found.before, found.after) == (OLD, PAGE[0], PAGE[2])
    assert (found.relation, found.side, found.cells) == ("entails", "for", ["TF"])
    assert found.provenance[0]["path"] == "kirch/kometen/page_001.xml"
    assert found.citation.startswith("kirch/kometen")
    assert (findings.searched, findings.judged, findings.precision) == (23, 1, [])


def test_the_nearest_are_listed_whether_related_or_not_and_make_a_frame():
    findings = ask(CLAIM, classifier="eager:Comets", top=3)
    assert [each.side for each in findings.nearest] == ["against", None, None]
    frame = findings.to_frame()
    assert frame["rank", "relation"].rows() == [
        (1, "contrary"),
        (2, "independent"),
        (3, "independent"),
    ]
    assert frame["provenance"][0][0]["path"] == "kirch/kometen/page_001.xml"


def test_a_neighbour_is_never_from_another_document():
    first = ask("Himmel heiter", classifier="eager:All").nearest[0]
    last = ask("Uhr zwei Minuten", classifier="eager:All").nearest[0]
    assert (first.before, first.after, last.before, last.after) == (None, OLD, OLD, None)


def test_the_index_follows_an_edited_page_and_holds_what_the_benchmark_drops(home):
    assert ask("Saturn trägt Ringe", classifier="eager:All").nearest == []
    write_page(page(home, "kirch", "kometen"), [question := "Hat der Saturn nicht einen Ring?"])
    assert [f.text for f in ask("Saturn trägt Ringe", classifier="eager:All").related] == [question]


def test_dagster_is_not_started_while_the_index_is_current():
    ask(CLAIM, classifier="eager:All")
    script = (
        "import sys; from famulus_pipeline.ask import ask\n"
        "assert ask('Komet', classifier='eager:All').related\n"
        "assert not {'dagster', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_several_claims_get_the_answers_that_each_gets_alone():
    claims = [CLAIM, "Niemand weiß davon", "Die Uhr ging vor.", CLAIM]
    options = {"classifier": "eager:Comets", "top": 4}
    assert ask_all(claims, **options) == [ask(claim, **options) for claim in claims]


def test_a_model_gets_the_shortlist_as_one_list_with_neighbours_and_only_once(server):
    server.reply = {
        f"S{number}": {"rule": "red", "label": label}
        for number, label in enumerate(["contradictory", "entailed_by", "independent"], 1)
    }
    for _ in range(2):
        findings = ask(CLAIM, classifier="llm:big:cloud", top=3)
    (call,) = server.calls
    assert call.data["S1"] == {
        "source": "kometen",
        "before": PAGE[0],
        "sentence": OLD,
        "after": PAGE[2],
    }
    assert "stands for the same thing" not in call.system
    assert [(each.relation, each.side) for each in findings.related] == [
        ("entailed_by", None),
        ("contradictory", "against"),
    ]


def test_a_dry_run_asks_no_model_and_counts_only_what_is_not_cached(home, famulus, server):
    call = "ask", CLAIM, "--classifier", "llm:big:cloud", "--top", 3
    printed = famulus(*call, "--dry-run").stdout
    assert "Still to be asked: 1 request, about" in printed and OLD in printed
    assert not server.calls and not (home / "runs/ask").exists()
    famulus(*call)
    assert json.loads(famulus(*call, "--dry-run", "--json").stdout)["estimate"]["requests"] == 0


def test_private_text_goes_to_no_remote_model(home, server):
    declare(home, WORDS_ALONE + "[collections.kirch]\nprivate = true\n")
    assert ask(CLAIM, classifier="llm:big:cloud").collections == ["kepler"]
    with pytest.raises(InputError, match="private"):
        ask(CLAIM, classifier="llm:big:cloud", collections=["kirch"])
    assert not any("Comet" in call.user for call in server.calls)


def test_sentences_that_a_model_has_not_judged_do_not_pass_for_unrelated(famulus, server):
    server.reply = Http(401)
    call = famulus("ask", CLAIM, "--classifier", "llm:local", "--top", 3)
    assert call.returncode == 1
    assert "no label to 3 more" in call.stdout and "none found" not in call.stdout


@pytest.mark.parametrize("claim", ["", " ?! ", "x " * 2000, "x" + " " * 5000 + "is false"])
def test_a_claim_that_is_none_is_refused(claim):
    with pytest.raises(InputError, match="claim"):
        ask(claim)


def test_a_claim_stays_text_in_the_query():
    assert ask("'); DROP TABLE terms; -- Komet", classifier="eager:All").judged == 1


def test_an_unreadable_collection_is_named_and_the_others_are_searched(home):
    write_page(page(home, "broken"), [])
    page(home, "broken").write_text("<<")
    findings = ask(CLAIM, classifier="eager:All", top=1)
    assert (findings.collections, findings.judged) == (["kepler", "kirch"], 1)
    assert "broken" in findings.unfinished[0]
