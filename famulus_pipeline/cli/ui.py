"""``famulus-logic ui``."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def ui(*, port: int = 3000) -> None:
    """Serve Dagster's UI and daemon on this project, until Ctrl-C. Its runs end with it.

    Parameters
    ----------
    port
        The port on this machine.
    """
    from filelock import FileLock

    from famulus_pipeline.assets.instance import open_instance
    from famulus_pipeline.assets.partitions import register_partitions
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.cluster.dagster_settings import dagster_environment
    from famulus_pipeline.pipeline.prepare import prepare
    from famulus_pipeline.project.errors import FamulusError, InputError
    from famulus_pipeline.project.folder import Project

    project = Project.open()
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} is taken or not allowed. Choose another with --port."
        ) from error
    with open_instance(project) as instance:
        register_partitions(instance, prepare(project, say))
    say(f"Starting the UI on http://127.0.0.1:{port} (Ctrl-C ends it)")
    command = f"-m dagster dev -w workspace.yaml -p {port} --log-level warning".split()
    quiet = ["-W", "ignore:Function `dev_command`"]  # It advertises a tool that users lack.
    with TemporaryDirectory() as folder, FileLock(Path(folder, "ui")) as running:
        env = os.environ | dagster_environment(project)
        env["FAMULUS_UI_LOCK"] = running.lock_file

        def stop(*_: object) -> None:
            running.release()  # Each run waits for this lock, and ends when it gets it.
            server.terminate()

        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, stop)
        server = subprocess.Popen([sys.executable, *quiet, *command], cwd=project.home, env=env)
        if server.wait() and running.is_locked:
            raise FamulusError("Dagster's UI has ended with an error; its log above says why.")
