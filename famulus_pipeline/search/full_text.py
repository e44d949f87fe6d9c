"""An inverted index in DuckDB, and BM25 over the indexes of several collections at once.

DuckDB's own full-text extension is fetched from the network on first use, and weighs terms by
each table alone, so that the scores of two collections could not be compared.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import polars as pl
from numpy.typing import NDArray

from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.progress import Progress
from famulus_pipeline.search.terms import terms_of

_CHUNK = 50_000
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "memory_limit": "1GB"}

# A term in over a tenth of a large archive says nothing, and reading it would take the longest.
# Each term counts once in a sentence, and k1 = 1.2 and b = 0.75 as usual. The score is divided
# by the weight of the whole claim, so that about 1 means "has every term of it".
_BM25 = """
    WITH found AS MATERIALIZED (FROM terms WHERE term IN (SELECT unnest($terms))),
    whole AS (SELECT count(*) AS size, avg(length) AS usual_length FROM statements),
    weights AS (
        SELECT term, ln(1 + (size - sum(len(rows)) + 0.5) / (sum(len(rows)) + 0.5)) AS weight
        FROM found, whole GROUP BY term, size
        HAVING sum(len(rows)) <= greatest(size / 10, 1000)
    ),
    matches AS (
        SELECT place, sum(weight) AS weight
        FROM (SELECT first + unnest(rows) AS place, weight FROM found JOIN weights USING (term))
        GROUP BY place
    )
    SELECT place, weight * 2.2 / (1 + 1.2 * (0.25 + 0.75 * length / usual_length))
        / (SELECT sum(weight) FROM weights) AS score
    FROM matches JOIN statements USING (place), whole
"""


def write_index(path: Path, readings: pl.Series, progress: Progress, task: str) -> None:
    """Index these texts. Each is known by its row."""
    with TemporaryDirectory() as scratch, replacing(path) as aside:
        for start in range(0, max(len(readings), 1), _CHUNK):
            chunk = readings.slice(start, _CHUNK)
            terms = terms_of(chunk).with_columns(pl.col("row") + start)
            terms.group_by("term").agg(rows=pl.col("row").sort()).write_parquet(
                f"{scratch}/terms-{start}"
            )
            lengths = terms.group_by("row").len("length")
            chunk.to_frame().with_row_index("row", start).select("row").join(
                lengths, on="row", how="left"
            ).fill_null(0).write_parquet(f"{scratch}/statements-{start}")
            progress(task, start + len(chunk), len(readings))
        with duckdb.connect(aside, config=_CONFIG) as database:
            for table, order in ("terms", "term"), ("statements", "row"):
                query = f"CREATE TABLE {table} AS FROM read_parquet(?) ORDER BY {order}"
                database.execute(query, [f"{scratch}/{table}-*"])
            database.execute("CHECKPOINT")  # Closing would swallow the error of a full disk.


class FullText:
    """The indexes of some collections. A sentence's *place* counts through them all."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._database = duckdb.connect(config=_CONFIG)
        self._size = 0
        terms, statements = [], []
        for number, path in enumerate(paths):
            quoted, first = str(path).replace("'", "''"), self._size
            self._database.execute(f"ATTACH '{quoted}' AS part{number} (READ_ONLY)")
            terms.append(f"SELECT term, rows, {first}::BIGINT AS first FROM part{number}.terms")
            statements.append(
                f"SELECT {first}::BIGINT + row AS place, length FROM part{number}.statements"
            )
            counted = self._database.sql(f"SELECT count(*) FROM part{number}.statements")
            self._size += counted.fetchall()[0][0]
        for view, parts in ("terms", terms), ("statements", statements):
            self._database.execute(f"CREATE VIEW {view} AS {' UNION ALL '.join(parts)}")

    def scores(self, claim: str) -> NDArray[np.float32]:
        """For each place, how well the sentence's words match the claim's; 0 if none does."""
        scores = np.zeros(self._size, np.float32)
        if terms := terms_of(pl.Series([claim]))["term"].to_list():
            found = self._database.execute(_BM25, {"terms": terms}).fetchnumpy()
            scores[np.asarray(found["place"])] = found["score"]
        return scores

    def close(self) -> None:
        """Let go of the files."""
        self._database.close()
