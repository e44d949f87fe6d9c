"""TF-IDF over hashed features, learnt from a fold's training pairs alone."""

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from famulus_pipeline.classifiers.regression import Matrix


class Weighting:
    """Keeps the features that recur in training, and gives rows of unit length."""

    def __init__(self, counts: Matrix) -> None:
        occurrences = np.bincount(counts.indices, minlength=1)
        self._kept = np.flatnonzero(occurrences >= min(2, occurrences.max()))
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(self._select(counts))

    def __call__(self, counts: Matrix) -> Matrix:
        return self._tfidf.transform(self._select(counts), copy=False)

    def _select(self, counts: Matrix) -> Matrix:
        return counts[:, self._kept].astype(np.float32)
