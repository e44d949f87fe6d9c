import resource
import shutil
import subprocess
import sys

import duckdb
import pytest
from sklearn.metrics import f1_score

from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

PAIRS = benchmark(40)
COUNT = "SELECT count(*) FROM predictions"


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


def build(runs, *current):
    return write_database(runs, build_leaderboard(runs, current, {}))


def query(path, sql):
    with duckdb.connect(path, read_only=True) as database:
        return database.execute(sql).fetchall()


def test_the_scores_in_runs_are_scikit_learns_on_the_reviewed_predictions(runs):
    verdict = {"probe_id": "p0", "sentence_id": "s1", "gold": "entails", "gold_status": "human"}
    path = build(runs, store_run(runs, "fast", answered(PAIRS, 0.6), verdicts=[verdict]))
    gold, predicted = zip(*query(path, "SELECT gold, predicted FROM predictions"), strict=True)
    expected = f1_score(gold, predicted, labels=sorted(set(gold)), average="macro")
    assert query(path, "SELECT macro_f1 FROM runs") == [(pytest.approx(expected),)]
    assert query(path, f"{COUNT} WHERE gold != gold_before") == [(1,)]


def test_all_runs_are_kept_and_the_current_ones_flagged(runs):
    old, new = (store_run(runs, "fast", answered(PAIRS, skill)) for skill in (0.2, 0.9))
    path = build(runs, new)
    assert dict(query(path, "SELECT run_id, current FROM runs")) == {old.run_id: 0, new.run_id: 1}
    assert query(path, COUNT) == [(400,)]


def test_a_disk_that_fills_up_leaves_the_last_database_whole(runs):
    first = store_run(runs, "fast", answered(PAIRS, 0.2))
    path = build(runs, first)
    second = store_run(runs, "fast", answered(benchmark(400), 0.9))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, limits[1]))
    try:
        with pytest.raises(duckdb.Error):
            build(runs, second)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert query(path, "SELECT run_id FROM runs") == [(first.run_id,)]
    assert not list(runs.glob(".*"))


def test_the_view_has_one_row_for_each_board_and_classifier(runs):
    path = build(
        runs,
        store_run(runs, "fast", answered(PAIRS, 0.9)),
        store_run(runs, "fast", answered(PAIRS, 0.9), board="generated", own_gold=True),
        store_run(runs, "fast+split=0.7", answered(PAIRS.head(50), 1), split=0.7),
    )
    assert query(path, "SELECT board, classifier, standing, rank, own_gold FROM leaderboard") == [
        ("generated", "fast", "ranked", 1, True),
        ("constructed", "fast", "ranked", 1, False),
        ("constructed", "fast+split=0.7", "hold-out", None, False),
    ]
    rescored = "SELECT pairs FROM standings WHERE ranking LIKE 'hold-out%' AND classifier = 'fast'"
    assert query(path, rescored) == [(50,)]


def test_the_file_works_alone_and_holds_what_a_run_records(runs, tmp_path):
    usage = {"tokens_in": 7, "latency_p95": 0.5, "errors": {"timeout": 2}}
    record = store_run(runs, "llm:m", answered(PAIRS, 1), usage=usage, properties={"seed": 3})
    moved = shutil.move(build(runs, record), tmp_path / "moved.duckdb")
    shutil.rmtree(runs)
    columns = "tokens_in, latency_p95, host, usage.errors.timeout::INT, properties.seed::INT"
    assert query(moved, f"SELECT {columns} FROM runs") == [(7, 0.5, "pult", 2, 3)]
    assert query(moved, COUNT) == [(200,)]


def test_without_runs_the_tables_are_there_and_empty(runs):
    path = build(runs)
    assert query(path, "FROM leaderboard") == query(path, "FROM predictions") == []


def test_a_rebuild_loads_only_the_new_runs(runs):
    first = store_run(runs, "a", answered(PAIRS, 0.5))
    build(runs, first)
    (runs / first.predictions).unlink()
    assert query(build(runs, store_run(runs, "b", answered(PAIRS, 0.9))), COUNT) == [(400,)]


def test_a_deleted_run_leaves_the_database(runs):
    gone, kept = (store_run(runs, name, answered(PAIRS, 0.5)) for name in "ab")
    build(runs, gone, kept)
    (runs / f"{gone.run_id}.json").unlink()
    assert query(build(runs, kept), "SELECT DISTINCT run_id FROM predictions") == [(kept.run_id,)]


def test_an_edited_or_broken_file_is_built_anew(runs):
    record = store_run(runs, "a", answered(PAIRS, 0.5))
    with duckdb.connect(build(runs, record)) as database:
        database.execute("UPDATE predictions SET gold = 'edited'")
    path = build(runs, record)
    assert query(path, f"{COUNT} WHERE gold = 'edited'") == [(0,)]
    path.write_text("no database")
    assert query(build(runs, record), COUNT) == [(200,)]


def test_a_session_that_is_open_for_writing_neither_blocks_nor_spoils_a_rebuild(runs):
    first = store_run(runs, "a", answered(PAIRS, 0.5))
    script = (
        "import duckdb, sys; session = duckdb.connect(sys.argv[1]);"
        "session.execute('DELETE FROM predictions'); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", script, build(runs, first)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
        session.stdout.readline()
        path = build(runs, first, store_run(runs, "b", answered(PAIRS, 0.9)))
        assert query(path, COUNT) == [(400,)]
    assert query(path, COUNT) == [(400,)]


def test_a_collection_made_private_leaves_no_text_even_under_its_former_name(runs):
    pairs = answered(PAIRS, 0.5).with_columns(detail="sentence")
    before = store_run(runs, "a", pairs)
    renamed = store_run(runs, "a", pairs, collection="letters")
    public = store_run(runs, "a", answered(benchmark(2, "kirch"), 0.5))
    leaderboard = build_leaderboard(runs, [renamed, public], {})
    write_database(runs, leaderboard)
    path = write_database(runs, leaderboard, private={"letters"})
    with_text = "WHERE coalesce(sentence, probe, detail, rule) IS NOT NULL"
    assert query(path, f"SELECT DISTINCT collection FROM predictions {with_text}") == [("kirch",)]
    assert query(path, COUNT) == [(410,)]
    rules = f"SELECT private, metrics.slices.rule FROM runs WHERE run_id = '{before.run_id}'"
    assert query(path, rules) == [(True, "{}")]
