"""``famulus-logic ui``."""

import os
import signal
import socket
import sys


def ui(*, port: int = 3000) -> None:
    """Serve Dagster's UI and daemon on this project, until Ctrl-C.

    Parameters
    ----------
    port
        The port on this machine.
    """
    from famulus_pipeline.assets.instance import open_instance
    from famulus_pipeline.assets.partitions import register_partitions
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.pipeline.prepare import prepare
    from famulus_pipeline.project.errors import InputError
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
    os.chdir(project.home)
    command = f"-m dagster dev -w workspace.yaml -p {port} --log-level warning".split()
    quiet = ["-W", "ignore:Function `dev_command`"]  # It advertises a tool that users lack.
    variables = dict.fromkeys(["FAMULUS_HOME", "DAGSTER_HOME"], str(project.home))
    variables["FAMULUS_UI_PROCESS"] = str(os.getpid())
    # A background job starts with Ctrl-C ignored, and Dagster would then ignore kill as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, [sys.executable, *quiet, *command], os.environ | variables)
