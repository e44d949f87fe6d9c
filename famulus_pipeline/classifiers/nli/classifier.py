"""An NLI model as a classifier: as it is, or calibrated on gold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from famulus_pipeline.classifiers.fast.classifier import Counts, FastClassifier
from famulus_pipeline.classifiers.nli import cells
from famulus_pipeline.classifiers.nli.cells import Evidence, Floats, Labels
from famulus_pipeline.classifiers.nli.scores import NliScorer
from famulus_pipeline.classifiers.regression import Matrix, fit_regression

TOO_LONG = "The pair is too long for the model, and a part of it might mean something else."
PENALTY = 0.2
#: Brings the model's scores to the scale of a row of TF-IDF, whose length is 1.
_SCALE = 0.3


@dataclass(frozen=True)
class Encoded:
    """The model's evidence on pairs, and how their words differ."""

    evidence: Evidence
    counts: Counts

    def __getitem__(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.evidence[rows], self.counts[rows])


class NliClassifier:
    """Untrained, it reads the cells off the scores. Calibration weighs them beside the words."""

    version = "1"
    works_untrained = True

    def __init__(self, scorer: NliScorer) -> None:
        self._scorer = scorer

    @property
    def properties(self) -> dict[str, Any]:
        return {"model": self._scorer.model, "revision": self._scorer.revision}

    @property
    def loading_seconds(self) -> float:
        return self._scorer.loading_seconds

    def predict(self, questions: pl.DataFrame) -> pl.DataFrame:
        evidence = cells.gather(self._scorer, questions)
        labels = cells.guarded(cells.three_cells(evidence), evidence)
        labels = cells.with_fourth_cell(labels, evidence)
        return _answers(labels, cells.confidence(labels, evidence), evidence)

    def encode(self, questions: pl.DataFrame) -> Encoded:
        return Encoded(cells.gather(self._scorer, questions), FastClassifier().encode(questions))

    def learn(self, rows: Encoded, gold: Sequence[str]) -> Callable[[Encoded], pl.DataFrame]:
        weigh = rows.counts.weighting()

        def features(rows: Encoded) -> tuple[Matrix, Matrix]:
            evidence, counts = rows.evidence, rows.counts
            forward = _scores(evidence.forward, evidence.backward, evidence)
            backward = _scores(evidence.backward, evidence.forward, evidence)
            return (
                sparse.hstack([weigh(counts.forward), forward], format="csr"),
                sparse.hstack([weigh(counts.backward), backward], format="csr"),
            )

        model = fit_regression(*features(rows), gold, PENALTY, steps=100)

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


def _scores(this: Floats, other: Floats, evidence: Evidence) -> Matrix:
    """One direction's verdicts, alone and with each verdict of the other."""
    together = (this[:, :, None] * other[:, None, :]).reshape(-1, 9)
    log_odds = np.log(np.maximum(this, 1e-6)) / 3
    columns = [log_odds, this, together, this * evidence.overlap[:, None], evidence.exhaustive]
    return sparse.csr_array(np.nan_to_num(np.column_stack(columns)) * _SCALE, dtype=np.float32)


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
