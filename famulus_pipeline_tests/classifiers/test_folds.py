import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.classifiers import folds
from famulus_pipeline_tests.made_up_pairs import denials, pairs_of

links = st.lists(st.tuples(st.integers(0, 25), st.integers(20, 60)), min_size=1, unique=True)


@given(links, st.integers(2, 6), st.integers(0, 3))
def test_each_pair_is_tested_once_and_no_text_of_its_group_trains_it(links, count, seed):
    pairs = pairs_of([(f"t{a}", f"t{b}", "entails") for a, b in links], distractors=2)
    crossed = folds.cross_folds(pairs, count, seed)
    assert len(crossed) <= count
    assert sorted(np.concatenate([fold.test for fold in crossed])) == list(range(len(pairs)))
    for fold in [*crossed, folds.hold_out(pairs, 0.7, seed)]:
        sources, training = pairs[fold.test].filter(role="positive"), pairs[fold.train]
        assert len(sources)
        assert {*sources["sentence"], *sources["probe"]}.isdisjoint(
            {*training["sentence"], *training["probe"]}
        )


def test_a_group_that_outweighs_the_rest_gets_a_fold_to_itself():
    giant = [("hub", f"spoke {number}", "entails") for number in range(300)]
    crossed = folds.cross_folds(pairs_of(giant + denials(40)), 5, seed=0)
    assert [len(fold.test) for fold in crossed] == [300, 20, 20, 20, 20]


def test_a_new_group_moves_few_others_to_another_fold():
    def fold_of(pairs):
        crossed = folds.cross_folds(pairs, 5, seed=0)
        return {group: n for n, fold in enumerate(crossed) for group in pairs[fold.test]["group"]}

    before, after = fold_of(pairs_of(denials(100))), fold_of(pairs_of(denials(101)))
    assert sum(after[group] != fold for group, fold in before.items()) <= 4


def test_the_seed_chooses_the_groups_that_are_held_out():
    pairs = pairs_of(denials(20))
    one, other = (folds.hold_out(pairs, 0.7, seed) for seed in (0, 1))
    assert len(one.test) == len(other.test) == 12
    assert set(one.test) != set(other.test)


def test_a_leak_is_counted_from_the_texts_whatever_the_groups_say():
    test = pairs_of([("a", "b", "entails")])
    training = pairs_of([("b", "a", "entails"), ("c", "a", "entails"), ("c", "d", "entails")])
    assert folds.shared_texts(training, test) == 2
    assert folds.shared_pairs(training, test) == 1
