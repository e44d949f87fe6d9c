"""What the review page shows and does. All that must outlast a restart is in the verdicts."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from famulus_pipeline.gold.verdicts import (
    NOTED,
    WITHDRAWN,
    Gold,
    Texts,
    Verdict,
    add_verdicts,
    check_gold,
    current_verdicts,
    given_by,
    gold_after,
    histories,
    read_verdicts,
    verdicts_lock,
)
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import keyword
from famulus_pipeline.review.agreement import outcome
from famulus_pipeline.review.evidence import Evidence, Pair, texts_of
from famulus_pipeline.review.hits import hit_source
from famulus_pipeline.review.lists import (
    HITS,
    ORIGINS,
    QUEUE,
    PairList,
    resumed_list,
    sampled_boards,
)
from famulus_pipeline.review.views import Progress, View, catalogue, pair_view


class Place(BaseModel):
    """A pair of a list; without ``key``, the list's first pair that needs a verdict."""

    list: str = QUEUE
    key: str | None = None
    """As a view gives it. The empty key is the end of the list."""
    step: int = 0
    """How many pairs further on."""


class Note(Place):
    """A note on a pair."""

    note: str


class Call(BaseModel):
    """A request that changes a verdict. Sent twice, it is carried out once."""

    call: str
    """``TAB/NUMBER``."""


class Judgement(Call, Place):
    """A verdict. It is saved only if the pair is still as the tab has seen it."""

    seen: str
    """The ``version`` in the pair's view."""
    label: str | None
    """None rejects the pair."""
    note: str | None = None


