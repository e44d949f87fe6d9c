from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.gold.imports.merging import merge, swap_half
from famulus_pipeline.gold.imports.pair import CONTRADICTION, ENTAILMENT, NEUTRAL, Pair
from famulus_pipeline.logic.relations import LABELS, converse

JUDGEMENTS = st.lists(
    st.builds(
        Pair,
        st.just(1),
        st.sampled_from("ABC"),
        st.sampled_from("ABC"),
        st.frozensets(st.sampled_from(LABELS), min_size=1),
        language=st.just(""),
    ),
    max_size=8,
)


def three_way(label):
    return next(word for word in (ENTAILMENT, NEUTRAL, CONTRADICTION) if label in word)


@given(st.sampled_from(LABELS))
def test_two_true_three_way_labels_keep_the_true_relation_and_guess_nothing(label):
    both = [Pair(1, "S", "P", three_way(label)), Pair(2, "P", "S", three_way(converse(label)))]
    [pair] = merge(both).pairs
    alike = [{"contradictory", "contrary"}, {"subcontrary", "independent"}, {label}]
    assert pair.labels == next(labels for labels in alike if label in labels)


def test_directions_that_disagree_are_one_pair_in_conflict():
    [pair] = merge([Pair(1, "S", "P", CONTRADICTION), Pair(2, "P", "S", ENTAILMENT)]).pairs
    assert pair.conflict
    assert pair.labels == {"contradictory", "contrary", "equivalent", "entailed_by"}


def test_directions_with_one_label_each_both_stay_and_are_not_swapped():
    pair = Pair(1, "S", "P", frozenset(["entails"]))
    both = [pair, pair.swapped()]
    assert merge(both).pairs == swap_half(both, 0) == both


@given(JUDGEMENTS)
def test_every_judgement_is_accounted_for_and_merging_again_changes_nothing(judgements):
    merged = merge(judgements)
    assert len(merged.pairs) + merged.repeats + merged.both_ways == len(judgements)
    assert merge(merged.pairs).pairs == merged.pairs


def test_half_the_pairs_are_swapped_by_seed_whatever_their_order():
    entails = frozenset(["entails"])
    pairs = [
        Pair(n, f"S{n}", f"P{n}", entails, near_miss="converse_direction", mimics="entailed_by")
        for n in range(40)
    ]
    swapped = swap_half(pairs, 1)
    turned = [pair for pair in swapped if pair.sentence.startswith("P")]
    assert len(turned) == 20
    assert {(*pair.labels, pair.mimics) for pair in turned} == {("entailed_by", "entails")}
    assert swap_half(pairs[::-1], 1) == swapped[::-1]
    assert swap_half(pairs, 2) != swapped
