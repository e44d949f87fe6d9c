"""The assets as people see them: names, groups, descriptions, partitions and dependencies."""

import dagster as dg

from famulus_pipeline.assets.partitions import (
    COLLECTIONS,
    JUDGED_SECTIONS,
    JUDGED_TRIADS,
    RUN_GRID,
)
from famulus_pipeline.pipeline.graph import STAGES
from famulus_pipeline.project.hashing import code_version

PAGES, IMPORTED_GOLD, REVIEWS = "pdai_pages", "imported_gold", "reviews"

#: What is observed and never built, with its description.
SOURCES = {
    PAGES: "A collection's page XML, by path, size and mtime. It is only ever read.",
    IMPORTED_GOLD: "The file that `famulus-logic import` wrote for a collection, by content.",
    REVIEWS: "People's verdicts on pairs, in data/reviews.jsonl.",
}


def _stage(
    name: str, group: str, description: str, *deps: str, by: dg.PartitionsDefinition | None = None
) -> dg.AssetSpec:
    return dg.AssetSpec(
        name,
        group_name=group,
        description=description,
        deps=deps,
        partitions_def=by,
        code_version=code_version(*STAGES[name].code),
    )


#: The stages that are assets. The two joined files under data/ follow their stages unseen.
ASSETS = {
    spec.key.path[0]: spec
    for spec in [
        _stage(
            "sentences",
            "corpus",
            "A stable sample of a collection's statements, with provenance.",
            PAGES,
            IMPORTED_GOLD,
            by=COLLECTIONS,
        ),
        _stage(
            "search_index",
            "corpus",
            "The index that `ask` searches: full text and, with the nli extra, embeddings.",
            "sentences",
            by=COLLECTIONS,
        ),
        _stage(
            "probes",
            "gold",
            "Probes and near misses for the sentences: by rule, by a model, or imported.",
            "sentences",
            by=COLLECTIONS,
        ),
        _stage(
            "benchmark",
            "gold",
            "Each probe against its source sentence among distractors, under the verdicts.",
            "probes",
            REVIEWS,
            by=COLLECTIONS,
        ),
        _stage(
            "runs",
            "scores",
            "One classifier on one collection. By hand, it pays for that classifier's model.",
            "benchmark",
            by=RUN_GRID,
        ),
        _stage(
            "leaderboard",
            "scores",
            "The current runs pooled and ranked, for each kind of gold; and runs/bench.duckdb.",
            "runs",
        ),
        _stage("docs_tables", "results", "The handbook's tables, in docs/tables/.", "leaderboard"),
        _stage("report", "results", "runs/report.html and its exports.", "leaderboard"),
        _stage(
            "triad_runs",
            "argument",
            "A judge's eight cells for each triad of a file, and how often they give its label.",
            by=JUDGED_TRIADS,
        ),
        _stage(
            "arguments",
            "argument",
            "The argument graph of a section, as one judge sees it.",
            by=JUDGED_SECTIONS,
        ),
    ]
}
