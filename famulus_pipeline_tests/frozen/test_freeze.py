import json
import re
import shutil

import pytest

from famulus_pipeline.frozen.freezing import freeze
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.frozen.archive_files import altered, listed, texts_in
from famulus_pipeline_tests.mock_llm import MockLlm, simplest
from famulus_pipeline_tests.two_collections import (
    SETTINGS,
    declare,
    edit_page,
    page,
    rebuilt,
    write_archive,
)

KEY = "sk-not-for-any-file-0123456789"
OWN = """
class Mine:
    properties = {"weights": "/Users/someone/models/tiny.bin"}
    def predict(self, questions): return ["entails"] * len(questions)
"""


def quoting(call):
    """A model that repeats the sentence in its reply."""
    reply = simplest(call.schema)
    return {key: call.user if key == "rule" else value for key, value in reply.items()}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """The archive of a reviewed project with one private collection, and that project's folder."""
    home = tmp_path_factory.mktemp("a project")
    write_archive(home)
    (home / "mine.py").write_text(OWN)
    settings = SETTINGS.replace('"lexical"', '"lexical", "llm:local", "mine:Mine"')
    settings = settings.replace('"archive"', json.dumps(str(home / "archive")))
    declare(home, settings + '[collections.kirch]\nprivate = true\nlicence = "CC0 | none"\n')
    with MockLlm(quoting) as server:
        env = server.env | {"FAMULUS_LOGIC_LLM_KEY": KEY}
        rebuilt(home, **env)
        benchmark = json.loads((home / "data/benchmark.json").read_text("utf-8"))
        for sentence in benchmark["sentences"]:
            sentence["attributes"][0]["gold_status"] = "verified"
        (home / "data/benchmark.json").write_text(json.dumps(benchmark), "utf-8")
        rebuilt(home, **env)
        return freeze(Project.open(home, env), "paper 1"), home


@pytest.mark.parametrize("options", [[], ["--json"], ["--run", "llm:local"]])
def test_another_folder_gets_the_same_tables_from_the_archive_alone(
    frozen, home, famulus, monkeypatch, options
):
    archive, project = frozen
    again = famulus("report", "--frozen", archive, *options)
    assert list(home.iterdir()) == []
    monkeypatch.chdir(project)
    assert (again.returncode, again.stdout) == (0, famulus("report", *options).stdout)
    assert "llm:local" in again.stdout


def test_it_holds_no_key_no_absolute_path_and_no_private_text(frozen):
    archive, project = frozen
    everything = "\n".join(texts_in(archive).values())
    for sentence in json.loads((project / "data/sentences.json").read_text("utf-8"))["sentences"]:
        words = sentence["reading"][4:-1]
        assert (words in everything) == (sentence["collection"] == "kepler")
    assert KEY not in everything
    assert not re.search(f"{re.escape(str(project.parent))}|/Users/", everything)


def test_it_holds_the_answers_the_verdicts_and_a_datasheet(frozen):
    files = texts_in(frozen[0])
    rows = [
        json.loads(line)
        for name in files
        if ".parquet" in name
        for line in files[name].splitlines()
    ]
    keys = {key for row in rows for key in row["answer_keys"] or []}
    assert (
        keys == {json.loads(line)["key"] for line in files["answers.jsonl"].splitlines()} != set()
    )
    assert len(files["data/reviews.jsonl"].splitlines()) == 10
    assert "| kirch (private) | 2 | de | not stated | CC0 \\| none |" in files["DATASHEET.md"]
    assert "formal relations only" in files["DATASHEET.md"]
    assert re.search(
        r"\| kepler \| construction from rules \|.*\| 10 \| [\d,]+ \| 10 \|", files["DATASHEET.md"]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files.update({"answers.jsonl": b""}), "answers.jsonl was changed"),
        (lambda files: files.pop("data/reviews.jsonl"), "reviews.jsonl is missing"),
        (lambda files: files.update({"../outside": b"x"}), "outside' was added"),
        (lambda files: listed(files, "../outside", b"x"), "of their list is bad"),
    ],
)
def test_an_altered_archive_is_refused_and_writes_nothing_outside(
    frozen, home, famulus, monkeypatch, change, message
):
    monkeypatch.setattr("tempfile.tempdir", str(home))
    call = famulus("report", "--frozen", altered(frozen[0], home / "bad.zip", change))
    assert (call.returncode, call.stdout) == (1, "")
    assert "checksum fails" in call.stderr
    assert message in call.stderr
    assert [path.name for path in home.iterdir()] == ["bad.zip"]


def test_figures_that_the_predictions_do_not_give_are_found_out(frozen, home, famulus):
    def flatter(files):
        leaderboard = json.loads(files["runs/leaderboard.json"])
        leaderboard["boards"][0]["rankings"][0]["rows"][0]["metrics"]["macro_f1"] = 0.999
        listed(files, "runs/leaderboard.json", json.dumps(leaderboard).encode())

    call = famulus("report", "--frozen", altered(frozen[0], home / "bad.zip", flatter))
    assert call.returncode == 1
    assert "differ" in call.stderr
    assert "0.999 [" not in call.stdout


def test_a_cut_file_is_no_archive(frozen, home, famulus):
    (home / "cut.zip").write_bytes(frozen[0].read_bytes()[:5000])
    call = famulus("report", "--frozen", "cut.zip")
    assert (call.returncode, "no whole archive" in call.stderr) == (2, True)


def test_neither_an_old_archive_nor_an_old_result_is_frozen_over(frozen, home, famulus):
    shutil.copytree(frozen[1], home, dirs_exist_ok=True)
    assert "never replaced" in famulus("freeze", "paper 1").stderr
    assert famulus("freeze", "../up").returncode == 2
    edit_page(page(home))
    assert famulus("harvest", "--root", "archive").returncode == 0
    assert "refresh` first" in famulus("freeze", "paper 2").stderr
    assert [path.name for path in (home / "frozen").iterdir()] == ["paper 1.zip"]
