"""The search's two models. Whatever they compute is kept, so that nothing is computed twice."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from famulus_pipeline.classifiers.nli.cache import key_of, open_cache
from famulus_pipeline.classifiers.nli.models import converted_folder, fetch
from famulus_pipeline.classifiers.nli.transformer import (
    Floats,
    Transformer,
    load_transformer,
    run_batches,
)
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress
from famulus_pipeline.search.embedder import Embedder, load_embedder

Bytes = NDArray[np.int8]
_Item = TypeVar("_Item", str, int)

_TABLE = "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, result BLOB)"
_RESULT = "SELECT result FROM results WHERE key = ?"
#: Results that are saved together, so that an interruption loses few.
_SAVED_TOGETHER = 256
_MOST_TOKENS_RERANKED = 256


class _CachedModel:
    """A model from the hub or a folder. It is loaded only when a result is missing."""

    #: Its key under ``[search]``.
    setting: str
    #: A file without which it would run, but wrongly.
    needs = "config.json"

    def __init__(self, project: Project, progress: Progress) -> None:
        self.name: str = getattr(project.settings.search, self.setting)
        try:
            self._folder, self.revision = fetch(project, self.name, self.needs)
        except FamulusError as error:
            remedy = f'To do without it, set {self.setting} = "" under [search] in famulus.toml.'
            raise FamulusError(f"{error}\n{remedy}") from error
        self._converted = converted_folder(project, self.name, self.revision)
        self._project, self._progress = project, progress

    def _results(
        self,
        task: str,
        items: Sequence[_Item],
        compute: Callable[[list[_Item]], NDArray[Any]],
        dtype: type[np.generic],
        claim: str = "",
    ) -> NDArray[Any]:
        """A row for each item, from the cache or else from ``compute``."""
        keys = [key_of(self.revision, task, claim, str(item)) for item in items]
        with open_cache(self._project, "search", _TABLE) as cache:
            found = {key: row[0] for key in keys for row in cache.execute(_RESULT, [key])}
            missing = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
            waiting = list(missing)
            for start in range(0, len(waiting), _SAVED_TOGETHER):
                some = waiting[start : start + _SAVED_TOGETHER]
                computed = compute([missing[key] for key in some]).astype(dtype)
                rows = [(key, row.tobytes()) for key, row in zip(some, computed, strict=True)]
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", rows)
                found.update(rows)
                self._progress(task, start + len(some), len(waiting))
        joined = np.frombuffer(b"".join(found[key] for key in keys), dtype)
        return joined.reshape(len(keys), -1)


class Embeddings(_CachedModel):
    """What the embedding model makes of sentences, of single tokens, and of words in context."""

    setting, needs = "embeddings", "modules.json"

    @property
    def embedder(self) -> Embedder:
        """The loaded model."""
        return load_embedder(self._folder, self._converted)

    def of_sentences(self, texts: Sequence[str]) -> Bytes:
        """The direction of each text."""
        return self._results(
            "embed sentences", texts, lambda some: as_bytes(self.embedder.embed(some)), np.int8
        )

    def of_tokens(self, ids: Sequence[int]) -> Bytes:
        """The direction of each token, as if it were a whole text."""
        return self._results(
            "embed words", ids, lambda some: as_bytes(self.embedder.embed_tokens(some)), np.int8
        )

    def matches(self, claim: str, texts: Sequence[str]) -> Floats:
        """For each text and each token of the claim, the cosine with its best match there."""
        return self._results(
            "align words", texts, lambda some: self.embedder.align(claim, some), np.float32, claim
        )


class Reranker(_CachedModel):
    """A cross-encoder: it reads a claim and a passage together, and gives one score."""

    setting = "reranker"

    def scores(self, claim: str, texts: Sequence[str]) -> Floats:
        """For each text, the higher the more it has to do with the claim."""

        def compute(some: list[str]) -> Floats:
            model = _load_reranker(self._folder, self._converted)
            pairs = model.tokenizer.encode_batch_fast([(claim, text) for text in some])
            scores = np.empty((len(some), 1), np.float32)
            for numbers, (_, logits) in run_batches(model, pairs):
                if logits is None or logits.shape[1] != 1:
                    raise InputError(f"{self.name} is no reranker: it must give a single score.")
                scores[numbers] = logits
            return scores

        return self._results("rerank", texts, compute, np.float32, claim)[:, 0]


@lru_cache(maxsize=1)
def _load_reranker(folder: Path, converted: Path) -> Transformer:
    model = load_transformer(folder, "verdict", converted)
    model.tokenizer.no_padding()
    model.tokenizer.enable_truncation(min(_MOST_TOKENS_RERANKED, model.longest))
    return model


def as_bytes(vectors: Floats) -> Bytes:
    """The same directions in a quarter of the memory."""
    largest = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12)
    rounded: Bytes = np.round(vectors / largest * 127).astype(np.int8)
    return rounded
