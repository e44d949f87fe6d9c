"""Two workers on real Postgres and Redis. The tests share them, and each has a model of its own."""

import os
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest

import famulus_pipeline as famulus
from famulus_pipeline.assets.instance import open_instance
from famulus_pipeline.assets.partitions import register_partitions
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.listener import Listener
from famulus_pipeline.project.errors import InputError, UnfinishedError
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.assets.deployment import serving
from famulus_pipeline_tests.cluster.institute import ARCHIVE, Institute
from famulus_pipeline_tests.cluster.machines import wait_until
from famulus_pipeline_tests.llm.archive import statements, write_page
from famulus_pipeline_tests.two_collections import declare, write_archive

pytestmark = pytest.mark.cluster

IN_FLIGHT, PAIRS = 4, 200
LIMITS = f"{ARCHIVE}[llm]\nworkers = {IN_FLIGHT}\ndaily-budget = 90\n"
STATUS = dg.DagsterRunStatus


@pytest.fixture(scope="module")
def _institute(tmp_path_factory, postgres_server, redis, model):
    postgres_server.new_database()
    home = tmp_path_factory.mktemp("institute") / "project"
    with Institute(home, postgres_server, redis, model) as institute:
        institute.declare(LIMITS)
        # Under one name, they share the model server on loopback as machines share a remote one.
        institute.workers = [institute.worker(), institute.worker()]
        yield institute


@pytest.fixture
def institute(_institute, model):
    for worker in _institute.workers:
        worker.ready()
    _institute.declare(LIMITS)
    model.calls.clear()
    model.latency, model.peak = 0.1, 0
    return _institute


def runs_of(institute, classifier):
    with open_instance(institute.project) as instance:
        records = instance.get_run_records(ascending=True)
    keys = {f"{classifier}|{name}" for name in ("kepler", "kirch")}
    return [each for each in records if each.dagster_run.tags.get("dagster/partition") in keys]


def final_statuses(institute, classifier):
    """Of its two runs, once both have ended."""

    def statuses():
        runs = [record.dagster_run for record in runs_of(institute, classifier)]
        return sum(run.is_finished for run in runs) == 2 and {run.status for run in runs}

    return wait_until(statuses, every=1)


def repeats(model):
    return sum(n - 1 for n in Counter((call.model, call.user) for call in model.calls).values())


def start_slowly(institute, model, name):
    """A ``bench`` in which both workers are asking, with most of their requests to come."""
    model.latency, before = 1, [worker.said for worker in institute.workers]
    told = []
    call = ThreadPoolExecutor(1).submit(
        famulus.bench, name, project=institute.project, listener=Listener(tell=told.append)
    )
    both = zip(institute.workers, before, strict=True)
    for worker, said in both:
        wait_until(lambda w=worker, s=said: "started" in w.said[len(s) :] or call.done())
    model.latency, asked = 0.1, len(model.calls)
    wait_until(lambda: len(model.calls) > asked + 20 or call.done())
    return call, told


def test_the_leaderboard_is_that_of_one_machine_and_nothing_is_asked_twice(institute, model, home):
    settings = f'classifiers = ["lexical", "llm:m"]\n{LIMITS}'
    settings += '[collections.notes]\nroot = "desk"\ngenerator = "writer"\n'
    for folder in institute.home, home:
        write_page(folder / "desk/notes/heft/page_001.xml", statements(500)[-6:])
    institute.declare(settings)
    model.latency = 0.02
    together = famulus.refresh(project=institute.project)
    asked = sorted(call.user for call in model.calls)
    assert not repeats(model)
    assert "probes[notes]: built" in "".join(worker.said for worker in institute.workers)
    assert [each.dagster_run.job_name for each in runs_of(institute, "llm:m")] == ["build_runs"] * 2
    assert not famulus.refresh(project=institute.project, dry_run=True).stale

    model.calls.clear()
    write_archive(home)
    declare(home, settings)
    alone = famulus.refresh(project=Project.open(home, model.env))
    assert sorted(call.user for call in model.calls) == asked
    timing = ["wall_time", "pairs_per_second", "run_ids"]
    assert together.drop(timing).equals(alone.drop(timing))
    assert alone["macro_f1"].n_unique() > 2


def test_the_limit_in_flight_the_budget_and_max_requests_hold_across_workers(institute, model):
    model.latency = 0.4
    institute.declare(f'classifiers = ["llm:big:cloud"]\n{LIMITS}')
    with pytest.raises(UnfinishedError, match=r"110 requests are unanswered.* budget of 90"):
        famulus.refresh(project=institute.project)
    assert (len(model.calls), model.peak) == (90, IN_FLIGHT)
    first, second = runs_of(institute, "llm:big:cloud")
    assert second.start_time < first.end_time

    # Named, the model is paid for beyond the budget.
    model.latency = 0.1
    with pytest.raises(UnfinishedError, match=r"80 requests are unanswered.*--max-requests 30"):
        famulus.bench("llm:big:cloud", max_requests=30, project=institute.project)
    assert (len(model.calls), repeats(model)) == (120, 0)


