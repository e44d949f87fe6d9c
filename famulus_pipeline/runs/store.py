"""Run records and their predictions in a ``runs/`` folder."""

from pathlib import Path

import polars as pl

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_json, replacing, write_json
from famulus_pipeline.project.tables import PREDICTIONS, conform, table_sha256
from famulus_pipeline.runs.record import RUN_FILES, RunRecord

#: The columns that scoring does without.
TEXTS = ("sentence", "probe", "detail")

_VERDICT = dict.fromkeys(["probe_id", "sentence_id", "gold", "gold_status"], pl.String)


def save_answers(runs: Path, answered: pl.DataFrame) -> str:
    """Store pairs with their answers, under a name that only the same answers get again."""
    name = f"predictions/{table_sha256(answered.hash_rows().to_frame())[:24]}.parquet"
    with replacing(runs / name) as aside:
        answered.write_parquet(aside)
    return name


def save_run(runs: Path, record: RunRecord) -> Path:
    """Store a record."""
    path = runs / f"{record.run_id}.json"
    write_json(path, record.model_dump())
    return path


def run_files(runs: Path, record: RunRecord) -> list[Path]:
    """The files that a stored run consists of."""
    return [runs / f"{record.run_id}.json", runs / record.predictions]


def load_run(runs: Path, run_id: str) -> RunRecord:
    """One stored record."""
    path = runs / f"{run_id}.json"
    if not path.match(RUN_FILES) or not path.exists():
        raise InputError(f"There is no run {run_id}. `famulus-logic report` lists the runs.")
    return RunRecord.model_validate(read_json(path))


def scan_answers(runs: Path, record: RunRecord, *, texts: bool = True) -> pl.LazyFrame:
    """A run's pairs and answers, before any verdict. The texts are most of their weight."""
    stored = pl.scan_parquet(runs / record.predictions, glob=False).drop([] if texts else TEXTS)
    # The file still has the names from before a rename.
    return stored.with_columns(collection=pl.lit(record.collection), board=pl.lit(record.board))


def load_predictions(
    runs: Path, record: RunRecord, *, reviewed: bool = True, texts: bool = True
) -> pl.DataFrame:
    """A run's pairs and answers, under its verdicts and with their texts, unless told not to."""
    answered = scan_answers(runs, record, texts=texts).collect()
    return under_verdicts(answered, record.verdicts if reviewed else [])


def load_shareable(
    runs: Path, record: RunRecord, *, reviewed: bool = True, texts: bool = True
) -> pl.DataFrame:
    """As ``load_predictions``, but with no text of a private collection."""
    frame = load_predictions(runs, record, reviewed=reviewed, texts=texts and not record.private)
    # A rule that a model named can quote the sentence.
    return frame.with_columns(rule=pl.lit(None, pl.String)) if record.private else frame


def under_verdicts(answered: pl.DataFrame, verdicts: list[dict[str, str | None]]) -> pl.DataFrame:
    """The pairs that are scored, with the gold that review gave them."""
    frame = answered.with_columns(gold_before="gold")
    if verdicts:
        changes = pl.DataFrame(verdicts, schema=_VERDICT)
        frame = frame.update(changes, on=["probe_id", "sentence_id"])
        # A near miss whose gold became the relation that it mimics is no trap any more.
        sprung = (pl.col("mimics") == pl.col("gold")).fill_null(False)
        frame = frame.with_columns(
            pl.when(~sprung).then(pl.col("near_miss", "mimics")),
            role=pl.when(sprung).then(pl.lit("positive")).otherwise("role"),
        )
    # Without a source pair to score, a probe's distractors go too.
    unscored = pl.col("gold_status").is_in(["rejected", "inconsistent_cells"])
    lost = pl.col("probe_id").filter(unscored & (pl.col("role") != "distractor")).implode()
    return conform(frame.filter(~unscored & ~pl.col("probe_id").is_in(lost)), PREDICTIONS)
