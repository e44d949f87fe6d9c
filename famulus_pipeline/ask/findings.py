"""What ``ask`` returns. ``dataclasses.asdict`` gives the command's JSON."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A sentence S that the classifier finds related to the claim P."""

    relation: str
    cells: list[str]
    """Those that the relation makes impossible."""
    confidence: float | None
    detail: str | None
    """The rule that the classifier has named, if it names any."""
    sentence_id: str
    text: str
    reading: str
    language: str
    collection: str
    document: str
    provenance: list[dict[str, Any]]
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Precision:
    """How often the classifier was right on one kind of this project's gold."""

    board: str
    pairs: int
    own_gold: bool
    distractors: bool
    """Without any, most pairs are related, and so a high precision says little."""
    related: float | None
    """Of the pairs that it called related, the share that are."""
    interval: list[float] | None
    by_relation: dict[str, float | None]
    """Of the pairs that it gave a relation, the share that have it."""


@dataclass(frozen=True)
class Findings:
    """The answer to one claim."""

    claim: str
    classifier: str
    fitted_on: int | None
    """How many pairs of the project's gold it has learnt from for this call."""
    collections: list[str]
    searched: int
    embeddings: str | None
    """The model that has helped to draw the shortlist."""
    judged: int
    unanswered: int
    """Shortlisted sentences that got no label, and so may be related all the same."""
    related: list[Finding]
    """In the catalogue's order of relations, then the nearest first."""
    precision: list[Precision]
    """Empty if the classifier has no finished run on this project's gold."""
    unfinished: list[str]
    """Why requests are left or a collection was not searched, and the remedy."""
