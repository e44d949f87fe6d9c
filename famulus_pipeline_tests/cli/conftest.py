import pytest

from famulus_pipeline_tests.mock_llm import MockLlm


@pytest.fixture
def serve(monkeypatch):
    def start(reply, **options):
        servers.append(MockLlm(reply, **options).__enter__())
        monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", servers[-1].url)
        return servers[-1]

    servers = []
    yield start
    for server in servers:
        server.__exit__()
