"""Private text and passwords on several machines."""

from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

import famulus_pipeline as famulus
from famulus_pipeline.project.errors import InputError
from famulus_pipeline_tests.cluster.institute import ARCHIVE, Institute
from famulus_pipeline_tests.cluster.machines import REDIS_PASSWORD, wait_until
from famulus_pipeline_tests.postgres_server import PASSWORD

pytestmark = pytest.mark.cluster

PRIVATE = f"{ARCHIVE}private = true\n"
#: It is in every sentence of the archive.
WORD = "zweimal"


@pytest.fixture
def institute(home, postgres, redis, model):
    with Institute(home, postgres, redis, model) as running:
        yield running


def dagster_history(url):
    import psycopg

    with psycopg.connect(url, password=PASSWORD) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return str([database.execute(f"TABLE {name}").fetchall() for (name,) in tables.fetchall()])


def test_a_worker_elsewhere_leaves_a_private_run_to_an_own_one(institute, postgres, redis, model):
    institute.declare(ARCHIVE)
    rented = institute.worker("rented").ready()
    institute.declare(PRIVATE)
    call = ThreadPoolExecutor(1).submit(
        famulus.bench, "llm:m", collections=["kepler"], project=institute.project
    )
    assert rented.process.wait(180) == 2 and "this worker is on rented" in rented.said
    own = institute.worker("desk")
    assert not model.calls and "started" not in rented.said
    (waiting,) = [
        m for key in redis.client.keys("dagster*") for m in redis.client.lrange(key, 0, -1)
    ]
    message = b64decode(orjson.loads(waiting)["body"]).decode()
    wait_until(call.done)
    call.result()
    assert "runs[llm:m|kepler]: built" in own.said and WORD in model.calls[0].user

    history = dagster_history(postgres.url)
    assert "llm:m|kepler" in history and "run_id" in message
    shown = history + message + own.said + rented.said
    assert WORD not in shown
    files = b"".join(path.read_bytes() for path in institute.home.rglob("*") if path.is_file())
    for password in PASSWORD, REDIS_PASSWORD:
        assert password not in shown and password.encode() not in files


def test_a_worker_elsewhere_does_not_start(institute, famulus, monkeypatch):
    institute.declare(PRIVATE)
    monkeypatch.setenv("FAMULUS_MACHINE", "rented")
    done = famulus("cluster", "worker")
    assert done.returncode == 2 and "own-machines" in done.stderr


def test_a_postgres_elsewhere_gets_no_history_of_a_private_project(home, make_project):
    from famulus_pipeline.cluster.privacy import check_database

    cluster = '[cluster]\npostgres = "postgresql://db.invalid/x"\nredis = "redis://db.invalid"\n'
    check_database(make_project(ARCHIVE + cluster))
    check_database(make_project(f'{PRIVATE}{cluster}own-machines = ["DB.invalid"]'))
    with pytest.raises(InputError, match=r"Postgres is on db\.invalid"):
        check_database(project := make_project(PRIVATE + cluster))
    (project.data_of(private=True) / "reviews.jsonl").write_text("{}\n")
    with pytest.raises(InputError, match="private text"):
        check_database(make_project(cluster))
