import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.gold.checksums import seal, sealed_gold, typed_gold
from famulus_pipeline.logic.relations import LABELS, gold_of

labels = st.sets(st.sampled_from(LABELS), min_size=1).map(gold_of)
statuses = st.sampled_from(["constructed", "generated", "inconsistent_cells", "assumed", "human"])
golds, texts = st.tuples(labels, statuses), st.tuples(st.text(), st.text())


@given(golds, texts, st.integers(0, 99))
def test_a_seal_gives_back_its_gold_for_its_own_texts_only(gold, pair, revision):
    mark = seal(gold, pair, revision)
    assert sealed_gold(mark, pair) == gold
    with pytest.raises(ValueError, match="was changed"):
        sealed_gold(mark, (pair[0] + "x", pair[1]))


@given(golds, labels)
def test_another_label_is_a_persons_and_typing_the_old_gold_withdraws_it(unreviewed, label):
    typed = label.upper().replace("_", " "), unreviewed[1]
    verdict = typed_gold(typed, unreviewed, unreviewed)
    if label == unreviewed[0]:
        assert verdict is None
    else:
        assert verdict == (label, "human")
        assert typed_gold(unreviewed, verdict, unreviewed) == (unreviewed[0], "withdrawn")
