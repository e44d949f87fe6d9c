"""The answer cache, the budget, batches and locks in a real Postgres."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.llm.models import is_remote
from famulus_pipeline.llm.session import Session
from famulus_pipeline.llm.storage.backend import move_cache, project_locks
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline_tests.llm.first_release import first_release_cache, key_of, store
from famulus_pipeline_tests.llm.mock_batches import MockBatches
from famulus_pipeline_tests.llm.questions import YES, answered, question

pytestmark = pytest.mark.cluster


@pytest.fixture
def server():
    with MockBatches(YES) as running:
        yield running


@pytest.fixture
def configure(make_project, server, postgres, home):
    (home / ".env").write_text("".join(f"{k}={v}\n" for k, v in postgres.env.items()))
    return lambda toml="": make_project(postgres.settings() + toml, **server.env)


@pytest.fixture
def project(configure):
    return configure()


def test_answers_results_and_estimates_need_no_file_of_the_cache(server, project, ask):
    server.reply = '{"true": true} ? %s \0'
    (first,), (again,) = ask(), ask()
    assert again.cached and (again.value, again.latency) == (True, first.latency)
    with Session(project) as session:
        assert session.estimate("m", map(question, range(1000))).tokens_out == 999 * 10
        session.cache.put_results("benchmark", {"sky": "tf"})
        assert session.cache.get_results("benchmark", ["sky", "sea"]) == {"sky": "tf"}
        assert session.cache.export([first.key])[0]["billed"] == {"input": 100, "output": 10}
        assert (session.cache.clear("benchmark"), session.cache.count("benchmark")) == (2, 0)
    assert not project.state.exists() and not list(project.runs.glob("*.sqlite*"))


def test_processes_ask_once_within_one_limit_and_one_budget(server, configure, start):
    configure("[llm]\nworkers = 4\ndaily-budget = 90")
    server.latency = 0.03
    for process in [start("m:cloud", first, first + 80) for first in (0, 0, 40)]:
        answered(process)
    assert set(Counter(call.user for call in server.calls).values()) == {1}
    assert (len(server.calls), server.peak) == (90, 4)


def test_the_claims_of_a_killed_process_die_with_it(server, project, start):
    server.latency = 0.02
    killed = start("m", 0, 100)
    server.wait_for(30)
    killed.kill()
    assert answered(start("m", 0, 100)) == 100
    assert len(server.calls) <= 100 + 8


def test_a_restart_loses_no_reply_and_repeats_no_request(server, project, postgres, start):
    server.latency = 0.3
    processes = [start("m", 0, 40), start("m", 0, 40)]
    server.wait_for(16)
    postgres.stop()
    while server.in_flight:  # these replies arrive while there is nowhere to put them
        time.sleep(0.02)
    postgres.start()
    assert [answered(process) for process in processes] == [40, 40]
    assert Counter(call.user for call in server.calls) == Counter(map(str, range(40)))
    assert server.peak <= 8


def test_ctrl_c_ends_a_call_that_waits_for_postgres(server, project, postgres, start):
    server.latency = 0.2
    process = start("m", 0, 1000)
    server.wait_for(8)
    postgres.stop()
    try:
        while server.in_flight:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) != 0
    finally:
        postgres.start()


TRY = """
from famulus_pipeline.llm.storage.backend import project_locks
from famulus_pipeline.project.folder import Project
print(project_locks(Project.open()).try_lock("notes"))
"""


def test_a_lock_is_held_through_a_restart(project, postgres):
    def free():
        return subprocess.check_output([sys.executable, "-c", TRY], env=os.environ) == b"True\n"

    with project_locks(project).holding("notes"):
        postgres.restart()
        assert not free() and not project_locks(project).try_lock("notes")
    assert free()


def test_the_cache_follows_the_settings_there_and_back(server, configure, make_project, ask):
    def single():
        return make_project("[llm]\ndaily-budget = 50", **server.env)

    with closing(first_release_cache(single())) as database:
        store(database, key_of(single(), 0))
    ask(3, to=single())
    ask(4, "openai/gpt", to=single(), batch=["openai/gpt"], paid=[])

    cluster = configure()
    assert [answer.cached for answer in ask(5, to=cluster)] == [True] * 3 + [False] * 2
    assert not (cluster.runs / "answers.sqlite").exists()
    server.end()
    assert all(answer.value for answer in ask(4, "openai/gpt", to=cluster, max_requests=0))

    for project in (single(), configure(), single()):
        assert all(a.cached for a in ask(5, to=project) + ask(4, "openai/gpt", to=project))
        with AnswerCache(project) as cache:
            assert cache.spent_today() == 4
    assert len(server.calls) == 2 + 1 + 2


def test_nothing_is_paid_again_while_the_answers_are_out_of_reach(
    server, project, make_project, ask
):
    ask()
    wrong = make_project(**server.env, FAMULUS_POSTGRES_PASSWORD="mistaken")
    with pytest.raises(FamulusError, match=r"answers are still in .*authentication") as raised:
        ask(to=wrong)
    assert "mistaken" not in str(raised.value) and len(server.calls) == 1


def test_private_text_goes_only_to_a_postgres_on_an_own_machine(
    server, postgres, make_project, configure, ask
):
    # With hostaddr, the name is never looked up: the connection goes to our own server.
    table = postgres.settings().replace("127.0.0.1", "db.invalid", 1)
    table = table.replace('"\nredis', '?hostaddr=127.0.0.1"\nredis')
    foreign = make_project(table, **server.env)
    secret, public = ask([question(1, private=True), question(2)], to=foreign)
    assert "own-machines" in secret.reason and public.value and len(server.calls) == 1

    single = make_project(**server.env)
    assert ask([question(1, private=True)], to=single)[0].value
    private = '[collections.letters]\nroot = "pages"\nprivate = true\n'
    with pytest.raises(InputError, match="own-machines"):
        move_cache(make_project(table + private))
    own = make_project(f'{table}own-machines = ["db.invalid"]\n{private}', **server.env)
    assert ask([question(1, private=True)], to=own)[0].cached


def test_a_model_on_an_own_machine_is_not_remote(postgres, make_project):
    table = f'{postgres.settings()}own-machines = ["GPU.invalid"]'
    for host, remote in (("gpu.invalid", False), ("other.invalid", True)):
        project = make_project(table, FAMULUS_LOGIC_LLM_BASE=f"http://{host}/v1")
        assert is_remote(project, "m") is remote and is_remote(project, "m:cloud")
