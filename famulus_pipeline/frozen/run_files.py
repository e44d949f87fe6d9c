"""The runs of a frozen result: records, predictions, and the model replies behind them."""

import io
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from famulus_pipeline.frozen.archive import Member, json_lines
from famulus_pipeline.frozen.scrubbing import Scrubber
from famulus_pipeline.llm.cache import AnswerCache
from famulus_pipeline.project.files import json_bytes
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.report.privacy import without_rules
from famulus_pipeline.runs.record import RunRecord
from famulus_pipeline.runs.reviewed import SAMPLE_FILE
from famulus_pipeline.runs.store import TEXTS, scan_answers

_ROWS_AT_ONCE = 10_000


class RunFiles:
    """Of a collection that is not ``public`` there stay the ids and labels, which scoring needs."""

    def __init__(self, project: Project, public: Collection[str], scrub: Scrubber) -> None:
        self._project, self._public, self._scrub = project, public, scrub
        self.answers = self.answers_lost = 0
        """The replies that were in the cache and those that were not, once all are written."""

    def members(self, records: Sequence[RunRecord]) -> Iterator[Member]:
        """The files, made one at a time."""
        for record in records:
            fields = record.model_dump()
            if record.collection not in self._public:
                fields["metrics"] = without_rules(record.metrics)
            yield f"runs/{record.run_id}.json", json_bytes(self._scrub.value(fields))
        keys = pl.Series(dtype=pl.String)
        for file, record in {record.predictions: record for record in records}.items():
            predictions = self._predictions(record)
            used = predictions.select(pl.col("answer_keys").explode().drop_nulls().unique())
            keys.append(used.collect(engine="streaming").to_series())
            predictions.sink_parquet(buffer := io.BytesIO(), row_group_size=_ROWS_AT_ONCE * 5)
            yield f"runs/{file}", buffer.getvalue()
        yield "answers.jsonl", self._answers(keys.unique().sort())
        if (sample := self._project.runs / SAMPLE_FILE).exists():
            yield f"runs/{sample.name}", sample.read_bytes()

    def _predictions(self, record: RunRecord) -> pl.LazyFrame:
        frame = scan_answers(self._project.runs, record)
        if record.collection in self._public:
            return frame.with_columns(self._scrub.column(pl.col("detail")))
        names = frame.select(pl.col("document").unique()).collect().to_series()
        return frame.with_columns(
            pl.when(False).then(pl.col(*TEXTS, "rule", "answer_keys")),
            pl.col("document").replace({name: short_id(name) for name in names}),
        )

    def _answers(self, keys: pl.Series) -> Iterator[bytes]:
        with AnswerCache(self._project) as cache:
            for start in range(0, len(keys), _ROWS_AT_ONCE):
                answers = cache.export(keys[start : start + _ROWS_AT_ONCE])
                self.answers += len(answers)
                yield self._scrub.text(json_lines(answers).decode()).encode()
        self.answers_lost = len(keys) - self.answers
