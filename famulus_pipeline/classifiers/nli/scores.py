"""An NLI model's probabilities for premises and hypotheses, each computed once per project."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famulus_pipeline.classifiers.nli.cache import key_of, open_cache
from famulus_pipeline.classifiers.nli.models import (
    DEFAULT_MODEL,
    check_extra,
    converted_folder,
    fetch,
)
from famulus_pipeline.classifiers.nli.network import load_network
from famulus_pipeline.classifiers.nli.transformer import engine_for
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent

#: The columns of ``Scores.probabilities``.
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)

# SQLite stores NaN as NULL, which numpy reads back as NaN.
_TABLES = """
    CREATE TABLE IF NOT EXISTS scores (
        key BLOB PRIMARY KEY, entailment REAL, neutral REAL, contradiction REAL
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, state BLOB);
"""
_SCORES = "SELECT entailment, neutral, contradiction FROM scores WHERE key = ?"
_STATE = "SELECT state FROM states WHERE key = ?"
#: Pairs that are tokenised and sorted at a time, which bounds the memory.
_CHUNK = 20_000


@dataclass(frozen=True)
class Scores:
    """A row for each premise and hypothesis."""

    probabilities: NDArray[np.float64]
    """Of entailment, neutral and contradiction; NaN for a pair that is too long for the model."""
    cached: NDArray[np.bool_]


class NliScorer:
    """Loads the model only when it meets a pair that is not in the project's cache."""

    def __init__(
        self, project: Project, model: str | None = None, progress: Progress = silent
    ) -> None:
        check_extra()
        self.model = model or DEFAULT_MODEL
        self._project, self._progress = project, progress
        self.loading_seconds = 0.0

    @cached_property
    def _files(self) -> tuple[Path, str]:
        with self._loading():
            return fetch(self._project, self.model)

    @property
    def revision(self) -> str:
        """The model's commit on the hub, or the state of its folder."""
        return self._files[1]

    @cached_property
    def engine(self) -> str:
        """``int8`` or ``torch``. Their scores differ a little, and so are kept apart."""
        return engine_for(self._files[0])

    def score(self, pairs: Sequence[tuple[str, str]]) -> Scores:
        """The scores of (premise, hypothesis) pairs. An interrupted call keeps what it has done."""
        rows, cached = self._look_up(_SCORES, pairs)
        return Scores(np.array(rows, np.float64).reshape(-1, 3), np.array(cached, np.bool_))

    def states(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float16]:
        """For each pair, the vector from which the model takes its scores."""
        rows, _ = self._look_up(_STATE, pairs)
        return np.array([np.frombuffer(state, np.float16) for (state,) in rows])

    def _look_up(
        self, query: str, pairs: Sequence[tuple[str, str]]
    ) -> tuple[list[Any], list[bool]]:
        """Each pair's row, and whether the cache had it before."""
        keys = [key_of(self.revision, self.engine, *pair) for pair in pairs]
        with open_cache(self._project, "nli", _TABLES) as cache:
            rows = {key: cache.execute(query, [key]).fetchone() for key in keys}
            missing = {key: pair for key, pair in zip(keys, pairs, strict=True) if not rows[key]}
            self._compute(missing, cache)
            rows |= {key: cache.execute(query, [key]).fetchone() for key in missing}
        return [rows[key] for key in keys], [key not in missing for key in keys]

    def _compute(self, missing: dict[bytes, tuple[str, str]], cache: sqlite3.Connection) -> None:
        if not missing:
            return
        with self._loading():
            network = load_network(
                self._files[0], converted_folder(self._project, self.model, self.revision)
            )
        keys, done = list(missing), 0
        for start in range(0, len(keys), _CHUNK):
            chunk = keys[start : start + _CHUNK]
            for batch in network.run([missing[key] for key in chunk]):
                scores = [(chunk[number], *each.probabilities) for number, each in batch.items()]
                states = [(chunk[number], each.state.tobytes()) for number, each in batch.items()]
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?, ?, ?)", scores)
                    cache.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", states)
                done += len(batch)
                self._progress("nli", done, len(keys))

    @contextmanager
    def _loading(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.loading_seconds += time.perf_counter() - start
