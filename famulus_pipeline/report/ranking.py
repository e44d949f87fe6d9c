"""Who is ranked with whom on a board, and in which order."""

from collections.abc import Collection, Mapping, Sequence

from famulus_pipeline.logic.relations import INDEPENDENT
from famulus_pipeline.report.pools import Pool
from famulus_pipeline.report.standings import ALWAYS_INDEPENDENT, Board, Extent, Ranking, Row
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.scoring.contest import Contest, Contestant
from famulus_pipeline.scoring.metrics import Metrics, scores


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
        if pool not in complete and not _is_shown(pool, rankings):
            ranking = _rank(pool.part or "shared collections", pool, finished)
            if pool.part or sum(row["rank"] is not None for row in ranking["rows"]) > 1:
                rankings.append(ranking)
    entries = [pool.entry(collections, ranked=pool.classifier in places) for pool in pools]
    return Board(
        **pools[0].gold,
        note=Wording().board_note(pools[0].gold),
        collections=collections,
        earlier=[name for name in collections if name in earlier],
        private=sorted({run.collection for pool in pools for run in pool.records if run.private}),
        rankings=rankings,
        entries=sorted(entries, key=lambda entry: places.get(entry["classifier"], len(places))),
    )


def ranked_rows(contest: Contest, known: Mapping[Contestant, Metrics] = {}) -> list[Row]:
    """A row for each contestant, the best first. ``known`` metrics are not computed again."""
    ranks = contest.ranks()
    return [
        _row(one, known)
        | {"rank": rank, "tied": ranks.count(rank) > 1, "beats": contest.beaten_by(one)}
        for one, rank in zip(contest.order, ranks, strict=True)
    ]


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
    pairs = owner.contestant
    rivals: list[Contestant] = []
    baselines: list[Contestant] = []
    for pool in pools:
        shared = pool.contestant.on_items_of(pairs)
        same_gold = len(shared.sample or ()) == len(pairs.sample or ())
        if len(shared.items) == len(pairs.items) and same_gold:
            (baselines if pool.is_baseline else rivals).append(shared)
    constant = pairs.sample and pairs.sample.always(INDEPENDENT)
    baselines.append(Contestant(ALWAYS_INDEPENDENT, owner.outcomes.always(INDEPENDENT), constant))
    contest, known = Contest(rivals), {pool.contestant: pool.metrics for pool in pools}
    return Ranking(
        kind=kind,
        pairs_of=owner.classifier,
        split=owner.split,
        collections=owner.collections,
        pairs=len(pairs.items),
        tested=pairs.lead.has_interval,
        corrected=pairs.reviewed is not None,
        reviewed=pairs.sample.reviews if pairs.sample else 0,
        reviews_to_settle=contest.reviews_to_settle(),
        rows=ranked_rows(contest, known) + [_row(baseline, known) for baseline in baselines],
    )


def _row(one: Contestant, known: Mapping[Contestant, Metrics]) -> Row:
    metrics = known.get(one) or scores(one.items, one.reviewed)
    kept = {name: metrics[name] for name in ("pairs", *metrics["intervals"], "intervals")}
    return Row(
        classifier=one.name, own_gold=one.own_gold, rank=None, tied=False, beats=[], metrics=kept
    )
