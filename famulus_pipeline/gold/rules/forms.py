"""The logical forms of rule probes, each labelled by its truth table.

A probe says of its source sentence, and mostly of an unrelated partner, that it is true or false.
Two things keep the probe alone from giving its label away:

- A form is used together with its *twin*, in which source and partner change places and the label
  is another. A reader who does not know which quotation is the source can only toss a coin.
- A form is as likely as its mirror image (denial, truth values and quantifier all reversed), which
  has the same label. So "not", "false" and "each" by themselves speak for no label.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal

from famulus_pipeline.logic.relations import CELLS, INDEPENDENT, label_of

Subject = Literal["source", "partner"]
Hedge = Literal["plain", "believed", "probable"]
Frame = Literal["single", "regardless", "sentences", "claims"]
Scope = Literal["first", "second", "each", "some"]

_BOTH = (True, False)
_OTHER: dict[Subject, Subject] = {"source": "partner", "partner": "source"}
_COMBINE: dict[Scope, Callable[[list[bool]], bool]] = {
    "first": lambda values: values[0],
    "second": lambda values: values[1],
    "each": all,
    "some": any,
}


@dataclass(frozen=True)
class Clause:
    """That a sentence is, is believed to be, or probably is, true or false."""

    subject: Subject
    value: bool
    hedge: Hedge = "plain"


@dataclass(frozen=True)
class Form:
    """Affirms or denies that the clauses in ``scope`` hold. ``frame`` only shapes the words."""

    frame: Frame
    affirmed: bool
    scope: Scope
    clauses: tuple[Clause, ...]

    @property
    def needs_partner(self) -> bool:
        """Whether a second sentence stands in the probe."""
        return any(clause.subject == "partner" for clause in self.clauses)

    @cached_property
    def twin(self) -> "Form":
        """The same words, with source and partner in each other's place."""
        return self._with(replace(c, subject=_OTHER[c.subject]) for c in self.clauses)

    @cached_property
    def label(self) -> str:
        """The relation of the source to the probe."""
        possible = {
            "FT"[source] + "FT"[self._holds(source, partner, hedged)]
            for source, partner, hedged in product(_BOTH, repeat=3)
        }
        label = label_of(set(CELLS) - possible)
        assert label, "a form names each sentence once, so it is never trivial"
        return label

    def _holds(self, source: bool, partner: bool, hedged: bool) -> bool:
        # What is believed or probable may be so or not: a hedged clause is a variable of its own.
        truth = {"source": source, "partner": partner}
        values = [
            truth[clause.subject] == clause.value if clause.hedge == "plain" else hedged
            for clause in self.clauses
        ]
        return _COMBINE[self.scope](values) == self.affirmed

    @cached_property
    def rule(self) -> str:
        """The kind of rule that gives the label."""
        if self.label == INDEPENDENT:
            return "none"
        if self.scope in ("each", "some"):
            connective = "conjunction" if self.scope == "each" else "disjunction"
            return f"logic: {connective if self.affirmed else 'negated ' + connective}"
        denials = [self.affirmed, all(clause.value for clause in self.clauses)].count(False)
        return "logic: " + ("truth", "negation", "double negation")[denials]

    @cached_property
    def near_miss(self) -> tuple[str, str] | None:
        """The kind of slip that this form invites, and the label that the slip gives."""
        if self.label == INDEPENDENT:
            return self._idle_source()
        if self.frame == "claims" and self.clauses[1].hedge == "plain":
            return self._misread_claims()
        return None

    def _idle_source(self) -> tuple[str, str] | None:
        """The source is quoted, yet nothing hangs on its truth."""
        source = next((clause for clause in self.clauses if clause.subject == "source"), None)
        if source is None:
            return None
        if source.hedge != "plain":
            kind = "attitude_drop" if source.hedge == "believed" else "modal_shift"
            return kind, self._with(replace(c, hedge="plain") for c in self.clauses).label
        return "role_swap" if self.frame == "sentences" else "overlap_without_rule", self.twin.label

    def _misread_claims(self) -> tuple[str, str] | None:
        """Some orders are left unmarked, so that every label also has positives."""
        match self.clauses[0].subject, self.affirmed, self.scope, self.label:
            case "source", True, "each", "entailed_by":
                return "converse_direction", "entails"
            case "partner", True, "each", "entailed_by":
                return "missing_premise", "entails"
            case _, True, "each", "contrary":
                return "contrary_as_contradictory", "contradictory"
            case "source", True, "some", _:
                return "quantifier_shift", replace(self, scope="each").label
            case "source", False, "each", _:
                # "Not each holds" is taken for "each does not hold".
                return "negation_scope", replace(self, scope="some").label
        return None

    def _with(self, clauses: Iterable[Clause]) -> "Form":
        return replace(self, clauses=tuple(clauses))


def _on_one_sentence() -> Iterator[Form]:
    for affirmed, value in product(_BOTH, _BOTH):
        source, partner = Clause("source", value), Clause("partner", value)
        yield Form("single", affirmed, "first", (source,))
        yield Form("regardless", affirmed, "second", (Clause("partner", True), source))
        yield Form("sentences", affirmed, "first", (source, partner))
        yield Form("sentences", affirmed, "second", (partner, source))


def _on_two_claims(hedge: Hedge) -> Iterator[Form]:
    scopes: tuple[Scope, ...] = ("each", "some")
    for affirmed, scope, one, other in product(_BOTH, scopes, _BOTH, _BOTH):
        form = Form(
            "claims", affirmed, scope, (Clause("source", one), Clause("partner", other, hedge))
        )
        # "Each of the two is true" has its label whichever of them is the source.
        if form.label != form.twin.label:
            yield form


def _labelled(forms: Iterable[Form], *labels: str) -> list[Form]:
    return [form for form in forms if form.label in labels]


#: A sentence draws a form from each of these lists. With the twins, that gives every relation.
EVERY_RELATION = (
    _labelled(_on_one_sentence(), "equivalent"),
    _labelled(_on_one_sentence(), "contradictory"),
    _labelled(_on_two_claims("plain"), "entailed_by", "contrary"),
    _labelled(_on_two_claims("plain"), "entails", "subcontrary"),
)

#: Their twins put the source under "someone believes" or "probably".
HEDGED = [*_on_two_claims("believed"), *_on_two_claims("probable")]

#: All that can be said of a sentence that has no partner.
ALONE = tuple([form for form in forms if not form.needs_partner] for forms in EVERY_RELATION[:2])
