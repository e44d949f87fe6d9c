"""From a claim to the nearest passages, in stages from cheap to dear.

Every sentence is scored by its words and tokens, and in a small archive by its embedding too. Only
the best few are then read together with the claim.
"""

from collections.abc import Mapping
from contextlib import closing
from math import log

import numpy as np
import polars as pl
from scipy.ndimage import uniform_filter1d

from famulus_pipeline.classifiers.nli.models import has_extra
from famulus_pipeline.classifiers.nli.transformer import Floats
from famulus_pipeline.project.errors import FamulusError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import Progress, silent
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.project.tables import SENTENCES, conform
from famulus_pipeline.search.directions import SentenceSpace
from famulus_pipeline.search.full_text import FullText
from famulus_pipeline.search.index import index_folder, searchable, text_file
from famulus_pipeline.search.models import Embeddings, Reranker
from famulus_pipeline.search.modern_spelling import modernised
from famulus_pipeline.search.relevance import Means, log_odds
from famulus_pipeline.search.token_index import TokenIndex, sentences_by_token, version_of

#: Held for every sentence. The other columns are read for the nearest alone.
_HELD = ("id", "reading", "language", "collection", "document", "position")
#: How many are read together with the claim, where the archive is embedded and where it is not.
_CANDIDATES = {True: 32, False: 96}
#: In the first stage, beside the cosine of the embeddings. A long sentence matches some token by
#: chance, and the models know Latin less well and so find it less near to anything.
_FIRST_STAGE = {"tokens": 0.45, "words": 0.12, "length": -0.015, "latin": 0.03}
#: A book names its subject once and then says "it". So many sentences count as one's surroundings,
#: and so much of their mean score is added to its own.
_SURROUNDINGS, _SHARE_OF_SURROUNDINGS = 7, 0.7
#: A neighbour may lie beyond two scraps that are not searched, such as a section's number.
_FARTHEST_NEIGHBOUR = 3

_ByMeaning = tuple[TokenIndex, SentenceSpace | None]
#: Loading these takes as long as a claim, so a notebook's next call finds them here.
_last_loaded: dict[tuple[str, bool], _ByMeaning] = {}


