"""Logistic regression that knows the logic of pairs.

scikit-learn's cannot do two things needed here. Gold may be a *set* of labels, so the likelihood
is that of the set. And what speaks for a label on (S, P) speaks for its converse on (P, S), so
the two share their weights, which also makes the answers to both orders agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from famulus_pipeline.logic.relations import LABELS, RELATIONS, converse, labels_in

#: A row a pair, dense or sparse.
Matrix = Any


@dataclass(frozen=True)
class Regression:
    """A fitted model. ``backward`` holds the features of (P, S), where ``forward`` has (S, P)."""

    labels: tuple[str, ...]
    converses: list[int]
    """For each label, the column of its converse."""
    weights: NDArray[np.float32]

    def probabilities(self, forward: Matrix, backward: Matrix | None) -> NDArray[np.float32]:
        """A column for each of ``labels``."""
        # Stored label by label, since numpy is slow to sum over many short rows.
        scores = np.asfortranarray(forward @ self.weights)
        if backward is not None:
            scores += (backward @ self.weights)[:, self.converses]
        probabilities: NDArray[np.float32] = softmax(scores, axis=1)
        return probabilities

    def answers(self, forward: Matrix, backward: Matrix | None) -> pl.DataFrame:
        """The likeliest label of each pair, with its probability."""
        probabilities = self.probabilities(forward, backward)
        return pl.DataFrame(
            {
                "predicted": pl.Series(self.labels).gather(probabilities.argmax(axis=1)),
                "confidence": probabilities.max(axis=1).astype(np.float64).round(4),
            }
        )


def fit_regression(
    forward: Matrix, backward: Matrix | None, gold: Sequence[str], penalty: float, steps: int = 30
) -> Regression:
    """Maximise the likelihood of the gold, less ``penalty`` times half the squared weights."""
    kinds, kind_of = np.unique(gold, return_inverse=True)
    sets = [set(labels_in(kind)) for kind in kinds]
    mirrored = [] if backward is None else [set(map(converse, labels)) for labels in sets]
    stand_in = _stand_ins(sets + mirrored)
    labels = tuple(dict.fromkeys(stand_in.values()))
    converses = [labels.index(stand_in[converse(label)]) for label in labels] if mirrored else []
    accepted = np.asfortranarray(np.array([[n in each for n in labels] for each in sets])[kind_of])
    shape = forward.shape[1], len(labels)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        model = Regression(labels, converses, flat.reshape(shape).astype(np.float32))
        probabilities = model.probabilities(forward, backward) + np.float32(1e-30)
        right = probabilities * accepted
        likelihood = right.sum(axis=1, keepdims=True)
        errors = np.ascontiguousarray(probabilities - right / likelihood)
        gradient = forward.T @ errors
        if backward is not None:
            gradient += backward.T @ errors[:, converses]
        cost = penalty * (flat @ flat) / 2 - np.log(likelihood).sum(dtype=np.float64)
        return cost, gradient.ravel() + penalty * flat

    # One thread sums in one order, so that the weights do not depend on the number of cores.
    with threadpool_limits(1, "blas"):
        options = {"maxiter": steps, "maxcor": 5}
        best = minimize(
            loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options
        )
    return Regression(labels, converses, best.x.reshape(shape).astype(np.float32))


def _stand_ins(sets: list[set[str]]) -> dict[str, str]:
    """For each label in the gold, the one that claims least of those it is never told from."""
    weakest: dict[tuple[bool, ...], str] = {}
    return {
        label: weakest.setdefault(membership, label)
        for label in sorted(LABELS, key=lambda label: len(RELATIONS[label].impossible))
        if any(membership := tuple(label in labels for labels in sets))
    }
