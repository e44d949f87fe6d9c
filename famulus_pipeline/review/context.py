"""A sentence among the others of its page."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.project.folder import Project

#: Sentences shown on either side: always the nearest, and the further ones if on the same page.
_NEAR, _FAR = 2, 40


class Pages:
    """Reads the harvested sentences, so the archive's drive need not be mounted."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._document = lru_cache(maxsize=32)(self._read)

    def around(self, pair: Mapping[str, Any]) -> dict[str, Any] | None:
        """The source's text ``before``, of and ``after`` the sentence; None if it is gone."""
        document = self._document(pair["collection"], pair["document"])
        if (at := document["id"].index_of(pair["sentence_id"])) is None:
            return None
        own, start = document.row(at, named=True), max(0, at - _FAR)
        pages = _pages(own)
        shown = {
            number: row["text"]
            for number, row in enumerate(document[start : at + _FAR + 1].to_dicts(), start)
            if abs(number - at) <= _NEAR or pages & _pages(row)
        }
        return {
            "before": " ".join(text for number, text in shown.items() if number < at),
            "text": own["text"],
            "after": " ".join(text for number, text in shown.items() if number > at),
            "pages": own["provenance"],
        }

    def _read(self, collection: str, document: str) -> pl.DataFrame:
        sentences = all_sentences(self._project, collection).filter(document=document)
        return sentences.select("id", "text", "provenance").collect()


def _pages(sentence: Mapping[str, Any]) -> set[tuple[str, int]]:
    return {(page["path"], page["page"]) for page in sentence["provenance"]}
