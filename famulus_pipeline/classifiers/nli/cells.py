"""From an NLI model's verdicts to the four cells, and so to a label.

TF is impossible if S entails P, and FT if P entails S. TT is impossible if they contradict each
other. FF is impossible if not-S entails P or, which is the same claim, not-P entails S; so the
model is asked about each sentence denied as a whole, which leaves its own negations and
quantifiers in their scope.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.classifiers.nli.scores import CONTRADICTION, ENTAILMENT, NliScorer
from famulus_pipeline.classifiers.words.sentences import word_pairs
from famulus_pipeline.logic.relations import CELLS, INDEPENDENT, RELATIONS

Floats = NDArray[np.float64]
Labels = NDArray[np.str_]

DENIALS = {
    "de": "Es ist nicht wahr, dass ",
    "en": "It is not true that ",
    "fr": "Il n'est pas vrai que ",
    "la": "Non est verum quod ",
}

#: Entailment is one verdict of three, and contradiction has been ruled out by then.
ENTAILS = 1 / 3
#: For TT and FF, of the mean over both directions.
EXCLUDES = 1 / 2
#: NLI models learnt from pairs about one scene, and take a change of subject for a contradiction.
#: So the fewer terms two sentences share, the surer the model must be: overlaps, and how sure.
GUARD = (0.25, 0.6), (0.98, 0.0)
#: Sentences that can both be true are asked about FF only from this overlap on.
SAME_MATTER = 0.5

_WITH_FF = {"contrary": "contradictory", INDEPENDENT: "subcontrary"}


@dataclass(frozen=True)
class Evidence:
    """What the model said of each pair. NaN stands for a pair that is too long."""

    forward: Floats
    """The probabilities of its verdicts for (S, P)."""
    backward: Floats
    exhaustive: Floats
    """That FF is impossible; 0 where it was not asked."""
    overlap: Floats
    """The share of the shorter sentence's terms that the other has too."""
    cached: NDArray[np.bool_]

    def __getitem__(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def too_long(self) -> NDArray[np.bool_]:
        return np.isnan(self.forward[:, 0] + self.backward[:, 0] + self.exhaustive)


def gather(scorer: NliScorer, questions: pl.DataFrame) -> Evidence:
    """Ask both directions, and then FF where it could change the label."""
    pairs = list(questions.select("sentence", "probe").iter_rows())
    scores = scorer.score([*pairs, *(pair[::-1] for pair in pairs)])
    overlap = [
        len(one.terms & other.terms) / max(min(len(one.terms), len(other.terms)), 1)
        for one, other in word_pairs(questions)
    ]
    forward, backward = np.split(scores.probabilities, 2)
    cached = np.logical_and(*np.split(scores.cached, 2))
    evidence = Evidence(forward, backward, np.zeros(len(pairs)), np.array(overlap), cached)

    # If one sentence entails the other, both are false wherever the weaker one is.
    labels = guarded(three_cells(evidence), evidence)
    undecided = (labels == "contrary") | (labels == INDEPENDENT) & (evidence.overlap >= SAME_MATTER)
    rows = np.flatnonzero(undecided & ~evidence.too_long)
    asked = [
        (DENIALS.get(language, DENIALS["en"]) + premise, hypothesis)
        for sentence, probe, language in questions["sentence", "probe", "language"][rows].rows()
        for premise, hypothesis in [(sentence, probe), (probe, sentence)]
    ]
    denied = scorer.score(asked)
    evidence.exhaustive[rows] = denied.probabilities[:, ENTAILMENT].reshape(-1, 2).mean(axis=1)
    evidence.cached[rows] &= denied.cached.reshape(-1, 2).all(axis=1)
    return evidence


def three_cells(evidence: Evidence) -> Labels:
    """The labels by TT, TF and FT, as if FF were always possible."""
    tt, tf, ft = _impossibilities(evidence)
    return np.select(
        [tt > EXCLUDES, (tf > ENTAILS) & (ft > ENTAILS), tf > ENTAILS, ft > ENTAILS],
        ["contrary", "equivalent", "entails", "entailed_by"],
        INDEPENDENT,
    )


def with_fourth_cell(labels: Labels, evidence: Evidence, settled: tuple[str, ...] = ()) -> Labels:
    """Add FF where the model finds it impossible, unless gold has ``settled`` that label."""
    for without, with_ff in _WITH_FF.items():
        if with_ff not in settled:
            exhaustive = (labels == without) & (evidence.exhaustive > EXCLUDES)
            labels = np.where(exhaustive, with_ff, labels)
    return labels


def guarded(labels: Labels, evidence: Evidence) -> Labels:
    """``independent`` in place of each relation that the model is not sure enough of."""
    forward, backward = evidence.forward, evidence.backward
    sure = np.select(
        [np.isin(labels, ["contrary", "contradictory"]), labels == "subcontrary"],
        [np.minimum(forward, backward)[:, CONTRADICTION], evidence.exhaustive],
        np.maximum(forward, backward)[:, ENTAILMENT],
    )
    return np.where(sure >= np.interp(evidence.overlap, *GUARD), labels, INDEPENDENT)


def confidence(labels: Labels, evidence: Evidence) -> Floats:
    """The model's probability for the cell of each label that it is least sure of."""
    cells = np.column_stack([*_impossibilities(evidence), evidence.exhaustive])
    claimed = [[cell in RELATIONS[label].impossible for cell in CELLS] for label in labels]
    least: Floats = np.where(claimed, cells, 1 - cells).min(axis=1)
    return least


def _impossibilities(evidence: Evidence) -> tuple[Floats, Floats, Floats]:
    forward, backward = evidence.forward, evidence.backward
    return (
        (forward[:, CONTRADICTION] + backward[:, CONTRADICTION]) / 2,
        forward[:, ENTAILMENT],
        backward[:, ENTAILMENT],
    )