class Searcher:
    """Some indexed collections, held in memory for any number of claims."""

    def __init__(
        self, project: Project, collections: Mapping[str, Collection], progress: Progress = silent
    ) -> None:
        self._project, self._collections = project, collections
        self._whole = {name: searchable(project, name, of) for name, of in collections.items()}
        parts = {name: whole.select(_HELD).collect() for name, whole in self._whole.items()}
        self._sentences = pl.concat(parts.values())
        #: How many sentences are searched.
        self.size = len(self._sentences)
        self._lengths = self._sentences["reading"].str.len_chars().log1p().to_numpy()
        self._latin = self._sentences["language"].eq_missing("la").to_numpy()

        settings = project.settings.search
        self.means: Means = "words"
        #: The name of the embedding model, if one is used.
        self.embeddings: str | None = None
        if not (has_extra() and settings.embeddings and self.size):
            return
        self._model = model = Embeddings(project, progress)
        self.means, self.embeddings = "embeddings", model.name
        if settings.reranker:
            self.means, self._reranker = "reranker", Reranker(project, progress)
        self._tokens, self._space = self._by_meaning(parts, progress)

    def _by_meaning(self, parts: Mapping[str, pl.DataFrame], progress: Progress) -> _ByMeaning:
        model, embeds = self._model, self.size <= self._project.settings.search.embed_up_to
        key = version_of(self._sentences, model), embeds
        if not (found := _last_loaded.get(key)):
            _last_loaded.clear()
            tables = [
                sentences_by_token(
                    index_folder(self._project, name), own, model, progress, f"split {name}"
                )
                for name, own in parts.items()
            ]
            tokens, space = TokenIndex(tables, model), None
            if embeds:
                rows = model.of_sentences(modernised(self._sentences))
                space = SentenceSpace(rows, self._sentences["language"])
            found = _last_loaded[key] = tokens, space
        return found

    def nearest(self, claim: str, size: int) -> pl.DataFrame:
        """At most ``size`` SENTENCES, the nearest first, with ``before``, ``after`` and signals."""
        words = self._words(claim)
        signals = {"words": words, "length": self._lengths, "latin": self._latin}
        if self.means == "words":
            places = _highest(words, size)
            found = self._candidates(places[words[places] > 0], signals, claim)
        else:
            found = self._reread(claim, size, signals)
        return self._in_full(found)

    def _words(self, claim: str) -> Floats:
        paths = [text_file(self._project, name) for name in self._collections]
        with closing(FullText(paths)) as full_text:
            scores = full_text.scores(claim)
        if len(scores) != self.size:
            raise FamulusError("Another call is rebuilding the index. Ask again.")
        # Rounded, since DuckDB's threads add the weights in any order.
        return scores.round(5)

    def _reread(self, claim: str, size: int, signals: dict[str, np.ndarray]) -> pl.DataFrame:
        """The best of the first stage, in the order that a closer reading gives them."""
        tokens = self._model.embedder.claim_tokens(claim)
        signals["tokens"] = self._tokens.coverage(self._model.of_tokens(sorted(set(tokens.ids))))
        signals["surroundings"] = uniform_filter1d(signals["tokens"], _SURROUNDINGS)
        scores = np.sum([weight * signals[name] for name, weight in _FIRST_STAGE.items()], axis=0)
        if self._space:
            scores += self._space.cosines(self._model.embedder.embed([claim], "claim")[0])
        scores += _SHARE_OF_SURROUNDINGS * uniform_filter1d(scores, _SURROUNDINGS)

        places = _highest(scores, max(size, _CANDIDATES[self._space is not None]))
        found = self._candidates(places, signals, claim)
        texts = modernised(found)
        weights = self._tokens.weights(tokens.ids, tokens.word_ids)
        found = found.with_columns(alignment=self._model.matches(claim, texts) @ weights)
        if self.means == "reranker":
            found = found.with_columns(reranker=self._reranker.scores(claim, texts))
        order = log_odds(found, self.means)
        return found.sort(order, descending=True, maintain_order=True).head(size)

    def _candidates(
        self, places: np.ndarray, signals: Mapping[str, np.ndarray], claim: str
    ) -> pl.DataFrame:
        columns = {name: values[places].astype(np.float64) for name, values in signals.items()}
        # A long claim has more words that a passage need not repeat, and fewer matches by chance.
        length = log(min(max(len(claim), 30), 100))
        return self._sentences[places].with_columns(
            **columns, place=places, claim_length=pl.lit(length)
        )

    def _in_full(self, found: pl.DataFrame) -> pl.DataFrame:
        key = ["collection", "document", "position"]
        parts = [SENTENCES.to_frame()]
        for (name,), own in found.group_by("collection"):
            rows = self._whole[name].filter(pl.col("id").is_in(own["id"].implode()))
            parts.append(conform(rows.collect(), SENTENCES))
        rest = pl.concat(parts).drop("id", "reading", "language")
        return found.with_columns(
            before=self._neighbours(found, -1), after=self._neighbours(found, 1)
        ).join(rest, on=key, maintain_order="left")

    def _neighbours(self, found: pl.DataFrame, step: int) -> pl.Series:
        beside = self._sentences[(found["place"] + step).clip(0, max(self.size - 1, 0))]
        distance = (beside["position"] - found["position"]) * step
        # The sentences of imported gold are no running text.
        running = [name for name, collection in self._collections.items() if not collection.gold]
        adjacent = (
            (beside["collection"] == found["collection"])
            & (beside["document"] == found["document"])
            & found["collection"].is_in(running)
            & distance.is_between(1, _FARTHEST_NEIGHBOUR)
        )
        return beside["reading"].set(~adjacent, None)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in order. Of equal ones the earlier comes first."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]
