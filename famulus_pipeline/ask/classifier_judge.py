"""Any other classifier as the judge of passages. It sees them as it sees a benchmark."""

from functools import partial

import polars as pl

from famulus_pipeline.classifiers.registry import learns, make_classifier
from famulus_pipeline.classifiers.training import answer_questions
from famulus_pipeline.corpus.declared import choose_collections
from famulus_pipeline.llm.session import Session
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import ClassifierSpec
from famulus_pipeline.project.tables import PAIRS, QUESTIONS, conform

#: Lists that a classifier is fitted on. More would cost the user's time and gain little.
_TRAINING_LISTS = 3000


def training_pairs(state: State, spec: ClassifierSpec) -> pl.DataFrame | None:
    """For a classifier that learns, the gold about meaning in its training set or the project.

    Rule gold would teach it to look for quotations, and a claim is none.
    """
    if not learns(state.project, spec):
        return None
    names = choose_collections(state.collections, spec.train_on or state.collections)
    built = [name for name in names if state.intact(Partition("benchmark", name))]
    tables = [conform(load_table(state.project, name, "pairs"), PAIRS) for name in built]
    pairs = pl.concat([PAIRS.to_frame(), *tables]).filter(pl.col("board") != "constructed")
    if pairs.is_empty() or (spec.train_on and built != names):
        raise InputError(
            f"{spec.name} has no gold to learn from, for rule gold does not count here. Import "
            "some, or let a model write probes, and run `famulus-logic refresh`."
        )
    # Ids are hashes, so the first are a random draw. A named training set is used as it was scored.
    drawn = pl.col("probe_id").rank("dense") <= _TRAINING_LISTS
    return pairs if spec.train_on else pairs.filter(drawn)


def judge_by_classifier(
    session: Session,
    spec: ClassifierSpec,
    passages: pl.DataFrame,
    training: pl.DataFrame | None,
    *,
    private: bool,
) -> pl.DataFrame:
    """``ANSWERS`` for the shortlists of any claims, in lists as long as the benchmark's."""
    task, number = session.project.settings.task, pl.int_range(pl.len()).over("probe")
    length = 1 + task.same_doc_distractors + task.other_doc_distractors
    questions = passages.with_columns(position=number % length, sentence="reading").with_columns(
        probe_id=(pl.col("position") == 0).cum_sum()
    )
    make = partial(make_classifier, session.project, spec, session, private=private)
    return answer_questions(make, spec, conform(questions, QUESTIONS), training)
