import pytest

from famulus_pipeline_tests.cluster.institute import judge
from famulus_pipeline_tests.cluster.machines import Redis
from famulus_pipeline_tests.mock_llm import MockLlm
from famulus_pipeline_tests.postgres_server import postgres, postgres_server  # noqa: F401


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def model():
    with MockLlm(judge) as server:
        yield server
