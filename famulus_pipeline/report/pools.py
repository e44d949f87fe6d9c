"""A classifier's runs on one board, taken as one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from famulus_pipeline.report.standings import PROBE_ONLY, Entry, Extent, Gold, Standing, precedence
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.reviewed import load_sample, with_sample
from famulus_pipeline.runs.store import load_shareable, scan_answers
from famulus_pipeline.scoring.contest import Contestant
from famulus_pipeline.scoring.metrics import Metrics, full_metrics, scores
from famulus_pipeline.scoring.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Pool:
    """One run for each collection, in the order of their names."""

    runs_dir: Path
    records: list[RunRecord]

    @property
    def classifier(self) -> str:
        return self.records[0].classifier

    @property
    def split(self) -> float | None:
        return self.records[0].split

    @property
    def collections(self) -> list[str]:
        return [record.collection for record in self.records]

    @property
    def finished(self) -> bool:
        return all(record.finished for record in self.records)

    @property
    def own_gold(self) -> bool:
        return any(record.own_gold for record in self.records)

    @property
    def gold(self) -> Gold:
        run = self.records[0]
        credit = run.credit if run.board.startswith("imported") else {}
        return Gold(board=run.board, classes=run.classes, credit=credit)

    @property
    def is_baseline(self) -> bool:
        return self.classifier.partition("+")[0] == PROBE_ONLY

    @property
    def part(self) -> Extent | None:
        """Which of the pairs it was asked, unless it was asked all."""
        if self.is_baseline:
            return "source pairs"
        if self.split:
            return "hold-out"
        return "sample" if any(record.sample for record in self.records) else None

    @cached_property
    def outcomes(self) -> Outcomes:
        """The pairs under the verdicts."""
        return Outcomes.of(self._load(reviewed=True), self.records[0].classes)

    @cached_property
    def contestant(self) -> Contestant:
        """Its answers, with the board's reviewed sample if there is one."""
        sample, reviewed = load_sample(self.runs_dir, self.records[0].board), None
        if len(sample):
            reviewed = with_sample(self._load(reviewed=False), self._unreviewed, sample)
        return Contestant(self.classifier, self.outcomes, reviewed, self.own_gold)

    @cached_property
    def _unreviewed(self) -> Outcomes:
        return Outcomes.of(self._load(reviewed=False), self.records[0].classes)

    @cached_property
    def metrics(self) -> Metrics:
        """The metrics over all its pairs."""
        return full_metrics(self.outcomes, self.contestant.reviewed)

    def entry(self, collections: Sequence[str], *, ranked: bool) -> Entry:
        """All that is reported of it, on a board with these collections."""
        missing = [name for name in collections if name not in self.collections]
        standing: Standing
        if not self.finished:
            standing = "unfinished"
        elif self.is_baseline:
            standing = "baseline"
        elif self.split:
            standing = "hold-out"
        elif self.part == "sample" and not ranked:
            standing = "sample"
        else:
            standing = "ranked" if ranked else "incomplete" if missing else "other pairs"
        reviewed = any(record.verdicts for record in self.records)
        return Entry(
            classifier=self.classifier,
            standing=standing,
            own_gold=self.own_gold,
            runs={record.collection: record.run_id for record in self.records},
            missing=missing,
            metrics=self.metrics,
            before_review=scores(self._unreviewed) if reviewed else None,
            effort=self._effort(),
        )

    def _effort(self) -> dict[str, float | None]:
        """Time, tokens and cost. A sum is None unless every run knows its part."""
        used = {key: self._usage(key) for key in ("tokens_in", "tokens_out", "cost")}
        timed = [(r.metrics["pairs"], r.pairs_per_second) for r in self.records]
        seconds = sum(pairs / rate for pairs, rate in timed if rate)
        # Pairs that review has since rejected were paid for too.
        asked = (scan_answers(self.runs_dir, record).select(pl.len()) for record in self.records)
        cost, pairs = used["cost"], sum(count.collect().item() for count in asked)
        return {
            "wall_time": sum(record.wall_time for record in self.records),
            "pairs_per_second": sum(n for n, rate in timed if rate) / seconds if seconds else None,
            **used,
            "cost_per_1000_pairs": 1000 * cost / pairs if cost is not None and pairs else None,
        }

    def _usage(self, key: str) -> float | None:
        parts = [part for record in self.records if (part := record.usage.get(key)) is not None]
        return sum(parts) if len(parts) == len(self.records) else None

    def _load(self, *, reviewed: bool) -> pl.DataFrame:
        return pl.concat(
            load_shareable(self.runs_dir, record, reviewed=reviewed, texts=False)
            for record in self.records
        )


def pools_by_board(runs_dir: Path, records: Iterable[RunRecord]) -> dict[str, list[Pool]]:
    """These runs pooled by classifier, for each board, in the order in which they are shown."""
    grouped: dict[str, dict[str, list[RunRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in sorted(records, key=_place):
        grouped[record.board][record.classifier].append(record)
    return {
        board: [Pool(runs_dir, runs) for runs in classifiers.values()]
        for board, classifiers in grouped.items()
    }


def _place(run: RunRecord) -> tuple[int, bool, str, str, str]:
    by_people = run.board.startswith("imported") and run.credit.get("labelled_by") == "people"
    return precedence(run.board), not by_people, run.board, run.classifier, run.collection
