import shutil

import pytest

from famulus_pipeline.ask import ask
from famulus_pipeline_tests.ask.archive import CLAIM, write_project
from famulus_pipeline_tests.mock_llm import MockLlm


@pytest.fixture(scope="session")
def _indexed(tmp_path_factory):
    write_project(folder := tmp_path_factory.mktemp("indexed"))
    ask(CLAIM, classifier="eager:All", dry_run=True, project=folder)
    return folder


@pytest.fixture
def archive(home, _indexed):
    shutil.copytree(_indexed, home, dirs_exist_ok=True)


@pytest.fixture
def extra(monkeypatch):
    """Call it to say whether the nli extra seems to be installed."""

    def install(there):
        found = "famulus_pipeline.classifiers.nli.models.find_spec"
        monkeypatch.setattr(found, lambda name: there or None)

    return install


@pytest.fixture
def server(monkeypatch):
    with MockLlm() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
