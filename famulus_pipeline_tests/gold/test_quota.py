from collections import Counter

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.gold.quota import spread, within_quota

SIZES = st.dictionaries(st.sampled_from("abcde"), st.integers(0, 12))


def sentences_in(sizes):
    rows = [(f"{document}{n}", document) for document, size in sizes.items() for n in range(size)]
    return pl.DataFrame(rows, schema={"id": pl.String, "document": pl.String}, orient="row")


def assert_even(shares, sizes, limit):
    assert sum(shares.values()) == min(limit, sum(sizes.values()))
    for name, size in sizes.items():
        assert shares[name] == size or max(shares.values(), default=0) - 1 <= shares[name] < size


def test_what_a_small_collection_cannot_take_goes_to_the_others():
    assert spread(11, {"c": 9, "a": 2, "b": 10**9}) == {"a": 2, "b": 5, "c": 4}


@given(SIZES, st.integers(0, 70))
def test_a_limit_is_spread_evenly_and_a_higher_one_takes_from_no_collection(sizes, limit):
    quotas, higher = spread(limit, sizes), spread(limit + 1, sizes)
    assert_even(quotas, sizes, limit)
    assert all(higher[name] >= quotas[name] for name in sizes)


@given(SIZES, st.integers(0, 70), st.integers(0, 3))
def test_a_quota_is_even_over_documents_and_a_higher_one_only_adds(sizes, quota, seed):
    sentences = sentences_in(sizes)
    chosen = within_quota(sentences, quota, seed)
    assert_even(Counter(chosen["document"]), sizes, quota)
    assert set(chosen["id"]) <= set(within_quota(sentences, quota + 1, seed)["id"])


def test_the_choice_depends_on_the_seed_and_not_on_the_order_of_rows():
    sentences = sentences_in({"a": 40, "b": 40})
    chosen = within_quota(sentences, 10, 0)
    assert chosen.equals(within_quota(sentences.reverse(), 10, 0).reverse())
    assert not chosen.equals(within_quota(sentences, 10, 1))


def test_without_a_quota_every_sentence_is_chosen():
    assert within_quota(sentences_in({"a": 3}), None, 0).height == 3
