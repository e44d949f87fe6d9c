import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.argument import proposers
from famulus_pipeline.argument.agreement import Overlap, agreement
from famulus_pipeline.argument.graph import arrange
from famulus_pipeline.argument.passage import Passage, Reading
from famulus_pipeline.argument.reconstruction import Proposals, reconstruct
from famulus_pipeline.argument.views.page import page
from famulus_pipeline.argument.views.record import argument_record, section_record
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.judges.protocol import Judgement
from famulus_pipeline.logic.steps import Step, closure
from famulus_pipeline_tests.planted_arguments import plant


def steps(text):
    """``ab>c`` is the step from a and b to c."""
    return [Step(tuple(each[:-2]), each[-1]) for each in text.split()]


def reading(text, **more):
    return Reading(steps=[step._asdict() for step in steps(text)], **more)


def passage(ids):
    return Passage(sentences=[{"id": id, "text": f"Sentence {id} holds."} for id in ids])


def by_formulas(**formulas):
    """A judge for sentences that are formulas in the atoms p, q and r."""
    worlds = [(p, q, r) for p in (0, 1) for q in (0, 1) for r in (0, 1)]

    def answer(question):
        occurring = {
            "".join("FT"[bool(formulas[unit.id](*world))] for unit in question.statements)
            for world in worlds
        }
        return Judgement({cell: cell not in occurring for cell in question.cells})

    return lambda questions: list(map(answer, questions))


def searched(text, judge):
    return reconstruct(text, Proposals(proposers.exhaustive(text.units(), 3), blind=True), judge)


def test_200_planted_graphs_come_back_exactly():
    kinds = set()
    for seed in range(200):
        planted = plant(seed)

        found = searched(planted.passage, planted.judge())

        graph = found.graph
        assert {(frozenset(s.premises), s.conclusion) for s in graph.steps} == planted.steps
        assert graph.stands_for == planted.stands_for
        assert {id for id in found.units if id.startswith("d")} <= set(found.excluded)
        assert agreement(graph, planted.passage.readings["planted"], list(found.units)).exact
        kinds |= {(step.size, len(graph.steps_into(step.conclusion))) for step in graph.steps}
    assert kinds == {(size, sets) for size in (1, 2, 3) for sets in (1, 2)}


def test_a_search_survives_a_judge_that_gets_one_cell_in_twenty_wrong():
    edges = Overlap()
    for seed in range(30):
        planted = plant(seed)
        found = searched(planted.passage, planted.judge(error_rate=0.05, seed=seed))
        score = agreement(found.graph, planted.passage.readings["planted"], list(found.units))
        edges += score.overlaps["edges"]
    assert edges.rates["f1"] > 0.75


def test_a_set_with_spare_premises_is_shrunk_to_each_minimal_set_in_it():
    judge = Oracle(reading("ab>e ac>e").as_rules())

    found = reconstruct(passage("abcde"), Proposals(steps("abcd>e")), judge)

    assert list(found.graph.steps) == steps("ab>e ac>e")
    assert found.excluded == {"d": ("spare", "e")}


def test_a_supplied_premise_goes_where_the_authors_words_suffice():
    offered = [Step(("a", "b"), "c", "Whatever is a or b is also c.")]
    found = reconstruct(passage("abc"), Proposals(offered), Oracle(reading("ab>c").as_rules()))
    assert list(found.graph.steps) == steps("ab>c")


def test_a_step_that_rests_on_a_supplied_premise_alone_is_not_kept():
    judge = by_formulas(a=lambda p, q, r: p, b=lambda p, q, r: q, s=lambda p, q, r: q and r)
    found = reconstruct(passage("ab"), Proposals([Step(("a",), "b", "s")]), judge)
    assert not found.graph.steps


def test_the_oracle_names_the_premise_that_the_reading_supplies():
    gold = Reading(steps=[{"premises": ["a"], "supplied": "Every a is b.", "conclusion": "b"}])
    found = searched(passage("abc"), Oracle(gold.as_rules()))
    assert list(found.graph.steps) == [Step(("a",), "b", "Every a is b.")]