def test_a_restart_of_postgres_loses_no_answer(institute, model, postgres_server):
    call, _ = start_slowly(institute, model, "llm:restart")
    postgres_server.stop()
    wait_until(lambda: not model.in_flight)  # These replies have nowhere to go.
    assert len(model.calls) < PAIRS
    postgres_server.start()
    call.result()
    assert (len(model.calls), repeats(model)) == (PAIRS, 0)


def test_the_run_of_a_killed_worker_goes_on_at_the_other(institute, model):
    call, told = start_slowly(institute, model, "llm:kill")
    institute.workers.pop().kill()
    board = call.result()
    institute.workers.append(institute.worker())
    assert board.filter(classifier="llm:kill")["pairs"].max() == PAIRS
    # Only the replies that were on their way to the dead process are asked for again.
    assert len(model.calls) - repeats(model) == PAIRS and repeats(model) <= IN_FLIGHT
    assert any("was cut short on desk" in line for line in told)
    statuses = Counter(each.dagster_run.status for each in runs_of(institute, "llm:kill"))
    assert statuses == {STATUS.SUCCESS: 2, STATUS.FAILURE: 1}


def test_the_workers_stop_asking_when_the_command_is_gone(institute, model):
    model.latency = 1
    command = institute.start("desk", "bench", "--classifier", "llm:gone")
    wait_until(lambda: model.calls and len(runs_of(institute, "llm:gone")) == 2, every=0.5)
    command.kill()
    assert STATUS.SUCCESS not in final_statuses(institute, "llm:gone")
    assert len(model.calls) < PAIRS


def test_a_worker_with_another_address_for_the_model_asks_nothing(institute, model):
    elsewhere = {"FAMULUS_LOGIC_LLM_BASE": model.url.replace("/v1", "/other/v1")}
    project = Project.open(institute.home, institute.env | elsewhere)
    with pytest.raises(InputError, match=r"worker on desk has .* another address"):
        famulus.bench("llm:other", collections=["kepler"], project=project)
    assert not model.calls


def test_a_backfill_goes_to_the_workers_and_ends_in_the_leaderboard(institute, model, scripts):
    model.latency = 0.02
    institute.declare(f'classifiers = ["llm:backfill"]\n{LIMITS}')
    with open_instance(institute.project) as instance:  # The UI's sensor would see to this.
        register_partitions(instance, read_state(institute.project))
    command = [scripts / "dagster", "job", "backfill", "--job", "bench", "--all", "--noprompt"]
    env = os.environ | institute.env | {"DAGSTER_HOME": str(institute.home)}
    subprocess.run(command, cwd=institute.home, env=env, check=True, capture_output=True)
    assert final_statuses(institute, "llm:backfill") == {STATUS.SUCCESS}
    board = famulus.leaderboard(project=institute.project)
    assert board.filter(classifier="llm:backfill")["pairs"].max() == PAIRS == len(model.calls)


def test_refresh_in_the_ui_takes_one_worker_and_sends_its_runs_to_the_other(institute, model):
    model.latency = 0.02
    institute.declare(f'classifiers = ["llm:ui"]\n{LIMITS}')
    with serving(institute.home, **institute.env) as ui:
        ui.materialise("refresh")
        assert final_statuses(institute, "llm:ui") == {STATUS.SUCCESS}
    assert {each.dagster_run.job_name for each in runs_of(institute, "llm:ui")} == {"build_runs"}
    with open_instance(institute.project) as instance:
        wait_until(
            lambda: instance.get_latest_materialization_event(dg.AssetKey("refresh")), every=1
        )
    assert "llm:ui" in famulus.leaderboard(project=institute.project)["classifier"]


def test_runs_that_redis_forgets_are_sent_again(institute, model, redis, monkeypatch):
    monkeypatch.setattr("famulus_pipeline.cluster.dispatch._PATIENCE", 9)
    model.latency, told = 1, []
    institute.declare(f'classifiers = ["llm:first", "llm:second"]\n{LIMITS}')
    call = ThreadPoolExecutor(1).submit(
        famulus.refresh, project=institute.project, listener=Listener(tell=told.append)
    )
    wait_until(lambda: len(runs_of(institute, "llm:second")) == 2 and model.calls, every=0.5)
    wait_until(lambda: redis.client.delete("dagster"))
    model.latency = 0.02
    call.result()
    assert any("was cut short." in line for line in told)
    assert (len(model.calls), repeats(model)) == (2 * PAIRS, 0)


def test_ctrl_c_ends_a_worker_and_its_run_goes_on_at_the_other(institute, model):
    call, told = start_slowly(institute, model, "llm:interrupt")
    os.killpg((stopped := institute.workers[0]).process.pid, signal.SIGINT)
    stopped.process.wait(60)
    institute.workers[0] = institute.worker()
    call.result()
    assert any("was cut short on desk" in line for line in told)
    assert len(model.calls) - repeats(model) == PAIRS and repeats(model) <= IN_FLIGHT
