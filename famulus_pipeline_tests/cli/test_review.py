"""``audit`` and ``review`` as commands: what a verdict changes, and what it must leave alone."""

import shutil
import signal
import subprocess

import pytest

from famulus_pipeline.gold.verdicts import add_verdicts
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report.leaderboard import current_runs, read_leaderboard
from famulus_pipeline.review.audit_file import audit_file
from famulus_pipeline.review.session import Place, ReviewSession
from famulus_pipeline.runs.store import load_predictions, load_run
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.small_project import (
    SENTENCES,
    SETTINGS,
    audit_rows,
    evidence_of,
    judge,
    small_project,  # noqa: F401
    verdict,
    write_lines,
)


@pytest.fixture
def server(monkeypatch):
    with MockLlm() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def declare(project, *classifiers, settings=SETTINGS):
    more = "".join(f", {classifier}" for classifier in classifiers)
    (project.home / "famulus.toml").write_text(settings.replace('"fast"', f'"fast"{more}'))
    return Project.open()


def runs(project):
    records = (load_run(project.runs, id_) for id_ in current_runs(read_leaderboard(project.runs)))
    return {(record.classifier, record.collection): record for record in records}


def test_a_verdict_rescores_every_run_with_no_request_and_no_other_prediction(
    project, server, famulus
):
    model = '{ spec = "llm:judge", collections = ["own"] }'
    update(declare(project, model)).raise_if_incomplete()
    before, asked = runs(project), len(server.calls)
    declare(project, model, '"llm:never-run"', '"probe-only"')

    assert famulus("audit", "--run", "fast").returncode == 0
    rows = audit_rows(project)
    mended = [next(row for row in rows if row["collection"] == name) for name in ("notes", "own")]
    write_lines(audit_file(project), [row | {"verdict": row["predicted"]} for row in mended])
    done = famulus("audit", "--apply")

    assert done.returncode == 0 and len(server.calls) == asked > 0
    assert "2 human" in done.stderr and "Before and after review" in done.stdout
    after = runs(project)
    assert after.keys() == before.keys() and len(after) == 5
    for key, run in after.items():
        assert (run.parent, run.predictions) == (before[key].run_id, before[key].predictions)
    for name in ("notes", "own"):
        old, new = before["fast", name].metrics, after["fast", name].metrics
        assert new["accuracy"] == pytest.approx(old["accuracy"] + 1 / old["pairs"])
    for board in read_leaderboard(project.runs)["boards"]:
        for entry in board["entries"]:
            (name,) = entry["runs"]
            was = before[entry["classifier"], name].metrics["accuracy"]
            assert entry["before_review"]["accuracy"] == pytest.approx(was)

    assert "no new verdicts" in famulus("audit", "--apply").stderr
    assert runs(project) == after


def test_unanswered_requests_are_not_asked_and_do_not_fail_the_apply(project, server, famulus):
    bench = ("bench", "--classifier", "llm:judge", "--collections", "own", "--max-requests", 3)
    assert famulus(*bench).returncode == 1
    famulus("audit")
    write_lines(audit_file(project), [row | {"verdict": "ok"} for row in audit_rows(project)])
    done = famulus("audit", "--apply")
    assert (done.returncode, len(server.calls)) == (0, 3)
    assert "llm:judge waits" in done.stdout and "Before and after" in done.stdout


def test_audit_of_a_run_lists_just_its_disagreements(project, famulus):
    run = runs(project)["lexical", "notes"]
    done = famulus("audit", "--run", run.run_id)
    wrong = [
        p for p in load_predictions(project.runs, run).to_dicts() if p["gold"] != p["predicted"]
    ]
    listed = {(row["probe"], row["sentence"], row["predicted"]) for row in audit_rows(project)}
    assert listed == {(pair["probe"], pair["sentence"], pair["predicted"]) for pair in wrong}
    assert f"disagreements: {len(listed)}" in done.stdout

    unknown = famulus("audit", "--run", "nobody")
    assert unknown.returncode == 2 and "fast, lexical" in unknown.stderr
    audit_file(project).unlink()
    assert "Write it with" in famulus("audit", "--apply").stderr


@pytest.mark.parametrize("command", [["audit"], ["audit", "--apply"], ["review", "--no-browser"]])
def test_an_empty_folder_is_told_what_to_run(famulus, home, command):
    done = famulus(*command)
    assert done.returncode == 2 and "famulus-logic refresh" in done.stderr
    assert list(home.iterdir()) == []


def test_the_report_has_the_samples_estimate_and_no_private_text(project, famulus):
    declare(project, settings=SETTINGS.replace('"pages"', '"pages"\nprivate = true'))
    shutil.rmtree(project.state / "dagster")  # It has rows from when the collection was public.
    session = ReviewSession(evidence_of(project))
    view = session.show(Place(list="constructed"))
    for _ in range(8):
        view = judge(session, view, None, note=SENTENCES[0])
    done = famulus("refresh")

    assert "8 of 8" in (project.runs / "report.html").read_text(encoding="utf-8")
    shared = [*project.runs.rglob("*"), *(project.home / "docs").rglob("*")]
    shown = [
        p.read_bytes() for p in shared if p.is_file() and p.suffix not in {".parquet", ".duckdb"}
    ]
    shown += [p.read_bytes() for p in project.state.rglob("*.db")]
    for content in [*shown, (done.stdout + done.stderr).encode()]:
        assert not [text for text in SENTENCES if text[:-1].encode() in content]
    assert len(shown) > 10


def test_ctrl_c_ends_the_review_and_scores_verdicts_left_by_a_killed_one(project, scripts):
    add_verdicts(project, [verdict("Er kam im Mai.", "Er kam.", collection="own")])
    command = [scripts / "famulus-logic", "review", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("http://127.0.0.1:")
            process.send_signal(signal.SIGINT)
            assert "Before and after review" in process.communicate(timeout=100)[0]
        finally:
            process.kill()
    assert process.returncode == 0
