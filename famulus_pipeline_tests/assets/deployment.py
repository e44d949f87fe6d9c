"""A project's Dagster as users meet it: its commands, its server, and what its UI would show."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from dagster import AssetKey

from famulus_pipeline.assets.instance import open_instance
from famulus_pipeline.project.folder import Project

SCRIPTS = Path(sys.executable).parent
REFRESH = [SCRIPTS / "famulus-logic", "refresh"]
MATERIALIZE = [SCRIPTS / "dagster", "asset", "materialize", "-m", "famulus_pipeline.definitions"]
#: The job of the runs that are launched for an asset in the UI or by `dagster asset materialize`.
BY_HAND = "__ASSET_JOB"
_KEPT = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")


def bare_env(home, **variables):
    """As little as cron gives, with a home folder of its own beside the project."""
    user = home.with_name("user")
    user.mkdir(exist_ok=True)
    kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
    given = {name: str(value) for name, value in variables.items()}
    return {"HOME": str(user), "DAGSTER_DISABLE_TELEMETRY": "1", **kept, **given}


def call(home, words, cwd=None, **variables):
    env = bare_env(home, **variables)
    return subprocess.run(words, cwd=cwd or home, env=env, capture_output=True, text=True)


def _heed_ctrl_c():
    """A test run in a shell's background would pass on that Ctrl-C is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(home, words, **variables):
    """In a process group of its own, as a terminal would start it."""
    with (home.with_name("started.log")).open("a") as log:
        env = bare_env(home, **variables)
        return subprocess.Popen(
            words,
            cwd=home,
            env=env,
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=_heed_ctrl_c,
        )


def kill(process):
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.5)
    return found


def history(home):
    return open_instance(Project.open(home))


def runs(home):
    """All Dagster runs, oldest first."""
    with history(home) as instance:
        return instance.get_runs(ascending=True)


def statuses(home, job=None):
    """Of all runs, or of those that Dagster itself has started for an asset or this job."""
    return [run.status.value for run in runs(home) if job in (None, run.job_name)]


def not_fresh(home):
    """The partitions that Dagster takes for stale or missing. ``home`` is the current folder."""
    from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
    from dagster._core.definitions.data_version import CachingStaleStatusResolver

    from famulus_pipeline.assets.factory import asset_name
    from famulus_pipeline.definitions import defs
    from famulus_pipeline.pipeline.graph import read_state
    from famulus_pipeline.pipeline.scope import Scope

    with history(home) as instance:
        view = AssetGraphView.for_test(defs, instance)
        resolver = CachingStaleStatusResolver(instance, view.asset_graph, view)
        found = {
            str(each): resolver.get_status(AssetKey(asset_name(each.stage)), each.key or None).value
            for each in Scope().partitions(read_state(Project.open(home)))
        }
    return {name: status for name, status in found.items() if status != "FRESH"}


class Ui:
    def __init__(self, port, process):
        self.process = process
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, query):
        body, headers = json.dumps({"query": query}).encode(), {"content-type": "application/json"}
        request = urllib.request.Request(f"{self.url}/graphql", body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["data"]

    def materialise(self, asset, key=None):
        """What the button does."""
        tags = f'[{{key: "dagster/partition", value: "{key}"}}]' if key else "[]"
        selector = (
            'repositoryLocationName: "famulus-logic", repositoryName: '
            f'"__repository__", jobName: "{BY_HAND}", assetSelection: [{{path: ["{asset}"]}}]'
        )
        given = f"{{selector: {{{selector}}}, executionMetadata: {{tags: {tags}}}}}"
        launched = self.ask(f"mutation {{ launchRun(executionParams: {given}) {{ __typename }} }}")
        assert launched["launchRun"]["__typename"] == "LaunchRunSuccess"

    def partitions(self, asset):
        with suppress(OSError):
            node = f'assetNodeOrError(assetKey: {{path: ["{asset}"]}})'
            found = self.ask(f"{{ {node} {{ ... on AssetNode {{ partitionKeys }} }} }}")
            return found["assetNodeOrError"].get("partitionKeys", [])
        return []


@contextmanager
def serving(home, **variables):
    """``famulus-logic ui`` on a free port, once it shows the assets."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = start(home, [SCRIPTS / "famulus-logic", "ui", "--port", str(port)], **variables)
    try:
        ui = Ui(port, server)
        until(lambda: server.poll() is not None or ui.partitions("sentences"))
        assert server.poll() is None, home.with_name("started.log").read_text()
        yield ui
    finally:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            server.wait(60)
        kill(server)
