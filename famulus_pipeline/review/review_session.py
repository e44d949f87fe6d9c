"""What the review page shows and does. All that it has to remember is in the verdicts' file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import polars as pl
from pydantic import BaseModel

from famulus_pipeline.gold.verdicts import (
    WITHDRAWN,
    Texts,
    Verdict,
    add_verdicts,
    check_gold,
    read_verdicts,
    standing,
)
from famulus_pipeline.logic.relations import (
    CELLS,
    RELATIONS,
    gold_of,
    known_cells,
    labels_fitting,
    labels_in,
)
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.context import Pages
from famulus_pipeline.review.evidence import IDS, TEXTS, Evidence
from famulus_pipeline.review.queue import doubtful_pairs, reasons
from famulus_pipeline.review.sample import judged_at_start, sample_order

#: The name of the queue. Every other list is the random sample of the board that it is named for.
QUEUE = "queue"
#: The page writes four cells as four marks: impossible, possible, or left open.
_MARKS = {True: "x", False: "o", None: "?"}

View = dict[str, Any]
Holding = Mapping[Texts, Verdict]


class Place(BaseModel):
    """A position in a list; by default that of its first pair without a verdict."""

    list: str = QUEUE
    index: int | None = None


class Judgement(BaseModel):
    """A verdict as the page sends it. It names its pair, since a restart renumbers the queue."""

    list: str
    probe_id: str
    sentence_id: str
    label: str | None
    """None rejects the pair."""
    note: str = ""


class ReviewSession:
    """The queue and the random samples of one sitting. It takes one call at a time."""

    def __init__(self, evidence: Evidence, *, with_sample: bool = False) -> None:
        self._evidence, self._project = evidence, evidence.project
        self._pages = Pages(evidence.project)
        self._boards: list[str] = evidence.pairs["board"].unique().sort().to_list()
        self._lists = {QUEUE: doubtful_pairs(evidence, self._holding())}
        self._first = self._boards[0] if with_sample or self._lists[QUEUE].is_empty() else QUEUE

    def setup(self) -> dict[str, Any]:
        """The lists, and the catalogue by which the label follows the cells."""
        labels = {}
        for values in product(_MARKS, repeat=len(CELLS)):
            known = {c: value for c, value in zip(CELLS, values, strict=True) if value is not None}
            if known and (fitting := labels_fitting(known)):
                labels["".join(_MARKS[value] for value in values)] = gold_of(fitting)
        return {
            "lists": [QUEUE, *self._boards],
            "first": self._first,
            "labels": labels,
            "meanings": {label: relation.meaning for label, relation in RELATIONS.items()},
        }

    def show(self, place: Place) -> View:
        """The pair at this place. A sample shows none beyond its first without a verdict."""
        pairs, holding = self._list(place.list), self._holding()
        index = judged_at_start(pairs, holding)
        if place.index is not None:
            index = max(0, min(place.index, pairs.height if place.list == QUEUE else index))
        return self._view(place.list, index, holding)

    def judge(self, judgement: Judgement) -> View:
        """Put the verdict on the disk, and only then show the next pair that has none."""
        name, holding = judgement.list, self._holding()
        ids = judgement.model_dump(include=set(IDS))
        pairs, found = self._list(name), self._evidence.pairs.filter(**ids)
        if found.is_empty():
            raise InputError("This pair has left the benchmark. Reload the page.")
        pair = found.row(0, named=True)
        label = pair["gold"] if judgement.label is None else check_gold(judgement.label)
        if name != QUEUE and set(labels_in(label)) <= set(labels_in(pair["gold"])):
            # Judged blind, a label within partial gold confirms it, and was not meant to narrow it.
            label = pair["gold"]
        status = "verified" if label == pair["gold"] else "human"
        last = holding.get(_texts(pair))
        verdict = Verdict.on(
            _texts(pair),
            (label, "rejected" if judgement.label is None else status),
            (last.label, last.gold_status) if last else (pair["gold"], pair["gold_status"]),
            collection=pair["collection"],
            origin="review" if name == QUEUE else "sample",
            board=None if name == QUEUE else name,
            note=judgement.note.strip() or None,
            source=pair["source"],
        )
        add_verdicts(self._project, [verdict])
        holding[verdict.pair] = verdict
        start = (_index(pairs, verdict.pair) or 0) if name == QUEUE else 0
        view = self._view(name, start + judged_at_start(pairs[start:], holding), holding)
        return view | {"saved": {**_shown(verdict), "gold": pair["gold"]}}

    def undo(self) -> View:
        """Take back the page's latest verdict that still holds, and show its pair again."""
        last, earlier = _undoable(read_verdicts(self._project))
        undone = {"origin": "undo", "former_label": last.label, "former_status": last.gold_status}
        restored = (earlier or last).model_dump(exclude={"time", "board", "seal"}) | undone
        if earlier is None:
            restored |= {"label": last.former_label, "gold_status": WITHDRAWN, "note": None}
        add_verdicts(self._project, [Verdict.model_validate(restored)])

        name = last.board if last.board in self._boards else QUEUE
        if name == QUEUE and _index(self._lists[QUEUE], last.pair) is None:
            # It was judged in an earlier sitting.
            pair = self._evidence.pairs.filter(sentence=last.sentence, probe=last.probe).head(1)
            self._lists[QUEUE] = pl.concat([pair, self._lists[QUEUE]], how="diagonal")
        index = _index(self._list(name), last.pair)
        return self.show(Place(list=name, index=index)) | {"undone": _shown(last)}

    def _holding(self) -> dict[Texts, Verdict]:
        return standing(read_verdicts(self._project))

    def _list(self, name: str) -> pl.DataFrame:
        if name not in self._lists:
            if name not in self._boards:
                raise InputError(f"There is no board {name}. Reload the page.")
            self._lists[name] = sample_order(self._evidence.pairs, name)
        return self._lists[name]

    def _view(self, name: str, index: int, holding: Holding) -> View:
        pairs = self._list(name)
        if name == QUEUE:
            candidates = pairs.filter(pl.col("probe").is_in([probe for _, probe in holding]))
            judged = sum(texts in holding for texts in candidates[TEXTS].iter_rows())
        else:
            judged = judged_at_start(pairs, holding)
        view = {"list": name, "index": index, "total": pairs.height, "judged": judged, "pair": None}
        if index < pairs.height:
            pair = pairs.row(index, named=True)
            view["pair"] = self._pair(pair, holding.get(_texts(pair)), blind=name != QUEUE)
        return view

    def _pair(self, pair: dict[str, Any], verdict: Verdict | None, *, blind: bool) -> View:
        imported = bool(self._evidence.collections[pair["collection"]].gold)
        shown = {name: pair[name] for name in (*IDS, *TEXTS, "language", "collection", "document")}
        shown |= {"imported": imported, "context": None if imported else self._pages.around(pair)}
        if blind and not verdict:
            # Whoever has seen the gold is drawn to it, and would find too few errors.
            return shown | {"cells": _MARKS[False] * len(CELLS)}
        label = verdict.label if verdict else pair["gold"]
        known = known_cells(labels_in(label))
        answers = self._evidence.answers.filter(**{name: pair[name] for name in IDS})
        return shown | {
            **{name: pair[name] for name in ("gold", "gold_status", "role", "rule", "near_miss")},
            "label": label,
            "cells": "".join(_MARKS[known.get(cell)] for cell in CELLS),
            "verdict": verdict and _shown(verdict),
            "reasons": [] if pair.get("doubt") is None else reasons(pair),
            "contested": pair["contested"],
            "answers": answers["classifier", "predicted", "detail"].sort("classifier").to_dicts(),
        }


def _texts(pair: Mapping[str, Any]) -> Texts:
    return pair["sentence"], pair["probe"]


def _index(pairs: pl.DataFrame, texts: Texts) -> int | None:
    return ((pairs["sentence"] == texts[0]) & (pairs["probe"] == texts[1])).index_of(True)


def _shown(verdict: Verdict) -> dict[str, Any]:
    return verdict.model_dump(include={"label", "gold_status", "note"})


def _undoable(verdicts: Sequence[Verdict]) -> tuple[Verdict, Verdict | None]:
    """The page's latest verdict that nothing has replaced, and the one that it replaced."""
    histories: dict[Texts, list[int]] = defaultdict(list)
    for number, verdict in enumerate(verdicts):
        if verdict.origin == "undo":
            del histories[verdict.pair][-1:]
        else:
            histories[verdict.pair].append(number)
    own = [h for h in histories.values() if h and verdicts[h[-1]].origin in ("review", "sample")]
    if not own:
        raise InputError("There is no verdict of this page to undo.")
    *before, last = max(own, key=lambda history: history[-1])
    return verdicts[last], verdicts[before[-1]] if before else None
