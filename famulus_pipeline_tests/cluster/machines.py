"""A Redis server of the tests' own, and processes that stand for machines. All are on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

REDIS_PASSWORD = "redis-password-of-the-tests"
COMMAND = Path(sys.executable).with_name("famulus-logic")


def wait_until(condition, seconds=180, every=0.1):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(every)
    return found


class Redis:
    """It keeps nothing on disk, and asks for a password."""

    def __enter__(self):
        import redis  # The plain install lacks it.

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"redis://127.0.0.1:{port}/0"
        self.env = {"FAMULUS_REDIS_PASSWORD": REDIS_PASSWORD}
        self.client = redis.Redis("127.0.0.1", port, password=REDIS_PASSWORD)
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self._process = subprocess.Popen(
            ["redis-server", *options, "--requirepass", REDIS_PASSWORD], stdout=subprocess.DEVNULL
        )

        def answers():
            with suppress(redis.ConnectionError):
                return self.client.ping()

        wait_until(answers)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()


class Machine:
    """A command in a process group of its own, under a machine's name."""

    def __init__(self, name, home, *words, **env):
        self._log = home.parent / f"{name}-{time.time_ns()}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [COMMAND, *words],
                cwd=home,
                env=os.environ | env | {"FAMULUS_MACHINE": name},
                stdout=log,
                stderr=log,
                process_group=0,
            )

    @property
    def said(self):
        return self._log.read_text()

    def ready(self):
        """Itself, once its worker listens."""
        wait_until(lambda: "Ready" in self.said or self.process.poll() is not None)
        assert self.process.poll() is None, self.said
        return self

    def kill(self):
        """As when the machine loses power."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
