import subprocess
import sys
from pathlib import Path

import pytest

from famulus_pipeline.llm.session import Session
from famulus_pipeline_tests.llm.questions import question
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.postgres_server import postgres, postgres_server  # noqa: F401


@pytest.fixture
def server():
    with MockLlm({"true": True}) as running:
        yield running


@pytest.fixture
def project(make_project, server):
    return make_project(**server.env)


@pytest.fixture
def ask(project):
    """Put requests, or that many questions, to a model that the user named, in a new session."""

    def call(requests=1, model="m", *, to=project, **options):
        if isinstance(requests, int):
            requests = [question(number) for number in range(requests)]
        with Session(to, **{"paid": [model]} | options) as session:
            return session.ask(model, requests)

    return call


ASKER = """
import sys
from famulus_pipeline.llm.session import Session
from famulus_pipeline.project.folder import Project
from famulus_pipeline_tests.llm.questions import question

model, first, last = sys.argv[1:]
with Session(Project.open()) as session:
    answers = session.ask(model, map(question, range(int(first), int(last))))
print(sum(answer.outcome == "ok" for answer in answers), "httpx" in sys.modules)
"""


@pytest.fixture
def start(server):
    """Start a process that puts a range of questions to a model."""
    env = server.env | {"PYTHONPATH": str(Path(__file__).parents[2])}
    started = []

    def asker(*arguments):
        command = [sys.executable, "-c", ASKER, *map(str, arguments)]
        started.append(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield asker
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
