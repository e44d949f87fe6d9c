"""A Postgres server of the tests' own, on loopback and with a password.

Import both fixtures into a test module or a ``conftest.py``, and mark the tests ``cluster``:

    def test_it(postgres, make_project):
        project = make_project(postgres.settings(), **postgres.env)
        postgres.restart()

One server runs for the session, and each test gets an empty database in it.
"""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "password-of-the-tests"


class Postgres:
    """``url`` names the current test's database, and ``env`` holds the password."""

    def __init__(self, folder):
        self.env = {"FAMULUS_POSTGRES_PASSWORD": PASSWORD}
        self.url = None
        self._folder = folder
        self._programs = _programs()
        self._names = (f"test{number}" for number in itertools.count())
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        # Postgres refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "-U", "famulus", "--pwfile=password", "-A", "password", "-E", "UTF8", "-N"
        )

    def settings(self, redis="redis://127.0.0.1:6379/0"):
        """The ``[cluster]`` table of a project that uses this server."""
        return f'[cluster]\npostgres = "{self.url}"\nredis = "{redis}"\n'

    def new_database(self):
        name = next(self._names)
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "famulus", name)
        self.url = f"postgresql://famulus@127.0.0.1:{self.port}/{name}"

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        """As in a crash: without a checkpoint, and with no word to the clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def restart(self):
        self.stop()
        self.start()

    def _run(self, program, *arguments):
        env = {"PGDATA": str(self._folder / "data"), "PGPASSWORD": PASSWORD, "LC_ALL": "C"}
        command = [self._programs / program, *arguments]
        done = subprocess.run(
            command, cwd=self._folder, env=env, user=self._user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def _programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    assert any(found), "these tests need Postgres's initdb"
    return Path(next(filter(None, found))).resolve().parent


@pytest.fixture(scope="session")
def postgres_server():
    # Not under pytest's own folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture
def postgres(postgres_server):
    postgres_server.new_database()
    return postgres_server
