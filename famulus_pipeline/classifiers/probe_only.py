"""The baseline that never reads the sentence. What it gets right, the probes give away."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import polars as pl
from sklearn.feature_extraction.text import HashingVectorizer

from famulus_pipeline.classifiers.regression import Matrix, fit_regression
from famulus_pipeline.classifiers.weighting import Weighting

PENALTY = 0.1


class ProbeOnlyClassifier:
    """TF-IDF of the probe's words and word pairs, and logistic regression."""

    version = "1"
    properties: ClassVar[dict[str, Any]] = {"penalty": PENALTY}

    def encode(self, questions: pl.DataFrame) -> Matrix:
        # The marks show where a wording stands, and give every probe one feature in common.
        marked = ("_start_ " + questions["probe"] + " _end_").to_list()
        return HashingVectorizer(
            token_pattern=r"\w+", ngram_range=(1, 2), alternate_sign=False, norm=None, binary=True
        ).transform(marked)

    def learn(self, rows: Matrix, gold: Sequence[str]) -> Callable[[Matrix], pl.DataFrame]:
        weigh = Weighting(rows)
        model = fit_regression(weigh(rows), None, gold, PENALTY)
        return lambda rows: model.answers(weigh(rows), None)