class ReviewSession:
    """The lists of one reviewer, from the start of the server to its end. One call at a time."""

    def __init__(self, evidence: Evidence, reviewer: str | None = None) -> None:
        self._evidence, self._reviewer, self.project = evidence, reviewer, evidence.project
        self._started = datetime.now(UTC)
        self._lists: dict[str, PairList] = {}
        #: Pairs judged blind in this session, whose gold has not been shown since.
        self._still_blind: set[Texts] = set()
        self.samples = sampled_boards(evidence)
        self.names = [name for name in ORIGINS if self._list(name).pairs] + self.samples
        self.first = next((name for name in self.names if self.has_work(name)), QUEUE)

    def has_work(self, name: str) -> bool:
        """Whether a pair of this list needs a verdict."""
        pairs = self._list(name)
        return self._progress(pairs).next_open() < len(pairs.pairs)

    def setup(self) -> View:
        """The lists, and the catalogue by which the label follows the cells."""
        return {"lists": self.names, "first": self.first, "reviewer": self._reviewer, **catalogue()}

    def pair(self, place: Place) -> Pair:
        """The pair with this key."""
        pairs = self._list(place.list)
        if place.key not in pairs.keys:
            raise InputError("This pair has left the list. Reload the page.")
        return pairs.pairs[pairs.keys.index(place.key)]

    def show(self, place: Place) -> View:
        """The pair at this place. A sample shows none beyond its first without a verdict."""
        pairs = self._list(place.list)
        progress = self._progress(pairs)
        index = first = progress.next_open()
        if place.key == "" or place.key in pairs.keys:
            index = pairs.keys.index(place.key) if place.key else len(pairs.keys)
        last = first if pairs.origin == "sample" else len(pairs.keys)
        return self._view(progress, max(0, min(index + place.step, last)))

    def judge(self, judgement: Judgement) -> View:
        """Put the verdict on the disk, and only then show the next pair that needs one."""
        pairs, pair = self._list(judgement.list), self.pair(judgement)
        index = pairs.pairs.index(pair)
        with verdicts_lock(self.project):
            progress = self._progress(pairs)
            if not any(verdict.call == judgement.call for verdict in progress.verdicts):
                if progress.version(pair) != judgement.seen:
                    return self._view(progress, index) | {"conflict": True}
                verdict = self._verdict(progress, pair, judgement)
                add_verdicts(self.project, [verdict])
                if verdict.blind:
                    self._still_blind.add(verdict.pair)
                progress = Progress(pairs, [*progress.verdicts, verdict], self._reviewer)
        return self._view(progress, progress.next_open(0 if pairs.origin == "sample" else index))

    def note(self, note: Note) -> View:
        """Keep a note, and leave the pair's verdict as it is."""
        pair = self.pair(note)
        gold = pair.get("gold") or pair["predicted"]
        line = self._line(
            pair, (gold, NOTED), (gold, NOTED), origin="review", note=note.note.strip()
        )
        add_verdicts(self.project, [line])
        return {}

    def undo(self, request: Call) -> View:
        """Take back this tab's latest verdict, else an earlier session's, and show its pair."""
        with verdicts_lock(self.project):
            verdicts = read_verdicts(self.project)
            line = next((each for each in verdicts if each.call == request.call), None)
            if line is None:
                line = self._undoing(self._undoable(verdicts, request.call), verdicts, request.call)
                add_verdicts(self.project, [line])
                verdicts.append(line)
        earlier = histories(verdicts[: verdicts.index(line)]).get(line.pair, [])
        undone = next(
            v for v in reversed(earlier) if (v.author, v.gold) == (line.author, line.former)
        )
        pairs = self._list(_list_name(undone))
        index = list(map(texts_of, pairs.pairs)).index(line.pair)
        view = self._view(Progress(pairs, verdicts, self._reviewer), index)
        # What is recorded of a blind verdict would tell whether it agreed with the gold.
        return view | {"undone": None if line.blind else outcome(undone)}

    def _list(self, name: str) -> PairList:
        if name not in self._lists:
            if name not in (*ORIGINS, *self.samples):
                raise InputError(f"There is no board {name}. Reload the page.")
            verdicts = read_verdicts(self.project)
            own = given_by(verdicts, self._reviewer)
            self._lists[name] = resumed_list(self._evidence, name, verdicts, own)
        return self._lists[name]

    def _progress(self, pairs: PairList) -> Progress:
        return Progress(pairs, read_verdicts(self.project), self._reviewer)

    def _view(self, progress: Progress, index: int) -> View:
        view = progress.summary(index)
        if index < len(progress.pairs.pairs):
            view["pair"] = shown = pair_view(self._evidence, progress, index)
            if "gold" in shown:
                self._still_blind.discard(texts_of(shown))
        return view

    def _line(self, pair: Pair, gold: Gold, former: Gold, **fields: Any) -> Verdict:
        fields |= {"collection": pair["collection"], "reviewer": self._reviewer}
        return Verdict.on(texts_of(pair), gold, former, **fields)

    def _verdict(self, progress: Progress, pair: Pair, judgement: Judgement) -> Verdict:
        texts, name, origin = texts_of(pair), progress.pairs.name, progress.pairs.origin
        fields: dict[str, Any] = {"origin": origin, "call": judgement.call, "note": judgement.note}
        if name == HITS:
            label = check_gold(judgement.label or pair["predicted"])
            fields |= {"classifier": pair["classifier"], "source": hit_source(pair, label)}
            status = "human" if judgement.label else "rejected"
            return self._line(pair, (label, status), (pair["predicted"], "generated"), **fields)
        if origin == "sample":
            fields |= {"board": name, "blind": progress.is_hidden(pair)}
        fields["source"] = pair.get("source")
        if pair["probe_id"]:
            fields["source"] = self._evidence.sources([pair])["source"].first()
        last = current_verdicts(progress.verdicts).get(texts)
        gold = gold_after(judgement.label, pair["gold"], hidden=progress.is_hidden(pair))
        former = last.gold if last else (pair["gold"], pair["gold_status"])
        return self._line(pair, gold, former, **fields)

    def _undoable(self, verdicts: Sequence[Verdict], call: str) -> Verdict:
        tab = call.partition("/")[0] + "/"
        live = (verdict for history in histories(verdicts).values() for verdict in history)
        latest = {verdict.pair: verdict for verdict in given_by(live, self._reviewer)}
        candidates = [
            (in_tab, verdict.time, verdict)
            for verdict in latest.values()
            for in_tab in [(verdict.call or "").startswith(tab)]
            if verdict.origin in (*ORIGINS.values(), "sample")
            and verdict.seal is None
            and verdict.author == keyword(self._reviewer or "")
            and (in_tab or verdict.time < self._started)
        ]
        for *_, verdict in sorted(candidates, key=lambda each: each[:2], reverse=True):
            name = _list_name(verdict)
            if name in self.names and verdict.pair in map(texts_of, self._list(name).pairs):
                return verdict
        raise InputError("There is no verdict of this tab to undo.")

    def _undoing(self, last: Verdict, verdicts: Sequence[Verdict], call: str) -> Verdict:
        """The line that takes ``last`` back. It shows what holds after it."""
        others = [each for each in histories(verdicts)[last.pair] if each is not last]
        return Verdict.on(
            last.pair,
            others[-1].gold if others else (last.former_label, WITHDRAWN),
            last.gold,
            collection=last.collection,
            reviewer=self._reviewer,
            origin="undo",
            blind=last.blind and last.pair in self._still_blind,
            call=call,
        )


def _list_name(verdict: Verdict) -> str:
    """The list in which a verdict was given."""
    return {origin: name for name, origin in ORIGINS.items()}.get(verdict.origin) or str(
        verdict.board
    )
