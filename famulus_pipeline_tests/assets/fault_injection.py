"""What unattended use must survive. The tests run these small, and a benchmark at full size."""

import json
import random
import resource
import shutil
import subprocess
import time

import duckdb

from famulus_pipeline_tests.assets.deployment import (
    REFRESH,
    SCRIPTS,
    bare_env,
    call,
    kill,
    serving,
    start,
    statuses,
    until,
)
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.two_collections import SETTINGS, declare, write_archive


def results(home):
    """The benchmark and the predictions of the current runs."""
    benchmark = json.loads((home / "data/benchmark.json").read_text("utf-8"))["sentences"]
    with duckdb.connect(home / "runs/bench.duckdb", read_only=True) as database:
        predictions = database.sql(
            "SELECT DISTINCT r.classifier, probe_id, sentence_id, gold, predicted "
            "FROM predictions JOIN runs r USING (run_id) ORDER BY ALL"
        ).fetchall()
    assert benchmark and predictions
    return [(sentence["id"], sentence["attributes"]) for sentence in benchmark], predictions


class Disturbances:
    """Copies of one new project, each disturbed and then compared with an undisturbed one."""

    def __init__(self, folder):
        self.folder = folder
        write_archive(folder / "new")
        declare(folder / "new")
        home, began = self._copy("undisturbed"), time.monotonic()
        assert call(home, REFRESH).returncode == 0
        self.seconds, self.expected = time.monotonic() - began, results(home)

    def kill(self, times):
        """Each kill falls into its own slice of the run, at a random moment."""
        chance = random.Random(0)
        for number in range(times):
            home = self._copy(f"killed-{number}")
            process = start(home, REFRESH)
            time.sleep(self.seconds * (0.2 + 0.8 * (number + chance.random()) / times))
            kill(process)
            self._recovers(home)

    def kill_at(self, name):
        """As soon as this file exists."""
        home = self._copy("killed-at")
        process = start(home, REFRESH)
        while not (home / name).exists() and process.poll() is None:
            time.sleep(0.002)
        kill(process)
        self._recovers(home)

    def fill_disk(self, room):
        """No file may grow past ``room`` bytes. Returns what the user is told."""
        home = self._copy(f"full-{room}")
        done = subprocess.run(
            REFRESH,
            cwd=home,
            env=bare_env(home, PYTHONDONTWRITEBYTECODE=1),
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert done.returncode == 1, done.stderr
        self._recovers(home)
        return done.stderr

    def _copy(self, name):
        return shutil.copytree(self.folder / "new", self.folder / name)

    def _recovers(self, home):
        done = call(home, REFRESH)
        assert done.returncode == 0, done.stderr
        assert results(home) == self.expected
        assert set(statuses(home)) <= {"SUCCESS", "FAILURE"}
        assert not list(home.rglob("*.partial*"))


def backfill(home, models, collections):
    """New models are backfilled by the daemon, with the database open in this process."""
    names = [f"archive{number}" for number in range(collections)]
    write_archive(home, names, per_page=2)
    declare(home)
    assert call(home, REFRESH).returncode == 0
    specs = [f"llm:model{number}" for number in range(models)]
    keys = [f"{spec}|{name}" for spec in specs for name in names]
    with (
        MockLlm(latency=0.1) as server,
        serving(home, **server.env) as ui,
        duckdb.connect(home / "runs/bench.duckdb"),
    ):
        listed = SETTINGS.replace('["lexical"]', json.dumps(["lexical", *specs]))
        declare(home, listed + "\n[llm]\nworkers = 2\n")
        until(lambda: set(keys) <= set(ui.partitions("runs")))
        words = ["job", "backfill", "-j", "bench", "--noprompt", "--partitions", ",".join(keys)]
        done = call(home, [SCRIPTS / "dagster", *words], DAGSTER_HOME=home)
        assert done.returncode == 0, done.stderr
        ends = ("SUCCESS", "FAILURE")
        until(lambda: sum(status in ends for status in statuses(home, "bench")) == len(keys), 1800)
    assert set(statuses(home)) == {"SUCCESS"}
    with duckdb.connect(home / "runs/bench.duckdb", read_only=True) as database:
        ranked = {name for (name,) in database.sql("SELECT classifier FROM leaderboard").fetchall()}
        assert database.sql("SELECT count(*) FROM runs").fetchall() == [(len(keys) + len(names),)]
    assert set(specs) <= ranked
    assert server.peak <= 2
    assert len(server.calls) == len({json.dumps(asked.body) for asked in server.calls})
    return server
