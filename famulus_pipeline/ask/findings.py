"""What ``ask`` returns. ``dataclasses.asdict`` gives the command's JSON."""

from dataclasses import dataclass
from typing import Any, Literal

import polars as pl

from famulus_pipeline.llm.request import Estimate
from famulus_pipeline.logic.relations import known_cells, labels_in
from famulus_pipeline.project.tables import SENTENCES

Side = Literal["for", "against"]

_FRAME = pl.Schema(
    {
        "claim": pl.String(),
        "rank": pl.Int64(),
        **dict.fromkeys(["side", "relation", "citation", "reading"], pl.String()),
        **dict.fromkeys(["before", "after", "detail", "text", "language"], pl.String()),
        **dict.fromkeys(["collection", "document", "sentence_id", "classifier"], pl.String()),
        "provenance": SENTENCES["provenance"],
    }
)


def side_of(label: str) -> Side | None:
    """Whether a sentence with this label, or these labels joined by ``|``, settles the claim.

    >>> side_of("entails"), side_of("contrary|contradictory"), side_of("entailed_by")
    ('for', 'against', None)
    """
    impossible = known_cells(labels_in(label))
    return "for" if impossible.get("TF") else "against" if impossible.get("TT") else None


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A sentence S of the archive that is near to the claim P."""

    relation: str | None
    """Of S to P; None if no classifier has given it a label."""
    side: Side | None
    """``for`` if S implies P, and ``against`` if both cannot be true."""
    detail: str | None
    """The reason that the classifier has given, if it gives any."""
    sentence_id: str
    text: str
    """The source's own characters."""
    reading: str
    """With hyphens joined, and long s and ligatures resolved."""
    language: str
    collection: str
    document: str
    citation: str
    provenance: list[dict[str, Any]]
    """An entry for each page that the sentence is on."""
    before: str | None
    after: str | None


@dataclass(frozen=True, kw_only=True)
class Finding(Passage):
    """A passage that the classifier finds related to the claim."""

    relation: str
    cells: list[str]
    """Those that the relation makes impossible."""
    confidence: float | None


@dataclass(frozen=True)
class Precision:
    """How often the classifier was right on the passages that the user has marked."""

    board: str
    pairs: int
    own_gold: bool
    distractors: bool
    related: float | None
    """Of the passages that it put for or against a claim, the share that are either.

    None where the figures come from its run on the marked hits of other classifiers.
    """
    interval: list[float] | None
    by_relation: dict[str, float | None]
    """For each side, named by its labels: of the hits there, the share that are right."""


@dataclass(frozen=True)
class Findings:
    """The answer to one claim."""

    claim: str
    classifier: str | None
    """None if the project has none that can judge a claim, so that there is only ``nearest``."""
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
    nearest: list[Passage]
    """The whole shortlist, judged or not, the nearest first."""
    precision: list[Precision]
    """Empty until enough of the classifier's hits are marked."""
    unfinished: list[str]
    """Why requests are left or a collection was not searched, and the remedy."""
    estimate: Estimate | None = None
    """In a dry run, what a language model would be asked."""

    def on_side(self, side: Side | None) -> list[Finding]:
        """The related passages for the claim, against it, or with None those that are neither."""
        ranks = {passage.sentence_id: rank for rank, passage in enumerate(self.nearest)}
        found = [finding for finding in self.related if finding.side == side]
        return sorted(found, key=lambda finding: ranks[finding.sentence_id])

    @property
    def others(self) -> list[Passage]:
        """Those of ``nearest`` that are not among ``related``."""
        related = {finding.sentence_id for finding in self.related}
        return [passage for passage in self.nearest if passage.sentence_id not in related]

    def to_frame(self) -> pl.DataFrame:
        """The shortlist as a table.

        Returns
        -------
        polars.DataFrame
            A row for each passage of ``nearest``, with its fields, its ``rank`` from 1, the
            ``claim`` and the ``classifier``.

        Examples
        --------
        >>> frame = ask("Der Komet hatte einen Schweif.").to_frame()  # doctest: +SKIP
        >>> frame.filter(side="for").select("citation", "reading")  # doctest: +SKIP
        """
        shared = {"claim": self.claim, "classifier": self.classifier}
        rows = [vars(each) | shared | {"rank": rank} for rank, each in enumerate(self.nearest, 1)]
        return pl.DataFrame(rows, _FRAME)
