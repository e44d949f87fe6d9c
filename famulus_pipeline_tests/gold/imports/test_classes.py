from hypothesis import given, settings
from hypothesis import strategies as st

from famulus_pipeline.gold.imports.classes import classes_of
from famulus_pipeline.gold.imports.pair import CONTRADICTION, ENTAILMENT, NEUTRAL
from famulus_pipeline.logic.relations import LABELS, gold_of

SINGLE = [frozenset([label]) for label in LABELS]
THREE_WAY = [ENTAILMENT, NEUTRAL, CONTRADICTION]


def test_a_few_vague_pairs_do_not_blur_precise_gold():
    assert classes_of(SINGLE * 20 + THREE_WAY) == list(LABELS)


def test_a_few_precise_pairs_do_not_push_vague_gold_out_of_its_classes():
    assert classes_of(THREE_WAY * 20 + SINGLE) == [gold_of(labels) for labels in THREE_WAY]


def test_labels_that_the_gold_lacks_are_not_counted_with_those_it_has():
    assert classes_of(SINGLE[:2]) == list(LABELS)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 6), min_size=7, max_size=7), st.integers(1, 50))
def test_gold_that_is_a_division_gets_that_division(parts, weight):
    division = list(
        {frozenset(x for x, p in zip(LABELS, parts, strict=True) if p == part) for part in parts}
    )
    heaviest = min(division, key=gold_of)
    assert set(classes_of(division + [heaviest] * weight)) == set(map(gold_of, division))
