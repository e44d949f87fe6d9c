"""The seven relations of a sentence S to a probe P, each defined by its impossible cells.

A cell is named by its truth values in order: ``TF`` is "S true, P false".
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

CELLS = ("TT", "TF", "FT", "FF")
FAMILIES = ("follows", "opposes", "none")
INDEPENDENT = "independent"

#: What a classifier gives in place of a label: an unusable reply, a failed request, no opinion.
UNANSWERED = ("invalid", "error", "abstain")


@dataclass(frozen=True)
class Relation:
    """One entry of the catalogue."""

    label: str
    impossible: frozenset[str]
    family: str
    meaning: str
    example: tuple[str, str]

    @property
    def cells(self) -> list[str]:
        """The impossible cells, in the order of ``CELLS``."""
        return [cell for cell in CELLS if cell in self.impossible]


RELATIONS = {
    label: Relation(label, frozenset(cells.split()), family, meaning, example)
    for label, cells, family, meaning, example in [
        (
            "equivalent",
            "TF FT",
            "follows",
            "S and P are true together and false together.",
            ("Der Mars ist kleiner als die Erde.", "Die Erde ist größer als der Mars."),
        ),
        (
            "entails",
            "TF",
            "follows",
            "If S is true, so is P.",
            ("Der Gehilfe war Junggeselle.", "Der Gehilfe war unverheiratet."),
        ),
        (
            "entailed_by",
            "FT",
            "follows",
            "If P is true, so is S.",
            ("Der Komet erschien im Jahr 1680.", "Der Komet erschien im November 1680."),
        ),
        (
            "contradictory",
            "TT FF",
            "opposes",
            "Exactly one of S and P is true.",
            ("Alle Planeten haben Monde.", "Mindestens ein Planet hat keinen Mond."),
        ),
        (
            "contrary",
            "TT",
            "opposes",
            "S and P cannot both be true, but may both be false.",
            ("Die Bahn ist ein Kreis.", "Die Bahn ist eine Parabel."),
        ),
        (
            "subcontrary",
            "FF",
            "opposes",
            "S and P cannot both be false, but may both be true.",
            ("Das Rohr ist länger als drei Fuß.", "Das Rohr ist kürzer als fünf Fuß."),
        ),
        (
            INDEPENDENT,
            "",
            "none",
            "No rule of meaning excludes any combination.",
            ("Der Himmel war klar.", "Die Uhr ging zwei Minuten vor."),
        ),
    ]
}
LABELS = tuple(RELATIONS)

_LABEL_OF = {relation.impossible: label for label, relation in RELATIONS.items()}


def label_of(impossible: Iterable[str]) -> str | None:
    """The label with exactly these impossible cells.

    None for the nine patterns which say that S or P cannot be true, or cannot be false.
    """
    return _LABEL_OF.get(frozenset(impossible))


def labels_fitting(known: Mapping[str, bool]) -> tuple[str, ...]:
    """The labels that agree with the known cells, each given as ``cell: is impossible``."""
    return tuple(
        label
        for label, relation in RELATIONS.items()
        if all((cell in relation.impossible) == impossible for cell, impossible in known.items())
    )


def known_cells(labels: Iterable[str]) -> dict[str, bool]:
    """The cells on which all these labels agree, each as ``cell: is impossible``."""
    patterns = [RELATIONS[label].impossible for label in labels]
    return {
        cell: cell in patterns[0]
        for cell in CELLS
        if len({cell in pattern for pattern in patterns}) == 1
    }


def converse(label: str) -> str:
    """The relation of P to S, given that of S to P."""
    return _LABEL_OF[frozenset(cell[::-1] for cell in RELATIONS[label].impossible)]


def gold_of(labels: Iterable[str]) -> str:
    """Partial gold as it is stored: the labels still open, in catalogue order, joined by ``|``."""
    return "|".join(sorted(set(labels), key=LABELS.index))


def labels_in(gold: str) -> tuple[str, ...]:
    """The labels that stored gold accepts."""
    return tuple(gold.split("|"))


@cache
def impossible_cells(gold: str) -> tuple[str, ...]:
    """The cells that are impossible under every label that stored gold accepts."""
    return tuple(cell for cell, impossible in known_cells(labels_in(gold)).items() if impossible)
