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
from famulus_pipeline.argument.views.page import argument_page
from famulus_pipeline.argument.views.record import argument_record, section_record
from famulus_pipeline.judges.oracle import Oracle
from famulus_pipeline.judges.protocol import Judgement
from famulus_pipeline.logic.steps import Step, closure
from famulus_pipeline_tests.planted_arguments import plant


def steps(text):
    """``ab>c`` is the step from a and b to c, and ``a!c`` an attack on c."""
    kinds = {">": "support", "!": "attack"}
    return [Step(tuple(each[:-2]), each[-1], kind=kinds[each[-2]]) for each in text.split()]


def reading(text, **more):
    listed = {"support": [], "attack": []}
    for step in steps(text):
        listed[step.kind].append({"premises": step.premises, "conclusion": step.conclusion})
    return Reading(steps=listed["support"], attacks=listed["attack"], **more)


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
    return reconstruct(text, Proposals(searched=proposers.exhaustive(text.units(), 3)), judge)


def test_200_planted_graphs_come_back_exactly():
    kinds = set()
    for seed in range(200):
        planted = plant(seed)

        found = searched(planted.passage, planted.judge())

        graph = found.strict
        assert {(frozenset(s.premises), s.conclusion) for s in graph.steps} == planted.steps
        assert graph.stands_for == planted.stands_for
        assert {id for id in found.units if id.startswith("d")} <= set(found.excluded)
        assert agreement(found, planted.passage.readings["planted"]).exact
        kinds |= {(step.size, len(graph.steps_into(step.conclusion))) for step in graph.steps}
    assert kinds == {(size, sets) for size in (1, 2, 3) for sets in (1, 2)}


def test_a_search_survives_a_judge_that_gets_one_cell_in_twenty_wrong():
    edges = Overlap()
    for seed in range(30):
        planted = plant(seed)
        found = searched(planted.passage, planted.judge(error_rate=0.05, seed=seed))
        score = agreement(found, planted.passage.readings["planted"])
        edges += score.overlaps["edges"]
    assert edges.rates["f1"] > 0.75


def test_a_set_with_spare_premises_is_shrunk_to_each_minimal_set_in_it():
    judge = Oracle(reading("ab>e ac>e").as_rules())

    found = reconstruct(passage("abcde"), Proposals(steps("abcd>e")), judge)

    assert list(found.strict.steps) == steps("ab>e ac>e")
    [claim] = found.claimed.steps
    assert (found.outcome(claim), found.spare(claim)) == ("spare_premise", ["b", "c", "d"])


def test_a_supplied_premise_goes_where_the_authors_words_suffice():
    offered = [Step(("a", "b"), "c", "Whatever is a or b is also c.")]
    found = reconstruct(passage("abc"), Proposals(offered), Oracle(reading("ab>c").as_rules()))
    assert list(found.strict.steps) == list(found.claimed.steps) == steps("ab>c")


def test_a_step_that_rests_on_a_supplied_premise_alone_is_not_kept():
    judge = by_formulas(a=lambda p, q, r: p, b=lambda p, q, r: q, s=lambda p, q, r: q and r)
    found = reconstruct(passage("ab"), Proposals([Step(("a",), "b", "s")]), judge)
    assert not found.strict.steps


def test_the_oracle_names_the_premise_that_the_reading_supplies():
    gold = Reading(steps=[{"premises": ["a"], "supplied": "Every a is b.", "conclusion": "b"}])
    found = searched(passage("abc"), Oracle(gold.as_rules()))
    assert list(found.strict.steps) == [Step(("a",), "b", "Every a is b.")]


def test_a_conclusion_that_entails_its_premises_makes_no_circle():
    judge = by_formulas(a=lambda p, q, r: p and q, b=lambda p, q, r: p, c=lambda p, q, r: q)
    graph = searched(passage("abc"), judge).strict
    assert (list(graph.steps), graph.thesis) == (steps("bc>a"), "a")


