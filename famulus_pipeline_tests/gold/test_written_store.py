import shutil
import subprocess
from pathlib import Path

import pytest

from famulus_pipeline.gold.written_store import (
    Probe,
    ProbedSentence,
    Store,
    drop_probes,
    load_stores,
    place_probes,
    rename_probes,
    save_store,
    store_files,
)
from famulus_pipeline_tests.gold.mock_writer import writer
from famulus_pipeline_tests.mock_llm import MockLlm


def store(model, *probes):
    probes = [Probe(probe=text, label="entails", rule="logic") for text in probes]
    entry = ProbedSentence(sentence="Geheim.", prompts=["v"], probes=probes)
    return Store(generator=model, sentences={"s": entry})


def texts(project, name):
    stores = load_stores(project, name)
    return sorted(probe.probe for each in stores for probe in each.sentences["s"].probes)


def folders(project, name):
    return {str(path.parent.relative_to(project.data)) for path in store_files(project, name)}


@pytest.fixture
def project(make_project):
    project = make_project()
    save_store(project, "sky", store("one", "a", "b"), private=False)
    save_store(project, "sky", store("two", "c"), private=False)
    return project


def test_files_follow_privacy_and_names_however_often_they_are_moved(project):
    for _ in range(2):
        place_probes(project, "sky", private=True)
        rename_probes(project, "sky", "heaven")
    assert (folders(project, "sky"), texts(project, "heaven")) == (set(), ["a", "b", "c"])
    assert folders(project, "heaven") == {"private/probes/heaven"}
    place_probes(project, "heaven", private=False)
    assert folders(project, "heaven") == {"probes/heaven"}


def test_a_move_that_is_stopped_halfway_loses_nothing(project, monkeypatch):
    def replace_once(path, target, replace=Path.replace):
        if "two" in path.name:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", replace_once)
        place_probes(project, "sky", private=True)
    assert texts(project, "sky") == ["a", "b", "c"]
    place_probes(project, "sky", private=True)
    assert (folders(project, "sky"), len(texts(project, "sky"))) == ({"private/probes/sky"}, 3)


def test_a_file_that_is_in_both_places_is_read_and_moved_as_one(project, tmp_path):
    shutil.copytree(project.data / "probes", tmp_path / "committed")
    save_store(project, "sky", store("one", "b", "d"), private=True)
    shutil.copytree(tmp_path / "committed", project.data / "probes", dirs_exist_ok=True)
    assert texts(project, "sky") == ["a", "b", "c", "d"]
    place_probes(project, "sky", private=True)
    assert (len(store_files(project, "sky")), drop_probes(project, "sky", "one")) == (2, 3)


def test_git_takes_no_probe_and_no_import_of_a_private_collection(famulus, home, monkeypatch):
    document = home.parent / "archive/letters/first"
    document.mkdir(parents=True)
    (document / "page_001.xml").write_text(
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>Der Hofastronom hat das Zinnober '
        "in dem Keller der Sternwarte versteckt.</p></body></text></TEI>"
    )
    (home / "famulus.toml").write_text('[collections.letters]\nroot = "../archive"\nprivate = true')
    (home / ".gitignore").write_text(".famulus/\nruns/\ndata/*.json\n")
    table = home.parent / "pairs.csv"
    table.write_text("Das Zinnober ist rot.,Das Zinnober ist farbig.,entails\n")
    with MockLlm(writer) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        assert famulus("probe", "--model", "scribe").returncode == 0
    assert famulus("import", table, "--collection", "mine").returncode == 0
    assert famulus("import", table, "--collection", "mine", "--private").returncode == 0
    assert famulus("import", table, "--collection", "mine").returncode == 0

    subprocess.run("git init -q && git add -A", shell=True, check=True)
    found = subprocess.run(["git", "grep", "-l", "Zinnober"], capture_output=True, check=False)
    assert found.stdout == b""
    kept = [path.parent.name for path in (home / "data/private").rglob("*.json*")]
    assert {"imported", "letters"} <= set(kept)