def test_a_conclusion_that_entails_its_premises_makes_no_circle():
    judge = by_formulas(a=lambda p, q, r: p and q, b=lambda p, q, r: p, c=lambda p, q, r: q)
    graph = searched(passage("abc"), judge).graph
    assert (list(graph.steps), graph.thesis) == (steps("bc>a"), "a")


def test_each_excluded_unit_gets_the_reason_that_applies():
    judge = by_formulas(
        a=lambda p, q, r: p and q,
        b=lambda p, q, r: p,
        c=lambda p, q, r: not p,
        d=lambda p, q, r: r,
        e=lambda p, q, r: q != r,
        f=lambda p, q, r: not q,
        g=lambda p, q, r: q or r,
    )

    found = reconstruct(passage("abcdefg"), Proposals(steps("a>b c>b d>e af>b")), judge)

    assert {id: exclusion.reason for id, exclusion in found.excluded.items()} == {
        "c": "opposes",
        "d": "insufficient",
        "e": "unsupported",
        "f": "inconsistent",
        "g": "unconnected",
    }


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("a>b b>c a>c", "a>b b>c"),
        ("ab>c cd>e abd>e", "ab>c cd>e"),
        ("a>c bc>d ab>d", "a>c bc>d"),
        ("ab>c a>d c>d", "ab>c a>d c>d"),
        ("a>b b>c c>a c>d", "a>d"),
    ],
)
def test_shortcuts_are_dropped_and_equivalent_units_merged(given, kept):
    assert list(arrange("abcde", steps(given)).steps) == steps(kept)


def test_the_thesis_is_the_sink_that_organises_most_of_the_section():
    graph = arrange("abcdefg", steps("cd>b b>a ef>g"))
    assert (graph.thesis, graph.sinks) == ("a", ["a", "g"])


def test_scores_count_edges_sets_thesis_and_exclusions_apart():
    score = agreement(arrange("abcde", steps("a>c b>c c>e")), reading("ab>c c>d"), "abcde")

    assert score.overlaps["edges"] == Overlap(shared=2, found=3, gold=3)
    assert score.overlaps["premise_sets"] == Overlap(shared=0, found=3, gold=2)
    assert score.overlaps["exclusions"] == Overlap(shared=0, found=1, gold=1)
    assert set(score.overlaps["restatements"].rates.values()) == {None}
    assert not score.thesis


def test_similar_offers_neighbours_and_far_units_that_share_words():
    texts = [
        f"{word} is here."
        for word in ["Ink", "Wax", "Oil", "Tin", "Fog", "Mud", "Elm", "Ash", "Rye"]
    ]
    text = Passage(sentences=["The comet had a long tail.", *texts, "The comet had a tail."])
    offered = proposers.similar(text.units(), 2)
    assert Step(("1", "10"), "11") in offered
    assert len(offered) == 11 * 15


@given(st.integers(2, 7), st.integers(), st.booleans())
def test_whatever_the_judge_says_the_result_is_acyclic_reduced_and_complete(size, seed, blind):
    chance, text = random.Random(seed), passage("abcdefg"[:size])

    def judge(questions):
        return [
            Judgement({c: chance.random() < (0.15 if n else 0.4) for n, c in enumerate(q.cells)})
            for q in questions
        ]

    found = reconstruct(text, Proposals(proposers.exhaustive(text.units(), 2), blind), judge)

    graph = found.graph
    assert nx.is_directed_acyclic_graph(nx.DiGraph(e for step in graph.steps for e in step.edges))
    for step in graph.steps:
        assert step.conclusion not in closure(step.premises, set(graph.steps) - {step})
    for id in found.units:
        assert (graph.node(id) in graph.nodes) != (id in found.excluded)
    Passage.model_validate(section_record(found)).check_ids()
    method = {"proposer": "exhaustive", "judge": "dice", "reading": None, "distractors": False}
    html = page(found, argument_record(found) | {"method": method, "scores": None})
    anchors = [f'id="unit-{n + 1}"' for n in range(size)]
    anchors += [f'id="step-{n + 1}"' for n in range(len(graph.steps))]
    assert {html.count(anchor) for anchor in anchors} == {1}
