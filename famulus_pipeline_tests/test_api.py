"""The top-level names: their examples, and the manual's page in a real Jupyter kernel."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import famulus_pipeline as famulus
from famulus_pipeline.project.scaffold import add_sample
from famulus_pipeline.project.shelf import load_table

MANUAL = Path(__file__).parents[1] / "docs/python.md"


@pytest.fixture(scope="module")
def _built_once(tmp_path_factory):
    add_sample(folder := tmp_path_factory.mktemp("sample"))
    famulus.refresh(project=folder)
    return folder


@pytest.fixture
def sample(home, _built_once):
    shutil.copytree(_built_once, home, dirs_exist_ok=True)


def test_every_name_has_an_example_that_runs(sample):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for name in ["", *famulus.__all__]:
        text = (getattr(famulus, name) if name else famulus).__doc__
        examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
        failed, attempted = runner.run(examples)
        assert attempted and not failed, name


def test_the_manuals_page_runs_in_a_notebook(sample, tmp_path, monkeypatch):
    for name in "JUPYTER_DATA_DIR", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    manager, kernel = start_new_kernel(startup_timeout=300)
    shown = []
    try:
        for cell in re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL):
            reply = kernel.execute_interactive(cell, timeout=300, output_hook=shown.append)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
    tables = [each["content"].get("data", {}).get("text/html", "") for each in shown]
    assert sum("<table" in table for table in tables) == 3


def test_the_import_loads_nothing_and_a_subpackage_does_not_hide_its_function():
    script = (
        "import sys, famulus_pipeline as famulus\n"
        "assert not {'polars', 'pydantic', 'dagster'} & set(sys.modules)\n"
        "from famulus_pipeline.ask import ask\n"
        "assert famulus.ask is ask and 'dagster' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_unknown_table_lists_the_known_ones():
    with pytest.raises(famulus.FamulusError, match=r"no table pair\. The tables are: sample, "):
        load_table(famulus.open_project(), "sternwarte", "pair")
