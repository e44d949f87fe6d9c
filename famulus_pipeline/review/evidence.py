"""All that a reviewer is shown: the benchmark's pairs, and what the classifiers said of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from famulus_pipeline.gold.verdicts import Texts
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import scan_table
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import PAIRS, PROBES, SENTENCE_CONTENT
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.store import scan_answers

IDS = ["probe_id", "sentence_id"]
TEXTS = ["sentence", "probe"]

#: A row of ``Evidence.pairs``, with what its list adds.
Pair = dict[str, Any]


@dataclass(frozen=True)
class Evidence:
    """Pairs and answers are read once, so that a refresh meanwhile does not reorder a list.

    Their strings are categorical, since each text and id recurs in dozens of rows.
    """

    project: Project
    collections: Mapping[str, Collection]
    """Those whose benchmark has been built."""
    pairs: pl.DataFrame
    """PAIRS, and for source pairs ``contested``."""
    answers: pl.DataFrame
    """A row for each pair and classifier. ``audited`` marks the runs whose errors are sought."""
    runs: Sequence[RunRecord] = ()

    @classmethod
    def gather(
        cls,
        project: Project,
        collections: Mapping[str, Collection],
        audited: Sequence[RunRecord] = (),
        others: Sequence[RunRecord] = (),
    ) -> Self:
        """The evidence on these collections, which must have been built."""
        tables = [scan_table(project, name, "pairs") for name in collections]
        probes = [scan_table(project, name, "benchmark-probes") for name in collections]
        contested = _compact(PROBES, probes, [*IDS, "contested"]).drop_nulls("contested")
        pairs = _compact(PAIRS, tables, PAIRS.names())
        runs = {(run.classifier, run.collection, run.board): run for run in (*others, *audited)}
        ids = {run.run_id for run in audited}
        answers = [
            scan_answers(project.runs, run).with_columns(
                classifier=pl.lit(run.classifier), audited=pl.lit(run.run_id in ids)
            )
            for run in runs.values()
        ]
        columns = dict.fromkeys([*IDS, "classifier", "predicted"], pl.String)
        schema = pl.Schema({**columns, "audited": pl.Boolean})
        return cls(
            project,
            collections,
            pairs.join(contested, on=IDS, how="left", maintain_order="left"),
            _compact(schema, answers, schema.names()),
            list(runs.values()),
        )

    def pairs_with(self, texts: Iterable[Texts]) -> list[Pair]:
        """A pair for each of these texts that the benchmark has, in their order."""
        wanted = dict.fromkeys(texts)
        near = self.pairs.filter(pl.col("probe").is_in([probe for _, probe in wanted]))
        found = {texts_of(pair): pair for pair in reversed(near.to_dicts())}
        return [found[each] for each in wanted if each in found]

    def answers_to(self, pair: Pair) -> list[dict[str, Any]]:
        """Each classifier's answer with its reason, which is read only now: reasons are long."""
        return [
            {"classifier": run.classifier, **answer}
            for run in sorted(self.runs, key=lambda run: run.classifier)
            if (run.collection, run.board) == (pair["collection"], pair["board"])
            and (self.project.runs / run.predictions).exists()
            for answer in scan_answers(self.project.runs, run)
            .filter(**{name: pair[name] for name in IDS})
            .select("predicted", "detail")
            .collect()
            .to_dicts()
        ]

    def sources(self, pairs: Sequence[Pair]) -> pl.DataFrame:
        """For the source pairs among these, their texts and the ``source`` of a verdict."""
        found = []
        for name in self.collections:
            own = [p for p in pairs if p["collection"] == name and p["role"] != "distractor"]
            sentences = scan_table(self.project, name, "benchmark-sentences").select(
                sentence_id="id", reading="reading", row=pl.struct(SENTENCE_CONTENT)
            )
            found.append(
                scan_table(self.project, name, "benchmark-probes")
                .filter(pl.col("probe_id").is_in([pair["probe_id"] for pair in own]))
                .join(sentences, on="sentence_id")
                .select(
                    sentence="reading",
                    probe="probe",
                    source=pl.struct(sentence="row", probe=pl.struct(PROBES.names())),
                )
                .collect(engine="streaming")
            )
        return pl.concat(found)

    def outdated_answers(self) -> int:
        """How many answers of the audited runs are on pairs that have left the benchmark."""
        audited = self.answers.lazy().filter("audited")
        gone = audited.join(self.pairs.lazy(), on=IDS, how="anti").select(pl.len())
        return int(gone.collect(engine="streaming").item())


def texts_of(pair: Mapping[str, Any]) -> Texts:
    """What a verdict on this pair is about."""
    return pair["sentence"], pair["probe"]


def _compact(schema: pl.Schema, tables: Sequence[pl.LazyFrame], names: list[str]) -> pl.DataFrame:
    # One table at a time, so that only one is ever in memory as plain strings.
    return pl.concat(
        table.select(names).cast({pl.String: pl.Categorical}).collect(engine="streaming")
        for table in (schema.to_frame(eager=False), *tables)
    )
