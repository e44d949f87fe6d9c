"""The proposer without a server, and what a text declares. All the texts are model-written."""

import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.argument.discourse.proposer import read_argument
from famulus_pipeline.argument.local_models import LocalModels
from famulus_pipeline.argument.sections.loading import checked
from famulus_pipeline.argument.sections.roles import under_suppositions
from famulus_pipeline.logic.steps import Step


def section(text, **more):
    return checked({"sentences": text.split(" | "), **more}, "test")


def read(text, language="en", **models):
    """The thesis, and the steps with ``>`` for support and ``!`` for attack."""
    passage = section(text, language=language)
    found = read_argument(
        passage, [u.id for u in passage.with_role("thesis")], 3, LocalModels(**models)
    )
    signs = {"support": ">", "attack": "!"}
    steps = sorted("+".join(s.premises) + signs[s.kind] + s.conclusion for s in found.claimed)
    return " ".join([*found.theses, ":", *steps])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "Admittedly a new dome is costly. | But the old one leaks. | Moreover, it jams in "
            "frost. | The academy should therefore build one.",
            "4 : 1!4 2!1 3>4",
        ),
        (
            "de",
            "Die Sternwarte sollte auf den Berg ziehen, denn dort ist die Luft klar. | Zwar ist "
            "der Weg weit. | Doch bald fährt eine Bahn.",
            "1a : 1b>1a 2!1a 3!2",
        ),
        (
            "fr",
            "Il faut déplacer la lunette. | Certes le transport coûte cher. | Mais le roi paiera.",
            "1 : 2!1 3!2",
        ),
        (
            "la",
            "Omnis planeta movetur. | Mars autem planeta est. | Ergo Mars movetur.",
            "3 : 1+2>3",
        ),
        (
            "en",
            "Every oak is a tree. | The ink was brown. | The plant by the gate is an oak. | "
            "The plant by the gate is a tree.",
            "4 : 1+3>4",
        ),
        (
            "de",
            "Lehrsatz 2 | Kein Komet ruht. | Beweis | Was angezogen wird, fällt. | Die Sonne wirkt "
            "aber auf alles. | Also bleibt nichts an seinem Ort.",
            "2 : 4+5>6 6>2",
        ),
    ],
)
def test_markers_position_and_wording_give_the_graph(language, text, expected):
    assert read(text, language) == expected


def test_an_entailment_that_the_words_do_not_show_comes_from_the_model():
    def score(pairs):
        return [[0.99, 0, 0] if "mare" in one and "horse" in c else [0, 1, 0] for one, c in pairs]

    text = "Anna keeps a grey mare. | Ink is brown. | Anna owns some horse."
    assert read(text, score=score) == "3 : 1>3"
    assert read(text).startswith("1 :")


def test_a_unit_that_is_far_from_all_others_in_meaning_is_an_aside():
    cosines = [[1, 0.6, 0.1], [0.6, 1, 0.1], [0.1, 0.1, 1]]
    text = "We should buy a telescope. | Mars comes close in May. | Ink is brown."
    assert read(text, similarities=lambda texts: cosines) == "1 : 2>1"
    assert read(text) == "1 : 2>1 3>1"


@given(st.integers(), st.integers(1, 3))
def test_any_text_gives_a_forest_whose_sets_are_within_the_limit(seed, largest):
    chance = random.Random(seed)
    openers = ["", "So", "But", "And", "Because", "Admittedly", "Moreover", "Suppose", "Theorem:"]
    vocabulary = ["ice", "melts", "sun", "warms", "lake", "should", "the", "rises"]
    texts = [
        " ".join([chance.choice(openers), *chance.sample(vocabulary, 3)]) + chance.choice(".,")
        for _ in range(chance.randint(1, 9))
    ]

    found = read_argument(section(" | ".join(texts), language="en"), [], largest, LocalModels())

    edges = [edge[::-1] for step in found.claimed for edge in step.edges]
    assert not edges or nx.is_branching(nx.DiGraph(edges))
    assert all(len(step.premises) <= largest for step in found.claimed)


@pytest.mark.parametrize(
    ("text", "thesis"),
    [
        ("Lehrſatz 6 | Das Eis trägt, weil es dick ist. | Es ist kalt. | Beweis | Es friert.", "2"),
        ("Erster Lehrsatz. | Das Eis trägt. | Es friert.", "2"),
        ("Theorem 2 (on ice): The ice bears. | It froze.", "1"),
        ("## PROPOSITIO IV. | Glacies portat. | Gelu est.", "2"),
        ("It is winter. | The ice bears. | Proof. It froze.", "2"),
        ("The theorem is old. | Proof is lacking. | Satz und Sieg fehlen.", None),
    ],
)
def test_a_theorem_is_the_declared_thesis_and_stays_whole(text, thesis):
    assert [unit.id for unit in section(text).with_role("thesis")] == [thesis] * bool(thesis)


def test_a_role_in_the_file_overrides_what_the_words_suggest():
    sentences = ["A year is called leap.", {"text": "He is called Tom.", "role": "statement"}]
    passage = checked({"sentences": sentences}, "test")
    assert [unit.id for unit in passage.with_role("definition")] == ["1"]


def test_a_supposition_is_in_force_until_it_is_found_absurd():
    passage = section(
        "Gesetzt, das Eis trüge nicht, so bräche es. | Der Wagen sänke. | Er wäre nass und "
        "trocken, welches ungereimt ist. | Also trägt es. | Wir fahren."
    )
    steps = under_suppositions(passage, [Step((str(n),), str(n + 1)) for n in range(1, 5)])
    assert [s.supposing for s in steps] == [None, "Gesetzt, das Eis trüge nicht", None, None]
