"""A person's work through the command line: it is not lost, and private text stays out of git."""

import csv
import json
import shutil
import subprocess

import pytest

from famulus_pipeline.gold.verdicts import (
    blind_verdicts,
    current_notes,
    current_verdicts,
    read_verdicts,
    reviews_file,
)
from famulus_pipeline.project.folder import Project
from famulus_pipeline.review.audit_file import audit_file
from famulus_pipeline_tests.small_project import (
    SENTENCES,
    SETTINGS,
    attribute,
    audit_rows,
    opened,
    write_lines,
)

PRIVATE = SETTINGS.replace('"pages"', '"pages"\nprivate = true')


@pytest.fixture
def rows(project, famulus):
    assert famulus("audit").returncode == 0
    return audit_rows(project)


@pytest.fixture
def git(project):
    def run(*words):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run(["git", *settings, *words], capture_output=True, text=True)

    if not shutil.which("git"):
        pytest.skip("needs git")
    (project.home / ".gitignore").write_text("/*\n!/data\n/data/*.json\n")
    run("init", "--initial-branch=main")
    return run


def write_table(path, rows, **headings):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        names = list(dict.fromkeys(name for row in rows for name in row))
        csv.writer(file, delimiter=";").writerow(headings.get(name, name) for name in names)
        csv.DictWriter(file, names, delimiter=";").writerows(rows)


def apply(famulus, project, rows, *options):
    write_lines(audit_file(project), rows)
    done = famulus("audit", "--apply", *options)
    assert done.returncode == 0, done.stderr
    return done


def staged_sentences(git):
    git("add", "-A")
    staged = git("grep", "--cached", "-h", "").stdout
    assert "merge=union" in staged
    return [text for text in SENTENCES if text[1:-1] in staged]


@pytest.mark.parametrize("private", ["before", "after"])
def test_git_add_takes_no_verdict_on_a_private_collection(project, famulus, rows, git, private):
    settings = project.home / "famulus.toml"
    settings.write_text(PRIVATE if private == "before" else SETTINGS)
    apply(famulus, project, [row | {"verdict": "ok"} for row in rows])
    given = read_verdicts(project)
    if private == "after":
        assert staged_sentences(git)
        settings.write_text(PRIVATE)
        assert famulus("audit").returncode == 0
    assert not staged_sentences(git)
    assert read_verdicts(project) == given and {v.collection for v in given} == {"notes", "own"}


@pytest.mark.parametrize("heading", ["verdict", "verdict (A)", "My verdicts"])
def test_verdicts_saved_as_a_table_beside_the_file_are_taken_in(project, famulus, rows, heading):
    rows[1]["verdict"] = "reject"
    write_table(project.runs / "audit.csv", rows, verdict=heading)
    assert "1 rejected" in famulus("audit", "--apply").stderr
    assert [(each.probe, each.reviewer) for each in read_verdicts(project)] == [
        (rows[1]["probe"], None)
    ]


def test_a_file_that_gives_no_verdict_is_told_why(project, famulus, rows):
    copy = project.runs / "audit-ben.csv"
    write_table(copy, [rows[0] | {"verdict": "ok"}])
    said = famulus("audit", "--apply").stderr
    assert f"none of its {len(rows)} lines has one" in said and f"Not read: {copy}" in said
    assert "add --apply" in famulus("audit", copy).stderr
    assert "1 verified" in famulus("audit", "--apply", copy, "--reviewer", "Ben").stderr
    assert "its 1 were taken in before" in famulus("audit", "--apply", copy).stderr
    assert [each.reviewer for each in read_verdicts(project)] == ["Ben"]


@pytest.mark.parametrize("command", [["audit"], ["audit", "--sample", 3]])
@pytest.mark.parametrize(
    ("heading", "cause"), [("verdict (A)", "not applied yet: 1"), ("Urteil", "under 'urteil'")]
)
def test_work_that_was_not_applied_is_not_overwritten(
    project, famulus, rows, command, heading, cause
):
    write_table(audit_file(project), [rows[0] | {"verdict": "ok"}, rows[1]], verdict=heading)
    typed = audit_file(project).read_bytes()
    done = famulus(*command)
    assert done.returncode == 2 and cause in done.stderr
    assert audit_file(project).read_bytes() == typed


def test_a_note_without_a_verdict_is_kept_and_changes_no_verdict(project, famulus, rows):
    rows[0]["note"], rows[1]["verdict"] = "ask the editor", "reject"
    assert "Notes without a verdict taken in: 1" in apply(famulus, project, rows).stderr
    rows[1]["note"] = "garbled"
    assert "Verdicts taken in" not in apply(famulus, project, rows).stderr
    audit_file(project).unlink()
    famulus("audit")
    assert audit_rows(project)[0]["note"] == "ask the editor"
    verdicts = read_verdicts(project)
    assert [each.gold_status for each in current_verdicts(verdicts).values()] == ["rejected"]
    assert sorted(current_notes(verdicts).values()) == ["ask the editor", "garbled"]


