from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from famulus_pipeline_tests.llm.questions import answered


def test_overlapping_processes_ask_once_and_share_one_limit(server, make_project, start):
    make_project("[llm]\nworkers = 4")
    server.latency = 0.03
    processes = [start("m", 0, 80), start("m", 0, 80), start("m", 40, 120)]
    assert [answered(process) for process in processes] == [80, 80, 80]
    assert Counter(call.user for call in server.calls) == Counter(map(str, range(120)))
    assert server.peak == 4


def test_sessions_in_threads_of_one_process_do_so_too(server, ask):
    server.latency = 0.01
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: ask(30, workers=3), range(3)))
    assert all(answer.value for answers in results for answer in answers)
    assert (len(server.calls), server.peak) == (30, 3)


def test_all_workers_are_in_flight_at_once(server, ask):
    server.latency = 1
    ask(100, workers=100)
    assert server.peak == 100


def test_the_daily_budget_holds_across_processes(server, make_project, start):
    make_project("[llm]\ndaily-budget = 25")
    server.latency = 0.02
    processes = [start("m:cloud", first, first + 50) for first in (0, 100, 200)]
    assert sum(map(answered, processes)) == len(server.calls) == 25


def test_a_short_call_gets_its_turn_beside_a_long_one(server, make_project, start, ask):
    project = make_project("[llm]\nworkers = 2", **server.env)
    server.latency = 0.05
    long = start("m", 1, 10_000)
    server.wait_for(4)
    assert ask(to=project)[0].value is True
    assert long.poll() is None and server.peak == 2


def test_a_killed_process_leaves_no_lock_and_loses_only_what_was_in_flight(server, start):
    server.latency = 0.02
    killed = start("m", 0, 200)
    server.wait_for(50)
    killed.kill()
    assert answered(start("m", 0, 200)) == 200
    assert len(server.calls) <= 200 + 8


def test_a_cached_call_does_not_even_load_the_http_client(ask, start):
    ask(3)
    assert start("m", 0, 3).communicate()[0] == "3 False\n"
