"""Model-labelled claims, each with the passage that settles it, named by hash alone.

``claims.jsonl`` is on the public corpora and ``claims_sample.jsonl`` on the sample archive. A line
has the ``claim``, its ``language`` and its ``side``: ``for``, ``against``, or null if the archive
does not settle it. A settled one also has the passage's ``document``, ``passage_language`` and
``anchors``.

An anchor is the hash of twenty letters in a row. Spaces, marks and accents do not count, and one
anchor of three is enough, so a passage is still found after it is cleaned or cut differently.
"""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

_LETTERS = 20


@dataclass
class Claim:
    claim: str
    language: str
    side: str | None
    document: str | None = None
    passage_language: str | None = None
    anchors: list[str] = field(default_factory=list)
    #: The ids of the sentences that hold the passage now.
    sought: set[str] = field(default_factory=set)

    @property
    def half(self) -> str:
        return ("tuning", "reported")[hashlib.sha256(self.claim.encode()).digest()[0] % 2]


def anchors_in(text: str) -> list[str]:
    """The hash of each run of letters in a text, in order."""
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower())
    starts = range(max(len(letters) - _LETTERS, 0) + 1)
    return [hashlib.sha256(letters[n : n + _LETTERS].encode()).hexdigest()[:10] for n in starts]


def load_claims(name: str, sentences: pl.DataFrame) -> list[Claim]:
    """The claims of a file, each with its passage among these sentences. A lost one is named."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    claims = [Claim(**json.loads(line)) for line in lines]
    wanted = defaultdict(list)
    for claim in claims:
        for anchor in claim.anchors:
            wanted[claim.document, anchor].append(claim)
    for id_, collection, document, reading in sentences[
        "id", "collection", "document", "reading"
    ].iter_rows():
        for anchor in anchors_in(reading):
            for claim in wanted.get((f"{collection}/{document}", anchor), []):
                claim.sought.add(id_)
    for claim in claims:
        if claim.side and not claim.sought:
            print(f"Not among the sentences, and so a miss: {claim.document} on {claim.claim!r}")
    return claims
