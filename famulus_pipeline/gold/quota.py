"""Which sentences get probes under a limit. A higher limit only ever adds sentences."""

from collections.abc import Collection, Mapping

import polars as pl

from famulus_pipeline.project.hashing import short_id


def spread(limit: int, sizes: Mapping[str, int]) -> dict[str, int]:
    """Deal ``limit`` out one by one, in the order of names, to the collections that have room."""
    quotas = dict.fromkeys(sizes, 0)
    left = min(limit, sum(sizes.values()))
    while left:
        with_room = sorted(name for name in sizes if quotas[name] < sizes[name])[:left]
        rounds = min(left // len(with_room), *(sizes[name] - quotas[name] for name in with_room))
        for name in with_room:
            quotas[name] += rounds
        left -= rounds * len(with_room)
    return quotas


def within_quota(
    sentences: pl.DataFrame, quota: int | None, seed: int, paid: Collection[str] = ()
) -> pl.DataFrame:
    """``quota`` sentences, taken from the documents in turn by hash rank, in their given order.

    Those whose ids are among the ``paid`` come first, so that a changed sample buys no others.
    """
    if quota is None or quota >= sentences.height:
        return sentences
    ranks = [short_id(seed, "quota", sentence_id) for sentence_id in sentences["id"]]
    chosen = (
        sentences.select("id", "document", rank=pl.Series(ranks))
        .sort(pl.col("rank").rank("ordinal").over("document"), "rank")
        .sort(~pl.col("id").is_in(list(paid)), maintain_order=True)
        .head(quota)
    )
    return sentences.join(chosen, on="id", how="semi", maintain_order="left")
