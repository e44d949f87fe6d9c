"""The answer cache lives in ``runs/``, and takes in what release 0.1.0 kept in ``.famulus/``."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import pytest

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.storage import backend
from famulus_pipeline.llm.storage.sqlite import SqliteDatabase
from famulus_pipeline_tests.llm.archive import cloud_model, statements, write_gold
from famulus_pipeline_tests.llm.first_release import first_release_cache, key_of, store
from famulus_pipeline_tests.llm.questions import question


def test_deleting_the_state_folder_costs_no_request(home, server, famulus, monkeypatch):
    monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", server.url)
    server.reply = cloud_model
    write_gold(home / "gold.jsonl", statements(5))
    assert famulus("import", "gold.jsonl", "--collection", "gold").returncode == 0
    assert famulus("bench", "--classifier", "llm:m").returncode == 0
    shutil.rmtree(home / ".famulus")
    assert (famulus("refresh").returncode, len(server.calls)) == (0, 5)


def test_git_ignores_the_cache_whatever_the_project_says(home, ask):
    (home / "runs").mkdir()
    (home / "runs/.gitignore").write_text("*.html")
    (home / "runs/report.html").touch()
    ask()
    subprocess.run(["git", "init", "-q"], check=True)
    added = subprocess.run(["git", "add", "-nA", "runs"], capture_output=True, text=True)
    assert added.stdout == "add 'runs/.gitignore'\n"


def test_answers_that_are_only_in_the_log_of_a_killed_process_move_too(server, project, ask):
    with closing(first_release_cache(project)) as database:
        for number in range(3):
            store(database, key_of(project, number))
        database.execute("INSERT INTO budget VALUES (?, 7)", [str(date.today())])
        database.execute("INSERT INTO results VALUES ('p', 'k', 'tf')")
        left = {path: path.read_bytes() for path in project.state.glob("answers.*")}
    for path, content in left.items():
        path.write_bytes(content)
    assert (project.state / "answers.sqlite-wal").stat().st_size > 0

    assert all(answer.cached and answer.value for answer in ask(3))
    assert not server.calls and not list(project.state.glob("answers.*"))
    with AnswerCache(project) as cache:
        assert (cache.spent_today(), cache.get_results("p", ["k"])) == (7, {"k": "tf"})


def test_two_caches_are_joined_and_an_answer_in_use_stays(server, project, ask):
    ask(2)
    with closing(first_release_cache(project)) as database:
        for number in (1, 2):
            store(database, key_of(project, number), text='{"true": false}')
    assert [answer.value for answer in ask(3)] == [True, True, False]
    assert len(server.calls) == 2


def test_a_file_that_the_old_release_still_writes_to_stays_until_it_is_done(server, project, ask):
    with closing(first_release_cache(project)) as database:
        store(database, key_of(project, 0))
        assert ask(1)[0].cached
        store(database, key_of(project, 1))
    assert ask(2)[1].cached and not (project.state / "answers.sqlite").exists()


def test_a_file_that_was_moved_by_hand_is_taken_as_it_is(project, ask):
    with closing(first_release_cache(project)) as database:
        store(database, key_of(project, 0))
    project.runs.mkdir()
    shutil.move(project.state / "answers.sqlite", project.runs)
    assert [answer.cached for answer in ask(2)] == [True, False]
    assert "/answers.*" in (project.runs / ".gitignore").read_text()


KILLED = """
import os, sys
from famulus_pipeline.llm.storage import backend, sqlite
from famulus_pipeline.project.folder import Project

steps, write_all = iter(range(int(sys.argv[1]), -1, -1)), sqlite.SqliteDatabase.write_all
def dying(database, *statements):
    write_all(database, *statements)
    if not next(steps):
        os.kill(os.getpid(), 9)
sqlite.SqliteDatabase.write_all = dying
backend.move_cache(Project.open())
"""


@pytest.mark.parametrize("step", [0, 1])
def test_a_move_that_is_killed_is_finished_by_the_next_call(project, step):
    keys = [f"{number:032}" for number in range(1000)]
    with closing(first_release_cache(project)) as database:
        for key in keys:
            store(database, key)
    assert subprocess.run([sys.executable, "-c", KILLED, str(step)]).returncode == -9
    backend.move_cache(project)
    shutil.rmtree(project.state)
    with AnswerCache(project) as cache:
        assert sorted(cache.get(keys)) == keys


def test_a_follow_up_replaces_the_unusable_reply_before_it(server, project, ask, tmp_path):
    server.reply = "no JSON"
    ask(max_requests=1)
    with closing(sqlite3.connect(project.runs / "answers.sqlite")) as database:
        database.execute("VACUUM INTO ?", [str(tmp_path / "earlier.sqlite")])
    server.reply = {"true": True}
    (answer,) = ask([question()])
    earlier = SqliteDatabase(tmp_path / "earlier.sqlite", project.state)
    with AnswerCache(project) as cache, closing(earlier):
        backend.copy_cache(earlier, cache.database)
        backend.copy_cache(cache.database, earlier)
        assert cache.get([answer.key])[answer.key].asks == 2
        assert earlier.read("SELECT asks, text FROM answers") == [(2, '{"true":true}')]
