"""A project as format 1 stores it. The archive is never made anew: later versions must open it."""

import shutil
from pathlib import Path

import pytest

from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.runs.record import run_ids
from famulus_pipeline.runs.store import load_predictions, load_run
from famulus_pipeline.scoring.metrics import score


@pytest.fixture
def project(home):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), home)
    return Project.open(home, {})


def test_every_run_opens_with_its_predictions_its_scores_and_its_paid_answers(project):
    records = [load_run(project.runs, run_id) for run_id in run_ids(project.runs)]
    assert sorted(record.parent is None for record in records) == [False, True, True]
    for record in records:
        predictions = load_predictions(project.runs, record)
        assert score(predictions, record.classes)["accuracy"] == record.metrics["accuracy"]
        keys = set(predictions["answer_keys"].explode())
        with AnswerCache(project) as cache:
            assert set(cache.get(keys)) == keys


def test_probes_imports_verdicts_and_a_pending_edit_all_reach_the_benchmark(project):
    settings = project.home / "famulus.toml"
    settings.write_text(settings.read_text().replace('"writer"', '"rules"'))
    targets = [Partition("benchmark", name) for name in ("kepler", "own")]
    update(project.reopened(), Scope(targets)).raise_if_incomplete()
    assert len(load_table(project, "kepler", "benchmark-probes").filter(generator="writer")) == 4
    assert load_table(project, "own", "pairs")["gold"].to_list() == ["entails"] * 3
    assert [verdict.gold_status for verdict in read_verdicts(project)] == ["human", "rejected"]


def test_its_leaderboard_and_its_frozen_result_print_the_same_tables(project, famulus):
    stored, frozen = famulus("report"), famulus("report", "--frozen", "frozen/paper.zip")
    assert (stored.returncode, frozen.returncode) == (0, 0)
    assert "llm:judge" in stored.stdout
    assert stored.stdout == frozen.stdout
