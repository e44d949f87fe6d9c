import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.gold.benchmark import assemble
from famulus_pipeline.gold.distractors import draw_lists
from famulus_pipeline.project.settings import Task
from famulus_pipeline.project.tables import PROBES, conform


def sentences_of(documents):
    rows = [
        {"id": f"s{n}", "text": f"Satz {n} gilt.", "document": document}
        for n, document in enumerate(documents)
    ]
    return pl.DataFrame(rows).with_columns(
        reading="text", language=pl.lit("de"), collection=pl.lit("c")
    )


def probes_of(*rows):
    usual = {"label": "entails", "gold_status": "constructed", "generator": "rules", "uses": []}
    return conform(pl.DataFrame([usual | row for row in rows], infer_schema_length=None), PROBES)


def probe_each(sentences):
    return probes_of(
        *({"probe_id": f"p{i}", "sentence_id": i, "probe": f"Probe {i}!"} for i in sentences["id"])
    )


def pairs_of(sentences, probes=None, **task):
    probes = probe_each(sentences) if probes is None else probes
    return assemble("c", sentences, probes, sentences, Task(**task), {}).pairs


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=12), st.integers(0, 9))
def test_a_list_is_its_source_among_as_many_distractors_as_there_are(documents, seed):
    pairs = pairs_of(sentences_of(documents), seed=seed)
    for rows in pairs.partition_by("probe_id"):
        (source,) = rows.filter(role="positive").to_dicts()
        own = documents.count(source["document"])
        assert rows["position"].to_list() == list(range(len(rows)))
        assert rows["sentence_id"].is_unique().all()
        same = rows.filter(gold_status="assumed:same_doc", document=source["document"])
        assert len(same) == min(2, own - 1)
        assert len(rows.filter(gold_status="assumed")) == min(2, len(documents) - own)
        assert set(rows.filter(role="distractor")["gold"]) <= {"independent"}


def test_the_source_stands_at_every_position_about_as_often():
    sources = pairs_of(sentences_of("ab" * 250)).filter(role="positive")
    counts = sources["position"].value_counts()["count"]
    assert len(counts) == 5
    assert counts.min() > 70


def test_a_new_sentence_leaves_nearly_all_lists_as_they_were():
    before, after = (pairs_of(sentences_of(("ab" * 251)[:size])) for size in (500, 501))
    assert 5 <= len(after.join(before, on=["probe_id", "sentence_id"], how="anti")) < 25


def test_a_sentence_inside_a_probe_is_not_its_distractor_but_shares_its_group():
    sentences = sentences_of("aaabb")
    probes = probes_of(
        {"probe_id": "named", "sentence_id": "s0", "probe": "Beides.", "uses": ["s1"]},
        {"probe_id": "quoted", "sentence_id": "s2", "probe": "Es stimmt, dass satz 3 gilt."},
    )
    pairs = pairs_of(sentences, probes)
    assert set(pairs.filter(probe_id="named")["sentence_id"]) == {"s0", "s2", "s3", "s4"}
    assert set(pairs.filter(probe_id="quoted")["sentence_id"]) == {"s0", "s1", "s2", "s4"}
    groups = dict(pairs.select("sentence_id", "sentence_group").iter_rows())
    assert groups["s0"] == groups["s1"] != groups["s2"]


def test_one_probe_for_two_sentences_makes_neither_the_others_distractor():
    probes = probes_of(*({"probe_id": i, "sentence_id": i, "probe": "Eins."} for i in ("s0", "s1")))
    pairs = pairs_of(sentences_of("aaa"), probes)
    assert set(pairs.filter(role="distractor")["sentence_id"]) == {"s2"}
    assert pairs["group"].n_unique() == 1


def test_kinds_of_gold_get_boards_of_their_own_and_inconsistent_probes_none():
    written = {"sentence_id": "s0", "generator": "a-model", "gold_status": "generated"}
    probes = probes_of(
        {"probe_id": "rule", "sentence_id": "s0", "probe": "A."},
        {**written, "probe_id": "model", "probe": "B.", "near_miss": "role_swap"},
        {**written, "probe_id": "unsure", "probe": "C.", "gold_status": "inconsistent_cells"},
    )
    sources = pairs_of(sentences_of("ab"), probes).filter(sentence_id="s0")
    assert sources.select("probe_id", "board", "role").rows() == [
        ("rule", "constructed", "positive"),
        ("model", "generated", "near_miss"),
    ]


def test_distractors_are_in_the_language_of_their_sentence():
    sentences = sentences_of("aaaaaabbbbbbc").with_columns(
        language=pl.Series(["de", "la"] * 6 + ["fr"])
    )
    lists = pairs_of(sentences).group_by("probe_id").agg(pl.col("language").unique(), pl.len())
    assert sorted(lists.drop("probe_id").rows()) == (
        [(["de"], 5)] * 6 + [(["fr"], 1)] + [(["la"], 5)] * 6
    )


def test_what_may_be_true_by_meaning_alone_is_no_distractor():
    readings = [
        "Der Komet stand tief.",
        "Der Himmel war klar.",
        "Einen Stern mit eigenem Licht nennt man Fixstern.",
        "3 mal 4 macht 12.",
        "Die Winkel eines Dreyecks sind zwei rechten gleich.",
        "Der Mond ist entweder bewohnt oder nicht.",
    ]
    sentences = sentences_of("aaabbb").with_columns(reading=pl.Series(readings))
    assert set(pairs_of(sentences).filter(role="distractor")["sentence"]) == set(readings[:2])


def test_reviewed_distractors_change_no_list_and_stay_when_the_pool_grows():
    few, many = sentences_of("ab" * 10), sentences_of("ab" * 100)
    sources = probe_each(few).join(few, left_on="sentence_id", right_on="id")
    before = draw_lists(sources, few, Task())
    sample = pairs_of(few).filter(role="distractor").sample(30, seed=0)
    reviewed = sample.select("sentence", "probe").rows()
    assert draw_lists(sources, few, Task(), reviewed).equals(before)
    after = draw_lists(sources, many, Task(), reviewed)
    assert len(after) == len(before)
    assert len(sample.join(after, on=["probe_id", "sentence_id"])) == 30