def test_after_a_merge_the_later_verdict_holds_and_the_disagreement_is_queued(
    project, famulus, rows, git
):
    def commit(row, word):
        apply(famulus, project, [row | {"verdict": word}])
        git("add", "-A")
        assert git("commit", "-m", word).returncode == 0

    commit(rows[1], "ok")
    git("switch", "-c", "colleague")
    commit(rows[0], "ok")
    git("switch", "main")
    commit(rows[0], "reject")
    assert git("merge", "colleague").returncode == 0
    assert '"verified"' in reviews_file(project).read_text().splitlines()[-1]

    assert "reviewers disagree: 1" in famulus("audit").stderr
    first = audit_rows(project)[0]
    assert first["reviewers"] == f"unnamed: {rows[0]['gold']}; unnamed: rejected"
    holding = current_verdicts(read_verdicts(project))
    assert holding[first["sentence"], first["probe"]].gold_status == "rejected"
    assert "disagree" not in apply(famulus, project, [first | {"verdict": "ok"}]).stderr


def test_conflict_markers_are_named(project, famulus, rows):
    apply(famulus, project, [rows[0] | {"verdict": "ok"}])
    line = reviews_file(project).read_text()
    reviews_file(project).write_text(f"<<<<<<< HEAD\n{line}=======\n{line}>>>>>>> colleague\n")
    done = famulus("audit")
    assert done.returncode == 2 and "line 1: a git merge has left conflict markers" in done.stderr


def test_a_sample_file_hides_the_gold_and_a_changed_verdict_is_not_blind(project, famulus):
    assert "4 of imported:own, 4 of constructed" in famulus("audit", "--sample", 4).stdout
    rows = audit_rows(project)
    assert not {"gold", "gold_status", "role", "rule", "answers", "predicted"} & set().union(*rows)
    assert len({row["seal"].split("-")[0] for row in rows}) == 8
    write_lines(audit_file(project), [rows[0] | {"verdict": "ok"}])
    assert "the gold is hidden" in famulus("audit", "--apply").stderr

    apply(famulus, project, [row | {"verdict": "independent"} for row in rows])
    apply(famulus, project, [rows[0] | {"verdict": "reject"}])
    verdicts = read_verdicts(project)
    assert [each.blind for each in verdicts] == [True] * 8 + [False]
    assert [each.board for each in verdicts[:8]] == [row["board"] for row in rows]
    assert {each.label for each in blind_verdicts(verdicts).values()} == {"independent"}
    famulus("audit", "--sample", 5)
    assert [row["judged_before"] for row in audit_rows(project)] == ([True] * 4 + [False]) * 2


@pytest.mark.parametrize("form", ["a file each", "a column each"])
def test_two_reviewers_get_their_agreement(project, famulus, form):
    famulus("audit", "--sample", 2)
    rows = audit_rows(project)
    words = {"anna": ["reject", "reject", "subcontrary", "subcontrary"]}
    words["ben"] = ["reject", *["subcontrary"] * 3]
    if form == "a file each":
        for name, own in words.items():
            typed = [row | {"verdict": word} for row, word in zip(rows, own, strict=True)]
            done = apply(famulus, project, typed, "--reviewer", name)
    else:
        for name, own in words.items():
            rows = [row | {f"Verdict ({name})": w} for row, w in zip(rows, own, strict=True)]
        done = apply(famulus, project, rows)
    # Of eight verdicts three reject, so alpha is 1 - 2 / (2 * 3 * 5 / 7).
    assert "anna, ben agree on 3 of 4 pairs judged blind" in done.stdout
    assert "alpha is 0.533" in done.stdout and "reviewers disagree: 1" in done.stderr
    lines = reviews_file(project).read_text().splitlines()
    assert [json.loads(line)["reviewer"] for line in lines].count("ben") == 4


def test_verdicts_follow_a_collection_that_was_renamed(project, famulus, rows):
    row = next(row for row in rows if row["collection"] == "notes" and row["role"] != "distractor")
    apply(famulus, project, [row | {"verdict": "ok"}])
    (project.home / "pages/notes").rename(project.home / "pages/letters")
    (project.home / "famulus.toml").write_text(SETTINGS.replace("notes]", "letters]"))
    done = famulus("refresh")
    assert done.returncode == 0 and "Before and after review" in done.stdout, done.stderr
    (found,) = read_verdicts(Project.open())
    assert found.collection == found.source["sentence"]["collection"] == "letters"
    kept, sentence = attribute(opened(project), row["probe"])
    assert (kept["gold_status"], sentence["collection"]) == ("verified", "letters")
