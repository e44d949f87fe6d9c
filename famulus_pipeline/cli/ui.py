"""``famulus-logic ui``."""

import os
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
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.project.folder import Project

    project = Project.open()
    with open_instance(project) as instance:
        register_partitions(instance, read_state(project))
    say(f"Starting the UI on http://127.0.0.1:{port}")
    os.chdir(project.home)
    command = [sys.executable, "-m", "dagster", "dev", "-w", "workspace.yaml", "-p", str(port)]
    os.execve(sys.executable, command, {**os.environ, "FAMULUS_HOME": str(project.home)})
