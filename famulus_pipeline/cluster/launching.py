"""Launching runs through Dagster's GraphQL API, by its command, so that no web server is needed."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from famulus_pipeline.cluster.dagster_settings import dagster_environment
from famulus_pipeline.cluster.messages import Order
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project

_LOCATION = "famulus_pipeline.assets.on_worker"
#: The variables are one argument of a command, which Linux limits to 128 KiB.
_RUNS_A_COMMAND = 100
_MUTATION = """
mutation ($runs: [ExecutionParams!]!) {
  launchMultipleRuns(executionParamsList: $runs) {
    ... on LaunchMultipleRunsResult {
      launchMultipleRunsResult {
        ... on LaunchRunSuccess { run { runId } }
        ... on Error { message }
      }
    }
  }
}
"""


def launch_runs(project: Project, orders: Sequence[Order], tags: Mapping[str, str]) -> list[str]:
    """Hand a run for each order to the launcher of ``dagster.yaml``, and return their ids."""
    ids = []
    for start in range(0, len(orders), _RUNS_A_COMMAND):
        runs = [_parameters(order, tags) for order in orders[start : start + _RUNS_A_COMMAND]]
        for result in _mutate(project, runs):
            if "run" not in result:
                raise FamulusError(f"Dagster cannot launch a run: {result.get('message')}")
            ids.append(result["run"]["runId"])
    return ids


def _parameters(order: Order, tags: Mapping[str, str]) -> dict[str, Any]:
    tags = {**tags, "dagster/partition": order.partition.key}
    return {
        "selector": {
            "repositoryLocationName": _LOCATION,
            "repositoryName": "__repository__",
            "jobName": f"build_{order.partition.stage}",
        },
        "runConfigData": {
            "resources": {"order": {"config": order.model_dump(mode="json")}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        },
        "executionMetadata": {"tags": [{"key": k, "value": v} for k, v in tags.items()]},
    }


def _mutate(project: Project, runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    # The command's own script need not be on the PATH of cron or of a notebook.
    command = [sys.executable, "-c", "from dagster_graphql.cli import main; main()"]
    options = ["-m", _LOCATION, "-t", _MUTATION, "-v", orjson.dumps({"runs": runs}).decode()]
    with tempfile.NamedTemporaryFile() as output:
        done = subprocess.run(
            [*command, *options, "-o", output.name],
            cwd=project.home,
            env={**os.environ, **project.env, **dagster_environment(project)},
            capture_output=True,
            text=True,
        )
        answer = output.read()
    match orjson.loads(answer or b"{}"):
        case {"data": {"launchMultipleRuns": {"launchMultipleRunsResult": list(results)}}}:
            return results
    cause = (answer.decode() or done.stderr).strip().rpartition("\n")[2]
    raise FamulusError(f"Dagster cannot launch runs: {cause[:300]}")
