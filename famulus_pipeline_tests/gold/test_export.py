"""What ``data/benchmark.json`` shows of reviewed pairs once their sources have changed."""

import shutil

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.export import write_benchmark
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline_tests.llm.archive import write_page
from famulus_pipeline_tests.small_project import (
    PAGE,
    SENTENCES,
    SETTINGS,
    attribute,
    opened,
    rebuild_gold,
    save,
    small_project,  # noqa: F401
)


def review_first_sentence(project):
    """Correct one of its probes and reject another, and return the two."""
    content = opened(project)
    sentence = next(each for each in content["sentences"] if each["reading"] == SENTENCES[0])
    corrected, rejected = sentence["attributes"][:2]
    corrected["label"], rejected["gold_status"] = "entails|subcontrary", "rejected"
    save(project, content)
    return corrected["probe"], rejected["probe"]


def test_a_reviewed_pair_outlives_its_page_and_is_marked(project):
    corrected, _ = review_first_sentence(project)
    write_page(project.home / PAGE, SENTENCES[2::2])
    kept, sentence = attribute(rebuild_gold(project), corrected)
    assert sentence["source_changed"] and sentence["provenance"] == []
    assert sentence["attributes"] == [kept]
    assert (kept["label"], kept["kept_by_review"]) == ("entails|subcontrary", True)
    assert load_table(project, "notes", "pairs").filter(probe=corrected).height == 5

    write_page(project.home / PAGE, SENTENCES[::2])
    back, sentence = attribute(rebuild_gold(project), corrected)
    assert "source_changed" not in sentence and "kept_by_review" not in back
    assert back["label"] == "entails|subcontrary"


def test_a_reviewed_pair_outlives_its_generator_and_is_marked(project):
    corrected, _ = review_first_sentence(project)
    without_probes = SETTINGS.replace('root = "pages"', 'root = "pages"\nprobe-quota = 0')
    (project.home / "famulus.toml").write_text(without_probes)
    kept, sentence = attribute(rebuild_gold(project), corrected)
    assert kept["kept_by_review"] and sentence["provenance"]
    assert set(load_table(project, "notes", "pairs")["probe"]) == {corrected}


def test_verdicts_outlive_all_that_is_derived(project):
    _, rejected = review_first_sentence(project)
    before = rebuild_gold(project)
    shutil.rmtree(project.state)
    (project.data / "benchmark.json").unlink()
    assert rebuild_gold(project) == before
    assert attribute(before, rejected)[0]["gold_status"] == "rejected"


def test_an_edit_saved_while_the_file_is_being_rewritten_is_kept(project):
    edited = []

    class SavedMeanwhile(dict):
        def items(self):
            yield from super().items()
            edited.extend([] if edited else review_first_sentence(project))

    write_benchmark(project, SavedMeanwhile(declared_collections(project)), {})
    statuses = [attribute(opened(project), probe)[0]["gold_status"] for probe in edited]
    assert statuses == ["human", "rejected"]
