import pytest

from famulus_pipeline.llm.session import Session
from famulus_pipeline_tests.llm.questions import question
from famulus_pipeline_tests.mock_llm import MockLlm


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
