from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import find_collections, list_documents
from famulus_pipeline.gold.rules.generate import rule_probes
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline.project.specs import Collection

ROOT = EXAMPLES / "archive"


def test_every_file_says_that_a_model_wrote_it():
    files = list(ROOT.rglob("*.xml"))
    assert files
    assert all("written by a language model" in file.read_text("utf-8") for file in files)


def test_both_collections_give_every_relation_in_german_and_latin(make_project):
    assert find_collections(ROOT) == ["naturalien", "sternwarte"]
    for name in find_collections(ROOT):
        found = harvest(
            make_project(), name, Collection(root=str(ROOT)), list_documents(ROOT, name)
        )
        probes = rule_probes(found.sample, 0).join(
            found.sample, left_on="sentence_id", right_on="id"
        )
        assert found.problems == []
        assert probes["sentence_id"].n_unique() >= 40
        for language in ("de", "la"):
            assert set(probes.filter(language=language)["label"]) == set(LABELS)
