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


def write_index(path: Path, statements: pl.DataFrame, progress: Progress, task: str) -> None:
    """Index these sentences by their ``reading``; each is known by its ``id``."""
    with TemporaryDirectory() as scratch, replacing(path) as aside:
        for start in range(0, max(len(statements), 1), _CHUNK):
            chunk = statements.slice(start, _CHUNK)
            terms = terms_of(chunk["reading"]).with_columns(pl.col("row") + start)
            terms.group_by("term").agg(rows=pl.col("row").sort()).write_parquet(
                f"{scratch}/terms-{start}"
            )
            lengths = terms.group_by("row").len("length")
            chunk.select("id").with_row_index("row", start).join(
                lengths, on="row", how="left"
            ).fill_null(0).write_parquet(f"{scratch}/statements-{start}")
            progress(task, start + len(chunk), len(statements))
        with duckdb.connect(aside, config=_CONFIG) as database:
            for table, order in ("terms", "term"), ("statements", "row"):
                query = f"CREATE TABLE {table} AS FROM read_parquet(?) ORDER BY {order}"
                database.execute(query, [f"{scratch}/{table}-*"])
            database.execute("CHECKPOINT")  # Closing would swallow the error of a full disk.


class FullText:
    """The indexes of some collections. A sentence's *place* counts through them all."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._database = duckdb.connect(config=_CONFIG)
        self.sizes: list[int] = []
        terms, statements = [], []
        for number, path in enumerate(paths):
            quoted, first = str(path).replace("'", "''"), sum(self.sizes)
            self._database.execute(f"ATTACH '{quoted}' AS part{number} (READ_ONLY)")
            terms.append(f"SELECT term, rows, {first}::BIGINT AS first FROM part{number}.terms")
            statements.append(
                f"SELECT {first}::BIGINT + row AS place, {number} AS part, id, length "
                f"FROM part{number}.statements"
            )
            counted = self._database.sql(f"SELECT count(*) FROM part{number}.statements")
            self.sizes.append(counted.fetchall()[0][0])
        for view, parts in ("terms", terms), ("statements", statements):
            self._database.execute(f"CREATE VIEW {view} AS {' UNION ALL '.join(parts)}")

    def scores(self, claim: str) -> NDArray[np.float32]:
        """For each place, how well the sentence's words match the claim's; 0 if none does."""
        scores = np.zeros(sum(self.sizes), np.float32)
        if terms := terms_of(pl.Series([claim]))["term"].to_list():
            found = self._database.execute(_BM25, {"terms": terms}).fetchnumpy()
            scores[np.asarray(found["place"])] = found["score"]
        return scores

    def sentences_at(self, places: Sequence[int]) -> list[tuple[int, str]]:
        """For each place, the number of its collection and the sentence's id."""
        query = "SELECT place, part, id FROM statements WHERE place IN (SELECT unnest(?::BIGINT[]))"
        rows = self._database.execute(query, [list(places)]).fetchall()
        found = {place: (part, id_) for place, part, id_ in rows}
        return [found[place] for place in places]

    def close(self) -> None:
        """Let go of the files."""
        self._database.close()
