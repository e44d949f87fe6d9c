"""An NLI model as a classifier: as it is, or calibrated on gold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from famulus_pipeline.classifiers.fast.classifier import Counts, FastClassifier
from famulus_pipeline.classifiers.nli import cells
from famulus_pipeline.classifiers.nli.cells import Evidence, Floats, Labels
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.classifiers.regression import Matrix, fit_regression

TOO_LONG = "The pair is too long for the model, and a part of it might mean something else."
PENALTY = 0.6
#: Beside a row of TF-IDF, whose length is 1: the scale of a score, and the length of a state.
_SCALE, _STATE_LENGTH = 0.3, 1.5


@dataclass(frozen=True)
class Encoded:
    """The model's evidence on pairs, and how their words differ."""

    evidence: Evidence
    states: NDArray[np.float16]
    """By pair, direction and dimension."""
    counts: Counts

    def __getitem__(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.evidence[rows], self.states[rows], self.counts[rows])


class NliClassifier:
    """Untrained, it reads the cells off the scores. Calibration fits a new last layer."""

    version = "1"
    works_untrained = True

    def __init__(self, scorer: NliScorer) -> None:
        self._scorer = scorer

    @property
    def properties(self) -> dict[str, Any]:
        scorer = self._scorer
        return {"model": scorer.model, "revision": scorer.revision, "engine": scorer.engine}

    @property
    def loading_seconds(self) -> float:
        return self._scorer.loading_seconds

    def predict(self, questions: pl.DataFrame) -> pl.DataFrame:
        evidence = cells.gather(self._scorer, questions)
        labels = cells.guarded(cells.three_cells(evidence), evidence)
        labels = cells.with_fourth_cell(labels, evidence)
        return _answers(labels, cells.confidence(labels, evidence), evidence)

    def encode(self, questions: pl.DataFrame) -> Encoded:
        evidence = cells.gather(self._scorer, questions)
        directions = [("sentence", "probe"), ("probe", "sentence")]
        states = [self._scorer.states(questions.select(texts).rows()) for texts in directions]
        return Encoded(evidence, np.stack(states, axis=1), FastClassifier().encode(questions))

    def learn(self, rows: Encoded, gold: Sequence[str]) -> Callable[[Encoded], pl.DataFrame]:
        weigh, width = rows.counts.weighting(), rows.states.shape[-1]
        scaler = StandardScaler().fit(rows.states.reshape(-1, width).astype(np.float32))

        def side(counts: Matrix, scores: Floats, states: NDArray[np.float16]) -> Matrix:
            state = scaler.transform(states.astype(np.float32)) * (_STATE_LENGTH / width**0.5)
            dense = sparse.csr_array(np.hstack([scores, state], dtype=np.float32))
            return sparse.hstack([weigh(counts), dense], format="csr")

        def features(rows: Encoded) -> tuple[Matrix, Matrix]:
            evidence, counts = rows.evidence, rows.counts
            forward = _scores(evidence.forward, evidence.backward, evidence)
            backward = _scores(evidence.backward, evidence.forward, evidence)
            return (
                side(counts.forward, forward, rows.states[:, 0]),
                side(counts.backward, backward, rows.states[:, 1]),
            )

        model = fit_regression(*features(rows), gold, PENALTY, steps=60)

        def predict(rows: Encoded) -> pl.DataFrame:
            evidence, likeliest = rows.evidence, model.answers(*features(rows))
            learnt = likeliest["predicted"].to_numpy().astype(np.str_)
            # Gold may lack unrelated pairs altogether, so they stay under the guard.
            apart = evidence.overlap < cells.GUARD[0][0]
            labels = np.where(apart, cells.guarded(learnt, evidence), learnt)
            labels = cells.with_fourth_cell(labels, evidence, settled=model.labels)
            sure = np.where(labels == learnt, likeliest["confidence"].to_numpy(), np.nan)
            return _answers(labels, sure, evidence)

        return predict


def _scores(this: Floats, other: Floats, evidence: Evidence) -> Floats:
    """One direction's verdicts, alone and with each verdict of the other."""
    together = (this[:, :, None] * other[:, None, :]).reshape(-1, 9)
    log_odds = np.log(np.maximum(this, 1e-6)) / 3
    columns = [log_odds, this, together, this * evidence.overlap[:, None], evidence.exhaustive]
    scores: Floats = np.nan_to_num(np.column_stack(columns))
    return scores * _SCALE


def _answers(labels: Labels, confidence: Floats, evidence: Evidence) -> pl.DataFrame:
    too_long = evidence.too_long
    return pl.DataFrame(
        {
            "predicted": np.where(too_long, "abstain", labels),
            "confidence": pl.Series(np.where(too_long, np.nan, confidence)).round(4).fill_nan(None),
            "detail": [TOO_LONG if cut else None for cut in too_long],
            "cached": evidence.cached,
        }
    )
