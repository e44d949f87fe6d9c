"""Who judges by default, and what is said of its precision."""

import json

import pytest

from famulus_pipeline.ask import ask, ask_all
from famulus_pipeline.ask.choice import default_classifier
from famulus_pipeline.gold.imports.pair import CONTRADICTION, NEUTRAL
from famulus_pipeline.logic.relations import gold_of
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.evidence import Evidence
from famulus_pipeline.review.lists import HITS
from famulus_pipeline.review.session import Place, ReviewSession
from famulus_pipeline_tests.ask.archive import CLAIM, OLD, WORDS_ALONE
from famulus_pipeline_tests.small_project import judge
from famulus_pipeline_tests.two_collections import declare, rebuilt

pytestmark = pytest.mark.usefixtures("archive")


def default():
    spec = default_classifier(read_state(Project.open()))
    return spec and spec.name


def test_rule_gold_neither_chooses_nor_trains_nor_describes(home, famulus, extra):
    rebuilt(home)
    extra(True)
    assert default() == "nli"
    assert ask(CLAIM, classifier="lexical").precision == []
    with pytest.raises(InputError, match="rule gold does not count"):
        ask(CLAIM, classifier="fast")

    extra(False)
    answer = json.loads(famulus("ask", CLAIM, "--json").stdout)
    assert (answer["classifier"], answer["judged"], answer["unanswered"]) == (None, 0, 0)
    assert (answer["nearest"][0]["text"], answer["nearest"][0]["relation"]) == (OLD, None)
    printed = famulus("ask", CLAIM).stdout
    assert "unjudged" in printed and OLD in printed and "For" not in printed


def test_imported_gold_chooses_and_trains_but_word_matching_does_not_displace_nli(
    home, famulus, extra
):
    rows = [f"Stern {n} ist hell.,Stern {n} ist hell und rund.,entailed_by" for n in range(6)]
    rows += [f"Mond {n} ist hell.,Mond {n} ist nicht hell.,contradictory" for n in range(6)]
    (home / "own.csv").write_text("\n".join(["sentence,probe,label", *rows]))
    assert famulus("import", "own.csv", "--collection", "own", "--language", "de").returncode == 0
    rebuilt(home)
    extra(False)
    assert default() == "lexical"
    assert ask(CLAIM, classifier="fast", top=3).fitted_on == 12
    extra(True)
    assert default() == "nli"


def test_marks_set_the_precision_and_then_the_default(home, famulus, extra):
    extra(False)
    declare(home, WORDS_ALONE.replace('"lexical"', '"eager:All", "eager:Comets"'))
    claims = [f"Der Komet war in der {n}. Nacht blau." for n in range(1, 5)]
    ask_all(claims, classifier="eager:All", top=3)
    session = ReviewSession(Evidence.gather(Project.open(), {}))
    view = session.show(Place(list=HITS))
    for _ in range(12):
        label = CONTRADICTION if view["pair"]["sentence"] == OLD else NEUTRAL
        view = judge(session, view, gold_of(label))

    (precision,) = ask(CLAIM, classifier="eager:All").precision
    assert (precision.board, precision.pairs) == ("asked", 12)
    assert precision.related == pytest.approx(1 / 3)
    assert precision.by_relation == {"equivalent|entails": 0}

    rebuilt(home)
    printed = famulus("ask", CLAIM).stdout
    assert "eager:Comets judged" in printed
    assert "By your marks on 12 passages: 1.00 of its hits against a claim are right." in printed


def test_a_word_matcher_that_is_mostly_wrong_on_the_gold_is_no_default(home, famulus, extra):
    rows = [f"Stern {n} ist hell.,Stern {n} ist dunkel.,contrary" for n in range(6)]
    (home / "own.csv").write_text("\n".join(["sentence,probe,label", *rows]))
    assert famulus("import", "own.csv", "--collection", "own", "--language", "de").returncode == 0
    rebuilt(home)
    extra(False)
    assert default() is None
