import polars as pl
import pytest

from famulus_pipeline.runs.making import rescore
from famulus_pipeline.runs.store import TEXTS, load_predictions, save_answers
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

ANSWERS = answered(benchmark(20), 0.7, 0).with_columns(answer_keys=pl.lit(["a", "b"]))


def test_the_same_answers_get_the_same_name_however_they_lie_in_memory(tmp_path):
    in_pieces = pl.concat([ANSWERS[:7], ANSWERS[7:]], rechunk=False)
    assert save_answers(tmp_path, in_pieces) == save_answers(tmp_path, ANSWERS)


@pytest.mark.parametrize(
    "change",
    [{"sentence": "x"}, {"predicted": "error"}, {"answer_keys": ["a", "c"]}, {"confidence": 0.1}],
)
def test_answers_that_differ_in_one_value_never_overwrite_each_other(tmp_path, change):
    last = ANSWERS[-1].with_columns(**{name: pl.lit(value) for name, value in change.items()})
    changed = pl.concat([ANSWERS[:-1], last], how="vertical_relaxed")
    assert save_answers(tmp_path, changed) != save_answers(tmp_path, ANSWERS)


def test_predictions_without_their_texts_are_otherwise_the_same(tmp_path):
    record = store_run(tmp_path, "a", ANSWERS)
    whole, bare = (load_predictions(tmp_path, record, texts=texts) for texts in (True, False))
    assert bare.drop(TEXTS).equals(whole.drop(TEXTS))
    assert bare["sentence"].is_null().all() and whole["sentence"].is_not_null().all()


def test_a_rescored_run_takes_a_new_name_and_privacy_and_keeps_its_predictions(make_project):
    project = make_project()
    parent = store_run(project.runs, "a", ANSWERS)
    run = rescore(project, parent, {"collection": "letters", "private": True})
    assert (run.predictions, run.private) == (parent.predictions, True)
    assert set(load_predictions(project.runs, run)["collection"]) == {"letters"}
    slices = run.metrics["slices"]
    assert (list(slices["collection"]), slices["rule"]) == (["letters"], {})