def test_every_offered_step_is_kept_with_the_outcome_of_its_test():
    judge = by_formulas(
        a=lambda p, q, r: p and q,
        b=lambda p, q, r: p,
        c=lambda p, q, r: not p,
        d=lambda p, q, r: r,
        e=lambda p, q, r: q != r,
        f=lambda p, q, r: not q,
        g=lambda p, q, r: q or r,
        s=lambda p, q, r: not r or q != r,
        t=lambda p, q, r: not (r and p),
    )
    expected = dict(
        zip(
            [
                *steps("a>b c!b e!b af>b ad!c"),
                Step(("d",), "e", "s"),
                Step(("d",), "b", "t", "attack"),
            ],
            ["holds", "holds", "fails", "fails", "spare_premise", *["holds_with_supplied"] * 2],
            strict=True,
        )
    )

    found = reconstruct(passage("abcdefg"), Proposals(list(expected)), judge)

    assert {step: found.outcome(step) for step in found.claimed.steps} == expected
    assert list(found.strict.steps) == [Step(("a",), "b"), Step(("d",), "e", "s")]
    assert (found.claimed.thesis, found.excluded) == ("b", {"g": ("unconnected", "")})


def test_a_search_says_why_it_leaves_a_unit_out():
    judge = by_formulas(
        a=lambda p, q, r: p and q, b=lambda p, q, r: p, c=lambda p, q, r: not p, d=lambda p, q, r: r
    )
    found = reconstruct(passage("abcd"), Proposals(searched=steps("a>b c>b d>b")), judge)
    assert found.excluded == {"c": ("opposes", "b"), "d": ("unconnected", "")}


def test_an_objection_is_not_the_thesis_though_only_its_own_step_is_strict():
    offered, judge = Proposals(steps("b>a a!e cd!a")), Oracle(steps("b>a"))
    found = reconstruct(passage("abcde"), offered, judge)
    assert (found.claimed.thesis, found.strict.thesis, found.excluded) == ("e", "e", {})


@pytest.mark.parametrize("offered", ["b>c c>a a>d", "b>c", "b>a a>b", ""])
def test_a_declared_thesis_holds_whatever_the_steps_are(offered):
    found = reconstruct(passage("abcd"), Proposals(steps(offered), theses=["a"]), Oracle([]))
    assert found.claimed.thesis == "a" and "a" not in found.excluded
    assert Step(("a",), "b") not in found.claimed.steps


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
    offered = steps("a>c b>c c>e")
    found = reconstruct(passage("abcde"), Proposals(offered), Oracle(offered))

    score = agreement(found, reading("ab>c c>d"))

    assert score.overlaps["claimed_support"] == Overlap(shared=2, found=3, gold=3)
    assert score.overlaps["claimed_attacks"] == Overlap(shared=0, found=0, gold=0)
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

    sets = proposers.exhaustive(text.units(), 2)
    offered = [step._replace(kind=chance.choice(["support", "attack"])) for step in sets]
    offered = chance.sample(offered, min(len(offered), 6))
    theses = chance.sample("ab", chance.randint(0, 1))

    found = reconstruct(text, Proposals(offered, sets * blind, theses), judge)

    strict, claimed = found.strict, found.claimed
    for graph in (strict, claimed):
        edges = [edge for step in graph.steps for edge in step.edges]
        assert nx.is_directed_acyclic_graph(nx.DiGraph(edges))
    for step in strict.steps:
        assert step.conclusion not in closure(step.premises, set(strict.steps) - {step})
    for id in found.units:
        takes_part = not {id, strict.node(id)}.isdisjoint(claimed.nodes | strict.nodes)
        assert takes_part != (id in found.excluded)
    Passage.model_validate(section_record(found)).check_ids()
    method = {"proposer": "exhaustive", "judge": "dice", "reading": None, "distractors": False}
    html = argument_page(found, argument_record(found) | {"method": method, "scores": None})
    anchors = [f'id="unit-{n + 1}"' for n in range(size)]
    anchors += [f'id="step-{n + 1}"' for n in range(len(claimed.steps))]
    assert {html.count(anchor) for anchor in anchors} == {1}
