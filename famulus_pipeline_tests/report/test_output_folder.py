"""What becomes of the user's own files, and of text that turns private, among the outputs."""

import json
import re
import zipfile
from pathlib import Path

import polars as pl
import pytest

from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.leaderboard import (
    build_leaderboard,
    read_leaderboard,
    write_leaderboard,
)
from famulus_pipeline.report.output_folder import docs_folder, exports_folder
from famulus_pipeline.report.privacy import withdraw_text
from famulus_pipeline_tests.made_up_runs import answered, store_run
from famulus_pipeline_tests.report.report_files import PAIRS, exported, text
from famulus_pipeline_tests.two_collections import SETTINGS, declare, write_archive

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1.zip"


@pytest.fixture
def built(home, famulus):
    write_archive(home)
    declare(home)
    assert famulus("refresh").returncode == 0
    return home


def own_files(home, *names):
    for name in names:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("mine")
    return [home / name for name in names]


def passed_on(home):
    files = [home / "runs/report.html", *home.glob("runs/exports/*/*"), *home.glob("docs/tables/*")]
    return "\n".join(text(path) for path in files if path.exists())


def test_a_rebuild_deletes_and_overwrites_nothing_of_the_users(built, famulus):
    board = built / "runs/exports/constructed"
    mine = own_files(
        built,
        "runs/exports/constructed/my-matrix.csv",
        "runs/exports/paper/figure.svg",
        "runs/exports/constructed/lexical-matrix.tex",
        "docs/tables/famulus-figure-mine.svg",
    )
    own_files(built, "runs/exports/constructed/ranking.tex", "docs/tables/famulus-results.md")
    declare(built, SETTINGS.replace("lexical", "probe-only"))
    assert famulus("refresh").returncode == 0
    assert [path.name for path in board.glob("lexical-*")] == ["lexical-matrix.tex"]
    declare(built)
    assert famulus("refresh").returncode == 0
    aside = [board / "ranking.edited.tex", built / "docs/tables/famulus-results.edited.md"]
    mine[2] = board / "lexical-matrix.edited.tex"
    assert {text(path) for path in mine + aside} == {"mine"}
    assert "lexical" in text(board / "ranking.tex")
    assert not list(board.glob("probe-only-*"))


def test_a_collection_that_turns_private_leaves_every_report(built, famulus):
    sentences = json.loads(text(built / "data/sentences.json"))["sentences"]
    secret = [of["reading"] for of in sentences if of["collection"] == "kirch"]
    assert secret[0] in passed_on(built)
    assert famulus("freeze", "public").returncode == 0
    frozen = (built / "frozen/public.zip").read_bytes()
    declare(built, SETTINGS + "[collections.kirch]\nprivate = true\n")
    # No page can be read, so nothing but the reports can be rebuilt.
    (built / "archive").rename(built / "unplugged")
    call = famulus("refresh")
    assert not any(sentence in passed_on(built) for sentence in secret)
    assert "frozen/public.zip was frozen while kirch was public" in " ".join(call.stderr.split())
    assert (built / "frozen/public.zip").read_bytes() == frozen


def test_withdrawing_needs_no_run_and_keeps_the_leaderboard_and_the_users_files(project, report):
    secret = dict.fromkeys(["sentence", "rule"], pl.lit("Geheimnis"))
    record = store_run(project.runs, "fast", answered(PAIRS, 0.5).with_columns(**secret))
    leaderboard = write_leaderboard(project.runs, build_leaderboard(project.runs, [record], {}))
    database = write_database(project.runs, read_leaderboard(project.runs))
    edited = exported(report(record), "ranking.csv")
    edited.write_text("mine")
    (project.runs / record.predictions).unlink()
    (warning,) = withdraw_text(project, ["kepler"])
    assert "ranking.csv" in warning
    assert passed_on(project.home) == "mine" and not database.exists()
    assert "Geheimnis" not in text(leaderboard) and "fast" in text(leaderboard)


def test_in_the_folders_of_release_0_1_0_our_files_are_told_from_the_users(home):
    project = Project.open(home, {})
    with (
        zipfile.ZipFile(FORMAT_1) as stored,
        zipfile.ZipFile(stored.open("frozen/paper.zip")) as old,
    ):
        page = text(Path(old.extract("runs/report.html", home)))
    files = json.loads(page.partition('id="data">')[2].partition("</script>")[0])["files"]
    files["generated/ranking.svg"] = re.search("<svg.*?</svg>", page)[0]
    for name, content in files.items():
        own_files(home, f"runs/exports/{name}")[0].write_bytes(content.encode())
    own_files(home, "docs/tables/famulus-figure-old.svg", "docs/tables/famulus-examples.md")
    (home / "docs/tables/famulus-results.md").write_text("![](tables/famulus-figure-old.svg)")
    mine = own_files(
        home,
        "runs/exports/generated/my-mistakes.csv",
        "runs/exports/generated/scores.tex",
        "docs/tables/famulus-figure-old-copy.svg",
    )
    for folder in (exports_folder(project), docs_folder(project)):
        folder.replace({})
    assert {*home.glob("runs/exports/*/*"), *home.glob("docs/tables/[!.]*")} == set(mine)
