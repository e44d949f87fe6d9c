"""Features of each pair, hashed once; then a vocabulary, weights and a model for each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from famulus_pipeline.classifiers.fast.features import describe
from famulus_pipeline.classifiers.regression import Matrix, fit_regression
from famulus_pipeline.classifiers.weighting import Weighting
from famulus_pipeline.classifiers.words.sentences import word_pairs

PENALTY = 0.3


@dataclass(frozen=True)
class Counts:
    """Feature counts of pairs, as seen from the sentence and from the probe."""

    forward: Matrix
    backward: Matrix

    def __getitem__(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.forward[rows], self.backward[rows])

    def turned(self) -> Self:
        """The same pairs with sentence and probe exchanged."""
        return type(self)(self.backward, self.forward)

    def weighting(self) -> Weighting:
        """TF-IDF as these pairs teach it, one for both sides."""
        return Weighting(sparse.vstack([self.forward, self.backward], format="csr"))


class FastClassifier:
    """TF-IDF and logistic regression on what tells the two sentences of a pair apart."""

    version = "1"
    properties: ClassVar[dict[str, Any]] = {"penalty": PENALTY}

    def encode(self, questions: pl.DataFrame) -> Counts:
        hasher = FeatureHasher(input_type="string", alternate_sign=False, dtype=np.float32)
        counts = hasher.transform(
            side for pair in word_pairs(questions) for side in describe(*pair)
        )
        return Counts(counts[::2], counts[1::2])

    def learn(self, rows: Counts, gold: Sequence[str]) -> Callable[[Counts], pl.DataFrame]:
        weigh = rows.weighting()
        model = fit_regression(weigh(rows.forward), weigh(rows.backward), gold, PENALTY)
        return lambda rows: model.answers(weigh(rows.forward), weigh(rows.backward))
