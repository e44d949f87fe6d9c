"""An NLI model as the judge of passages.

Asked plainly, such a model calls half of all unrelated sentences contradictory, and many a true
paraphrase neutral. But it seldom mistakes the side. So there are two questions: whether a passage
bears on the claim, which the signals of the search help to answer, and only then on which side.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, logsumexp

from famulus_pipeline.classifiers.nli.classifier import TOO_LONG
from famulus_pipeline.classifiers.nli.scores import CONTRADICTION, ENTAILMENT, NEUTRAL, NliScorer
from famulus_pipeline.logic.relations import INDEPENDENT
from famulus_pipeline.project.tables import ANSWERS, conform
from famulus_pipeline.search.modern_spelling import modernised
from famulus_pipeline.search.relevance import Means, log_odds

Floats = NDArray[np.float64]

SIDE_UNCLEAR = "It seems to bear on the claim, but the model cannot tell on which side."

#: The least share of the odds that makes a hit, where some passage surely settles the claim and
#: where surely none does. A wrong hit misleads most where it is the only one.
LEAST_SHARE = 0.03, 0.35
#: Odds that make a hit whatever the other passages have, for a book may say a thing many times.
SURE = 5.0
#: On the log odds of for and against: the model's leaning to against, and the least that decides.
LEANING, LEAST_MARGIN = 0.5, 0.5
#: How much of the sentence before is read, and its part in the side.
_CHARACTERS_BEFORE, _WEIGHT_OF_CONTEXT = 200, 0.3


def judge_by_nli(scorer: NliScorer, passages: pl.DataFrame, means: Means) -> pl.DataFrame:
    """``ANSWERS`` for shortlists that follow one another. The claim is in the column ``probe``."""
    passages = with_verdicts(scorer, passages)
    odds = log_odds(passages, means).to_numpy()
    by_claim = np.split(odds, np.cumsum(passages["probe"].rle().struct["len"])[:-1])
    shares, hits = (np.hstack(list(map(each, by_claim))) for each in (shares_of, bearing))
    lead = passages["lead"].to_numpy().copy()
    # Only the side gains from context. Whether a passage bears must not be its neighbour's merit.
    leaning = passages["before"].is_not_null() & passages["standalone"].ne_missing(True)
    rows = np.flatnonzero(hits & leaning.to_numpy())
    joined = pl.concat_str(pl.col("before").str.tail(_CHARACTERS_BEFORE), "reading", separator=" ")
    in_context = with_verdicts(scorer, passages[rows].with_columns(reading=joined))["lead"]
    lead[rows] += _WEIGHT_OF_CONTEXT * np.nan_to_num(in_context.to_numpy() - lead[rows])

    cases = [np.isnan(lead), ~hits, np.abs(lead) < LEAST_MARGIN, lead > 0]
    labels = np.select(cases, ["abstain", INDEPENDENT, "abstain", "entails"], "contrary")
    details = np.select(cases[:3], [TOO_LONG, "", SIDE_UNCLEAR], "")
    sure = np.where(hits, np.maximum(shares, expit(odds - SURE)) * expit(np.abs(lead)), np.nan)
    answers = {
        "predicted": labels,
        "confidence": pl.Series(sure).round(4).fill_nan(None),
        "detail": pl.Series(details).replace("", None),
    }
    return conform(pl.DataFrame(answers), ANSWERS)


def with_verdicts(scorer: NliScorer, passages: pl.DataFrame) -> pl.DataFrame:
    """With two log odds: ``decided``, of a side against neutral, and ``lead``, of for."""
    pairs = list(zip(modernised(passages), passages["probe"], strict=True))
    logs = np.log(scorer.score(pairs).probabilities.clip(1e-6))
    decided = logs[:, [ENTAILMENT, CONTRADICTION]].max(axis=1) - logs[:, NEUTRAL]
    lead = logs[:, ENTAILMENT] - logs[:, CONTRADICTION] + LEANING
    return passages.with_columns(decided=np.nan_to_num(decided), lead=lead)


def shares_of(odds: Floats) -> Floats:
    """The chance of each passage to be the one sought. The rest is the chance that none is."""
    shares: Floats = np.exp(odds - logsumexp([0, *odds]))
    return shares


def bearing(odds: Floats) -> NDArray[np.bool_]:
    """Which of a claim's passages bear on it, given the log odds of each."""
    shares = shares_of(odds)
    hits: NDArray[np.bool_] = shares > np.interp(1 - shares.sum(), (0, 1), LEAST_SHARE)
    return hits | (odds > SURE)
