import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from famulus_pipeline.project.folder import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A run in the background has Ctrl-C ignored, and would pass that on to the processes under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).parents[2] / "shared"
OWN_VARIABLES = ("FAMULUS_", "PDAI_", "DAGSTER_", "OPENAI_", "ANTHROPIC_", "OPENROUTER_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty project folder as the current one, and none of the user's keys or endpoints."""
    for name in [name for name in os.environ if name.startswith(OWN_VARIABLES)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def make_project(home):
    """Write ``famulus.toml`` and open the project, with keywords as its environment."""

    def make(toml="", **env):
        (home / "famulus.toml").write_text(toml, encoding="utf-8")
        return Project.open(home, env)

    return make


@pytest.fixture(scope="session")
def shared():
    """The public corpora and gold sets, which are read in place."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the public data in {SHARED}")
    return SHARED


@pytest.fixture
def famulus(capsys):
    """Call ``famulus-logic`` in this process, and get what ``subprocess.run`` would give."""
    from famulus_pipeline.cli.main import main

    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return subprocess.CompletedProcess(words, code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def scripts():
    """The folder with the installed commands, for tests that need real processes."""
    return Path(sys.executable).parent
