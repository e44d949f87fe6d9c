"""Which edits of the package make which stage stale, tried on a copy of it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import famulus_pipeline

VERSIONS = """
from famulus_pipeline.project.code import code_version
for stage in "sentences", "probes", "benchmark", "runs":
    print(stage, code_version(f"famulus_pipeline.pipeline.stages.{stage}"))
"""


@pytest.fixture(scope="module")
def changed_by(tmp_path_factory):
    package = tmp_path_factory.mktemp("copy") / "famulus_pipeline"
    shutil.copytree(Path(famulus_pipeline.__file__).parent, package)

    def versions():
        command = [sys.executable, "-c", VERSIONS]
        done = subprocess.run(
            command, cwd=package.parent, capture_output=True, text=True, check=True
        )
        return {tuple(line.split()) for line in done.stdout.splitlines()}

    before = versions()

    def edit(file, added):
        text = (package / file).read_text("utf-8")
        (package / file).write_text(text + added, "utf-8")
        try:
            return {stage for stage, _ in versions() - before}
        finally:
            (package / file).write_text(text, "utf-8")

    return edit


@pytest.mark.parametrize(
    ("file", "added", "stale"),
    [
        ("pipeline/stages/benchmark.py", "\nLIMIT = 1\n", {"benchmark"}),
        ("gold/distractors.py", "\nLIMIT = 1\n", {"benchmark"}),
        ("gold/distractors.py", '\n# A comment.\n"""And a docstring."""\n', set()),
        ("corpus/inspection.py", "\nLIMIT = 1\n", set()),
    ],
)
def test_only_an_edit_that_can_change_a_result_counts(changed_by, file, added, stale):
    assert changed_by(file, added) == stale


def test_a_prompt_counts_for_the_stages_that_may_send_it(changed_by):
    prompt = next((Path(famulus_pipeline.__file__).parent / "judges/prompts").glob("*.txt"))
    assert changed_by(f"judges/prompts/{prompt.name}", "Be brief.") == {"probes", "runs"}
