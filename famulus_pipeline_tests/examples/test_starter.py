from collections import Counter

import polars as pl
import pytest

from famulus_pipeline.gold.imported import load_imported
from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.folder import EXAMPLES


@pytest.fixture(scope="module")
def starter():
    return load_imported(EXAMPLES / "starter.jsonl", "starter")


def test_the_starter_is_marked_model_labelled(starter):
    assert starter.labelled_by == "model"
    assert set(starter.probes["gold_status"]) == {"generated"}


def test_the_starter_covers_labels_rules_near_misses_and_languages(starter):
    probes = starter.probes
    assert probes.height >= 420
    assert starter.classes == list(LABELS)
    assert min(Counter(probes["label"])[label] for label in LABELS) >= 50
    assert min(Counter(probes["near_miss"])[kind] for kind in NEAR_MISSES) >= 5
    rules = {"logic", "conceptual", "synonymy", "hyponymy", "converse", "calendar", "geography"}
    assert rules <= set(probes["rule"])
    spoken = Counter(starter.sentences["language"])
    assert spoken.keys() == {"de", "la", "fr", "en"}
    assert spoken["de"] > spoken.total() / 2


def test_no_text_occurs_twice_so_each_pair_is_a_group(starter):
    texts = {*starter.sentences["reading"], *starter.probes["probe"]}
    assert len(texts) == 2 * starter.probes.height


@pytest.mark.parametrize(
    "cue", [r"nicht|kein\w*|non|pas|not|no", "oder|vel|ou|or", "mindestens|höchstens|moins|least"]
)
def test_no_surface_cue_in_the_probe_points_to_one_label(starter, cue):
    marked = starter.probes.filter(pl.col("probe").str.contains(rf"(?i)\b({cue})\b"))
    labels = Counter(marked["label"])
    assert labels.keys() == set(LABELS)
    assert max(labels.values()) < 0.3 * marked.height
