"""What the review page is told about a list and a pair, and what is hidden from it."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from famulus_pipeline.gold.verdicts import (
    NOTED,
    Texts,
    Verdict,
    blind_verdicts,
    current_notes,
    current_verdicts,
    given_by,
)
from famulus_pipeline.logic.relations import (
    CELLS,
    RELATIONS,
    gold_of,
    known_cells,
    labels_fitting,
    labels_in,
)
from famulus_pipeline.review.agreement import disagreements, outcome
from famulus_pipeline.review.evidence import TEXTS, Evidence, Pair, texts_of
from famulus_pipeline.review.lists import DISAGREEMENTS, HITS, PairList
from famulus_pipeline.review.queue import reasons

#: The page writes four cells as four marks: impossible, possible, or left open.
_MARKS = {True: "x", False: "o", None: "?"}

View = dict[str, Any]


class Progress:
    """How far one reviewer has come in a list."""

    def __init__(self, pairs: PairList, verdicts: Sequence[Verdict], reviewer: str | None) -> None:
        self.pairs, self.verdicts = pairs, verdicts
        is_sample = pairs.origin == "sample"
        #: In a sample, each reviewer judges every pair, and sees nothing of the others.
        self.visible = given_by(verdicts, reviewer) if is_sample else verdicts
        self.holding = current_verdicts(self.visible)
        self.disputes = disagreements(verdicts) if pairs.name == DISAGREEMENTS else {}
        self._done: Mapping[Texts, Verdict] = (
            blind_verdicts(self.visible) if is_sample else self.holding
        )

    def is_open(self, pair: Pair) -> bool:
        """Whether it still needs a verdict."""
        return texts_of(pair) not in self._done or texts_of(pair) in self.disputes

    def is_hidden(self, pair: Pair) -> bool:
        """Whoever has seen the gold or an answer is drawn to it, and would find too few errors."""
        return self.pairs.origin in ("sample", "ask") and self.is_open(pair)

    def next_open(self, start: int = 0) -> int:
        """The first pair from ``start`` on that needs a verdict, else the end of the list."""
        pairs = self.pairs.pairs
        return next((n for n in range(start, len(pairs)) if self.is_open(pairs[n])), len(pairs))

    def version(self, pair: Pair) -> str:
        """Changes whenever the pair gets or loses a verdict."""
        texts = texts_of(pair)
        return str(sum(v.pair == texts and v.gold_status != NOTED for v in self.visible))

    def summary(self, index: int) -> View:
        """The view of the list, without a pair."""
        judged = sum(not self.is_open(pair) for pair in self.pairs.pairs)
        about = {"list": self.pairs.name, "total": self.pairs.total, "judged": judged}
        return about | {"sample": self.pairs.origin == "sample", "index": index, "pair": None}


def catalogue() -> View:
    """The label that follows from each way of marking the cells, and what each label means."""
    labels = {}
    for values in product(_MARKS, repeat=len(CELLS)):
        known = {c: value for c, value in zip(CELLS, values, strict=True) if value is not None}
        if known and (fitting := labels_fitting(known)):
            labels["".join(_MARKS[value] for value in values)] = gold_of(fitting)
    return {"labels": labels, "meanings": {label: of.meaning for label, of in RELATIONS.items()}}


def pair_view(evidence: Evidence, progress: Progress, index: int) -> View:
    """One pair with its note and, unless they are hidden, its gold, verdict and answers."""
    pair = progress.pairs.pairs[index]
    texts, hidden = texts_of(pair), progress.is_hidden(pair)
    noted = (v for v in progress.visible if not hidden or v.gold_status == NOTED or v.blind)
    shown = {
        **{name: pair[name] for name in (*TEXTS, "language", "collection", "document")},
        "key": progress.pairs.keys[index],
        "version": progress.version(pair),
        "note": current_notes(noted).get(texts, ""),
    }
    if hidden:
        return shown | {"cells": _MARKS[False] * len(CELLS)}
    verdict, opinions = progress.holding.get(texts), progress.disputes.get(texts, [])
    label = verdict.label if verdict else pair["gold"]
    known = known_cells(labels_in(label))
    shown |= {
        "label": label,
        "cells": "".join(_MARKS[known.get(cell)] for cell in CELLS),
        "verdict": _opinion(verdict) if verdict and not opinions else None,
        "opinions": [_opinion(each) for each in opinions],
    }
    if progress.pairs.name == HITS:
        return shown | {"answers": [{name: pair[name] for name in ("classifier", "predicted")}]}
    about = "gold", "gold_status", "role", "rule", "near_miss", "contested"
    return shown | {
        **{name: pair.get(name) for name in about},
        "reasons": reasons(pair) if "doubt" in pair else [],
        "answers": evidence.answers_to(pair),
    }


def _opinion(verdict: Verdict) -> View:
    return {"outcome": outcome(verdict), "reviewer": verdict.reviewer, "note": verdict.note}
