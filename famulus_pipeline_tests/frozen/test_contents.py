"""What a frozen result holds beside the runs, and archives of an earlier release."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline_tests.frozen.archive_files import altered, listed, texts_in
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, write_archive


@pytest.fixture
def call(home, famulus, monkeypatch):
    """Commands that must succeed, in a project of two collections with a model at hand."""

    def succeed(*words):
        done = famulus(*words)
        assert done.returncode == 0, done.stderr
        return done

    write_archive(home)
    declare(home)
    with MockLlm() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield succeed


def test_it_holds_the_exports_and_what_argue_and_triad_found_but_no_private_text(home, call):
    triads = json.loads((EXAMPLES / "triads.json").read_text("utf-8"))
    secret = [triad | {"a": f"Geheimnis {n}."} for n, triad in enumerate(triads["triads"])]
    private = triads | {"triads": secret, "private": True, "note": "Geheimnis"}
    (home / "secret.json").write_text(json.dumps(private))
    call("refresh")
    for items in (EXAMPLES / "triads.json", "secret.json"):
        call("triad", "--judge", "llm:local", "--items", items)
    for name in ("kepler", "kirch"):
        call("argue", "--collection", name, "--document", "briefe", "--judge", "llm:local")
    declare(home, SETTINGS + "[collections.kirch]\nprivate = true\n")
    call("refresh")
    (home / "runs/exports/constructed/mine.csv").write_text("Geheimnis")
    call("freeze", "paper")

    files = texts_in(home / "frozen/paper.zip")
    ranking = "runs/exports/constructed/ranking.csv"
    assert files[ranking] == (home / ranking).read_bytes().decode()
    (argument,) = [json.loads(files[name]) for name in files if name.endswith("argument.json")]
    assert argument["collection"] == "kepler"
    assert any(name.endswith("argument.html") for name in files)
    everything = "\n".join(files.values())
    assert triads["triads"][0]["a"] in everything
    assert "Geheimnis" not in everything
    for sentence in json.loads((home / "data/sentences.json").read_text("utf-8"))["sentences"]:
        assert (sentence["reading"] in everything) == (sentence["collection"] == "kepler")
    again = call("report", "--frozen", "frozen/paper.zip").stdout
    for shown in (again, files["runs/report.html"], files["DATASHEET.md"]):
        assert f"The {len(secret)} triads of secret.json" in shown


def test_the_datasheet_counts_the_sentences_of_the_board_not_of_the_harvest(home, call):
    declare(home, SETTINGS + "[collections.kepler]\nprobe-quota = 3\n")
    call("refresh")
    call("freeze", "paper")
    files = texts_in(home / "frozen/paper.zip")
    sentences = json.loads(files["data/benchmark.json"])["sentences"]
    assert sum(of["collection"] == "kepler" and bool(of["attributes"]) for of in sentences) == 3
    assert "| kepler | construction from rules | 3 |" in files["DATASHEET.md"]


def test_corrected_scores_lead_in_it_and_come_out_again(home, call):
    call("refresh")
    call("audit", "--sample", "40")
    audit = home / "runs/audit.jsonl"
    audit.write_text(
        audit.read_text("utf-8").replace('"verdict": ""', '"verdict": "independent"'), "utf-8"
    )
    call("audit", "--apply")
    call("refresh")
    call("freeze", "paper")
    assert (
        "| rank | classifier | corrected macro F1 |"
        in texts_in(home / "frozen/paper.zip")["DATASHEET.md"]
    )
    assert call("report", "--frozen", "frozen/paper.zip").stdout == call("report").stdout


@pytest.fixture
def of_0_1_0(home):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "format-1.zip") as stored:
        return Path(shutil.move(stored.extract("frozen/paper.zip", home), home))


def test_an_archive_of_0_1_0_verifies_and_shows_the_intervals_that_were_cited(of_0_1_0, famulus):
    call = famulus("report", "--frozen", of_0_1_0, "--json")
    assert call.returncode == 0
    assert json.loads(call.stdout) == json.loads(texts_in(of_0_1_0)["runs/leaderboard.json"])


@pytest.mark.parametrize("part", ["rankings", "entries"])
def test_a_wrong_score_in_an_archive_of_0_1_0_is_still_found_out(of_0_1_0, home, famulus, part):
    def flatter(files):
        leaderboard = json.loads(files["runs/leaderboard.json"])
        first = leaderboard["boards"][0][part][0]
        first.get("rows", [first])[0]["metrics"]["macro_f1"] = 0.999
        listed(files, "runs/leaderboard.json", json.dumps(leaderboard).encode())

    call = famulus("report", "--frozen", altered(of_0_1_0, home / "bad.zip", flatter))
    assert (call.returncode, "differ" in call.stderr) == (1, True)
