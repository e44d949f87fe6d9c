"""Who is ranked with whom on a board, and in which order."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise, product

from famulus_pipeline.report.pools import Pool
from famulus_pipeline.report.standings import ALWAYS_INDEPENDENT, Board, Extent, Ranking, Row
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.scoring.measures import agreement
from famulus_pipeline.scoring.metrics import Metrics, scores
from famulus_pipeline.scoring.outcomes import Outcomes
from famulus_pipeline.scoring.uncertainty import Groups, paired_test


def build_board(pools: Sequence[Pool], earlier: Collection[str]) -> Board:
    """The rankings of one board, and an entry for each classifier that has a run on it."""
    collections = sorted({collection for pool in pools for collection in pool.collections})
    finished = [pool for pool in pools if pool.finished and len(pool.outcomes)]
    complete = [pool for pool in finished if pool.collections == collections and not pool.part]
    # Current runs share their pairs. Should they not, the fullest and then the newest decides.
    whole = max(complete, key=_fullness, default=None)
    rankings = [_rank("all pairs", whole, finished)] if whole else []
    places = {row["classifier"]: n for main in rankings for n, row in enumerate(main["rows"])}
    for pool in sorted(finished, key=lambda pool: (pool.is_baseline, -len(pool.outcomes))):
        if pool.part and not _is_shown(pool, rankings):
            rankings.append(_rank(pool.part, pool, finished))
    entries = [pool.entry(collections, ranked=pool.classifier in places) for pool in pools]
    return Board(
        **pools[0].gold,
        note=Wording().board_note(pools[0].gold),
        collections=collections,
        earlier=[name for name in collections if name in earlier],
        rankings=rankings,
        entries=sorted(entries, key=lambda entry: places.get(entry["classifier"], len(places))),
    )


def _fullness(pool: Pool) -> tuple[int, str]:
    return len(pool.outcomes), max(record.created_at for record in pool.records)


def _is_shown(pool: Pool, rankings: Sequence[Ranking]) -> bool:
    """Whether some ranking already scores this classifier on all of its pairs."""
    return any(
        row["classifier"] == pool.classifier and ranking["pairs"] == len(pool.outcomes)
        for ranking in rankings
        for row in ranking["rows"]
    )


def _rank(kind: Extent, owner: Pool, pools: Sequence[Pool]) -> Ranking:
    """All who answered every pair of ``owner``, scored on those pairs alone."""
    pairs = owner.outcomes
    rivals, baselines = [], []
    for pool in pools:
        shared = pool.outcomes.shared_with(pairs)
        if len(shared) < len(pairs):
            continue
        metrics = pool.metrics if len(shared) == len(pool.outcomes) else scores(shared)
        row = _row(pool.classifier, metrics, own_gold=pool.own_gold)
        if pool.is_baseline:
            baselines.append(row)
        else:
            rivals.append((row, shared))
    baselines.append(_row(ALWAYS_INDEPENDENT, scores(pairs.always_independent()), own_gold=False))
    rivals.sort(key=lambda rival: -(rival[0]["metrics"]["macro_f1"] or 0))
    tested = baselines[-1]["metrics"]["intervals"]["macro_f1"] is not None
    rows = [row for row, _ in rivals]
    for better, worse in _told_apart(rivals):
        better["beats"].append(worse["classifier"])
    _number(rows, tested=tested)
    return Ranking(
        kind=kind,
        pairs_of=owner.classifier,
        split=owner.split,
        collections=owner.collections,
        pairs=len(pairs),
        tested=tested,
        rows=rows + baselines,
    )


def _row(classifier: str, metrics: Metrics, *, own_gold: bool) -> Row:
    kept = {name: metrics[name] for name in ("pairs", *metrics["intervals"], "intervals")}
    return Row(
        classifier=classifier, own_gold=own_gold, rank=None, tied=False, beats=[], metrics=kept
    )


def _told_apart(rivals: Sequence[tuple[Row, Outcomes]]) -> Iterator[tuple[Row, Row]]:
    """Each two rows, the better first, whose macro F1 the paired test finds different."""
    estimates = [(row, agreement(of, Groups(of.group))["macro_f1"]) for row, of in rivals]
    for (better, high), (worse, low) in combinations(estimates, 2):
        if paired_test(high, low).significant:
            yield better, worse


def _number(rows: Sequence[Row], *, tested: bool) -> None:
    """Start a new rank only where all above beat all below, so no order shown is luck."""

    def beats(better: Row, worse: Row) -> bool:
        if tested:
            return worse["classifier"] in better["beats"]
        return bool(better["metrics"]["macro_f1"] != worse["metrics"]["macro_f1"])

    cuts = [
        cut
        for cut in range(len(rows) + 1)
        if all(beats(better, worse) for better, worse in product(rows[:cut], rows[cut:]))
    ]
    for start, end in pairwise(cuts):
        for row in rows[start:end]:
            row["rank"], row["tied"] = start + 1, end - start > 1
