"""Search by the meanings of single tokens, which crosses languages and embeds no sentence.

An archive of any size has at most some hundred thousand different tokens. Each is embedded once.
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import polars as pl
from scipy import sparse

from famulus_pipeline.classifiers.nli.transformer import Floats
from famulus_pipeline.project.files import replacing
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.progress import Progress
from famulus_pipeline.search.directions import Directions, as_units, mean_of
from famulus_pipeline.search.models import Bytes, Embeddings
from famulus_pipeline.search.modern_spelling import modernised

_CHUNK = 10_000
#: The cosines at which two tokens begin to match, and at which they match fully.
_MATCH = 0.4, 0.85
#: A token with less than this share of the highest rarity is a function word, and has no weight.
_FUNCTION_WORD = 0.22


def version_of(sentences: pl.DataFrame, model: Embeddings) -> str:
    """Changes with the model, and with the texts, their languages or their order."""
    content = sentences.select("reading", "language").with_row_index().hash_rows().sum()
    return short_id(model.revision, str(content))


def sentences_by_token(
    folder: Path, sentences: pl.DataFrame, model: Embeddings, progress: Progress, task: str
) -> sparse.csc_array:
    """Which sentence (row) has which token (column). It is kept until the sentences change."""
    path = folder / f"tokens-{version_of(sentences, model)}.npz"
    try:
        return sparse.load_npz(path)
    except (OSError, ValueError, EOFError, BadZipFile):
        pass
    width = model.embedder.vocabulary_size
    parts = [sparse.csr_array((0, width), dtype=np.bool_)]
    for chunk in sentences.iter_slices(_CHUNK):
        tokens = [set(each.ids) for each in model.embedder.tokens(modernised(chunk))]
        columns = np.fromiter(chain.from_iterable(tokens), np.int32)
        starts = np.cumsum([0, *map(len, tokens)], dtype=np.int32)
        marks = np.ones(len(columns), np.bool_)
        parts.append(sparse.csr_array((marks, columns, starts), (len(chunk), width)))
        progress(task, sum(part.shape[0] for part in parts), len(sentences))
    table = sparse.vstack(parts, format="csr").tocsc()
    for outdated in folder.glob("tokens-*.npz"):
        outdated.unlink(missing_ok=True)
    with replacing(path) as aside, aside.open("wb") as file:
        sparse.save_npz(file, table, compressed=False)
    return table


class TokenIndex:
    """The tokens of some collections. A sentence's place counts through them all."""

    def __init__(self, tables: Sequence[sparse.csc_array], model: Embeddings) -> None:
        self._tables = tables
        self._size = sum(table.shape[0] for table in tables)
        self._counts = np.sum([np.diff(table.indptr) for table in tables], axis=0)
        self._used = np.flatnonzero(self._counts)
        rows = model.of_tokens(self._used.tolist())
        self._mean = mean_of(as_units(rows[:: len(rows) // _CHUNK + 1]))
        self._directions = Directions(rows, lambda units, _: units - self._mean)

    def coverage(self, tokens: Bytes) -> Floats:
        """For each sentence, the share of these embedded tokens that it matches, by rarity."""
        cosines = self._directions.cosines(as_units(tokens) - self._mean)
        covered, whole = np.zeros(self._size, np.float32), 1e-9
        for matches in np.interp(cosines, _MATCH, (0, 1)).astype(np.float32):
            near = np.flatnonzero(matches)
            best = np.hstack([_best(t, self._used[near], matches[near]) for t in self._tables])
            rarity = np.log((self._size + 2) / (best.sum() + 1))
            covered += rarity * best
            whole += rarity
        return (covered / whole).astype(np.float32)

    def weights(self, ids: Sequence[int], words: Sequence[int | None]) -> Floats:
        """For a claim's tokens, given the word that each belongs to, weights that add up to 1.

        A word weighs as much as its rarest token, however many tokens it has.
        """
        rarity = np.log((self._size + 2) / (self._counts[list(ids)] + 1)) / np.log(self._size + 2)
        same_word = np.equal.outer(np.array(words), np.array(words))
        weights = ((same_word * rarity).max(axis=1) - _FUNCTION_WORD).clip(1e-3) / same_word.sum(1)
        shares: Floats = weights / weights.sum()
        return shares


def _best(table: sparse.csc_array, tokens: np.ndarray, matches: Floats) -> Floats:
    """For each sentence, the highest of the matches among the tokens that it has."""
    best = np.zeros(table.shape[0], np.float32)
    for number in np.argsort(matches):
        start, end = table.indptr[tokens[number] : tokens[number] + 2]
        if start < end:
            best[table.indices[start:end]] = matches[number]
    return best
