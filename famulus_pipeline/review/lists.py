"""The lists of pairs that the page and the audit file put before a reviewer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from famulus_pipeline.gold.benchmark import ASKED
from famulus_pipeline.gold.verdicts import Origin, Verdict, current_verdicts, histories
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.review.agreement import disagreements
from famulus_pipeline.review.evidence import Evidence, Pair, texts_of
from famulus_pipeline.review.hits import read_hits
from famulus_pipeline.review.queue import doubtful_pairs
from famulus_pipeline.review.sample import record_frame, sample_order

#: More than anyone can judge, and few enough for an editor to open.
MAX_PAIRS = 20_000

#: Every list but these is the random sample of the board that it is named for.
QUEUE, DISAGREEMENTS, HITS = "queue", "disagreements", "hits"
ORIGINS: dict[str, Origin] = {QUEUE: "review", DISAGREEMENTS: "dispute", HITS: "ask"}


@dataclass(frozen=True)
class PairList:
    """The first pairs of a list, in the order in which they are judged."""

    name: str
    pairs: list[Pair]
    total: int

    @property
    def origin(self) -> Origin:
        """What a verdict records as the place where it was given."""
        return ORIGINS.get(self.name, "sample")

    @cached_property
    def keys(self) -> list[str]:
        """A name for each pair that, unlike its number, is the same after a restart."""
        return [short_id(*texts_of(pair)) for pair in self.pairs]


def sampled_boards(evidence: Evidence) -> list[str]:
    """The boards that have a random sample, those about meaning first."""
    boards = set(evidence.pairs["board"].unique()) - {ASKED}
    return sorted(boards, key=lambda board: (board == "constructed", board))


def waiting_pairs(evidence: Evidence, name: str, verdicts: Sequence[Verdict]) -> PairList:
    """The pairs of the queue, of the disagreements or of the hits that need a verdict."""
    holding = current_verdicts(verdicts)
    if name == QUEUE:
        queue = doubtful_pairs(evidence, holding)
        return PairList(name, queue.head(MAX_PAIRS).to_dicts(), queue.height)
    if name == HITS:
        pairs = [hit for hit in read_hits(evidence.project) if texts_of(hit) not in holding]
    else:
        pairs = known_pairs(evidence, [found[-1] for found in disagreements(verdicts).values()])
    return PairList(name, pairs, len(pairs))


def random_sample(evidence: Evidence, board: str, size: int = MAX_PAIRS) -> PairList:
    """The first pairs of a board's random sample."""
    pairs = evidence.pairs.filter(board=board)
    record_frame(evidence.project, pairs, board)
    order = sample_order(pairs, board)
    return PairList(board, order.head(size).to_dicts(), order.height)


def resumed_list(
    evidence: Evidence, name: str, verdicts: Sequence[Verdict], own: Sequence[Verdict]
) -> PairList:
    """A list as the page has it: first what this reviewer has judged there, then what waits."""
    if name not in ORIGINS:
        return random_sample(evidence, name)
    waiting = waiting_pairs(evidence, name, verdicts)
    again = set(map(texts_of, waiting.pairs))
    given = (verdict for history in histories(own).values() for verdict in history)
    latest = {v.pair: v for v in given if v.origin == waiting.origin and v.pair not in again}
    judged = known_pairs(evidence, sorted(latest.values(), key=lambda verdict: verdict.time))
    return PairList(name, judged + waiting.pairs, len(judged) + waiting.total)


def known_pairs(evidence: Evidence, verdicts: Sequence[Verdict]) -> list[Pair]:
    """The pairs that these verdicts are about: from the benchmark, else as they were recorded."""
    found = {texts_of(pair): pair for pair in evidence.pairs_with(v.pair for v in verdicts)}
    return [
        found[v.pair] if v.pair in found and v.origin != "ask" else _recorded_pair(v)
        for v in verdicts
    ]


def _recorded_pair(verdict: Verdict) -> Pair:
    """A hit of ``ask``, or a pair that has left the benchmark."""
    source = verdict.source or {}
    sentence, probe = source.get("sentence", {}), source.get("probe", {})
    return {
        **dict.fromkeys(["probe_id", "document", "language", "role", "board"]),
        **sentence,
        "sentence_id": sentence.get("id"),
        "sentence": verdict.sentence,
        "probe": verdict.probe,
        "collection": verdict.collection,
        "gold": probe.get("label", verdict.former_label),
        "gold_status": probe.get("gold_status", verdict.former_status),
        "source": verdict.source,
        "classifier": verdict.classifier,
        "predicted": verdict.former_label,
    }
