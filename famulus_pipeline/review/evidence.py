"""All that a reviewer is shown: the benchmark's pairs, and what the classifiers said of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import PROBES, SENTENCE_CONTENT
from famulus_pipeline.review.sample import benchmark_pairs
from famulus_pipeline.runs.record import RunRecord

IDS = ["probe_id", "sentence_id"]
TEXTS = ["sentence", "probe"]
_ANSWER = dict.fromkeys([*IDS, "classifier", "predicted", "detail"], pl.String)


@dataclass(frozen=True)
class Evidence:
    """It is read once, so that a refresh meanwhile changes nothing under the reviewer's hands."""

    project: Project
    collections: Mapping[str, Collection]
    pairs: pl.DataFrame
    """PAIRS; for source pairs also ``contested``, and the ``source`` that a verdict carries."""
    answers: pl.DataFrame
    """A row for each pair and classifier. ``audited`` marks the runs whose errors are sought."""

    @classmethod
    def gather(
        cls,
        project: Project,
        collections: Mapping[str, Collection],
        audited: Sequence[RunRecord] = (),
        others: Sequence[RunRecord] = (),
    ) -> Self:
        """The evidence on these collections, which must have been built."""
        sources = pl.concat(_sources(project, name) for name in collections)
        pairs = benchmark_pairs(project, collections).join(
            sources, on=IDS, how="left", maintain_order="left"
        )
        runs = {(run.classifier, run.collection, run.board): run for run in (*others, *audited)}
        ids = {run.run_id for run in audited}
        answers = [
            pl.scan_parquet(project.runs / run.predictions, glob=False).select(
                *IDS,
                pl.lit(run.classifier).alias("classifier"),
                "predicted",
                "detail",
                audited=pl.lit(run.run_id in ids),
            )
            for run in runs.values()
        ]
        none = pl.LazyFrame(schema={**_ANSWER, "audited": pl.Boolean})
        return cls(project, collections, pairs, pl.concat([none, *answers]).collect())

    def outdated_answers(self) -> int:
        """How many answers of the audited runs are on pairs that have left the benchmark."""
        return self.answers.filter("audited").join(self.pairs, on=IDS, how="anti").height


def _sources(project: Project, name: str) -> pl.DataFrame:
    sentences = load_table(project, name, "benchmark-sentences").select(
        sentence_id="id", sentence=pl.struct(SENTENCE_CONTENT)
    )
    probes = load_table(project, name, "benchmark-probes").select(
        *IDS, "contested", probe=pl.struct(PROBES.names())
    )
    return probes.join(sentences, on="sentence_id").select(
        *IDS, "contested", source=pl.struct("sentence", "probe")
    )
