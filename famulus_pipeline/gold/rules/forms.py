"""The logical forms of rule probes, each labelled by its truth table.

A probe says of its source sentence, and mostly of an unrelated partner, that it is true or false.
A *wording* is a set of forms that share their words. It holds each form together with its mirror
image (denial, truth values and quantifier all reversed), which has the same label, so no single
word speaks for one of the wording's labels.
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
_ORDERS: tuple[tuple[Subject, Subject], ...] = (("source", "partner"), ("partner", "source"))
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

    @property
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
        if self.frame == "sentences" and self.scope in ("each", "some"):
            return self._misread_quantifier()
        if self.frame == "claims" and self.affirmed and self.label == "entailed_by":
            return "missing_premise", "entails"
        return None

    def _idle_source(self) -> tuple[str, str] | None:
        """The source is quoted, yet nothing hangs on its truth."""
        source = next((clause for clause in self.clauses if clause.subject == "source"), None)
        if source is None:
            return None
        if source.hedge != "plain":
            kind = "attitude_drop" if source.hedge == "believed" else "modal_shift"
            return kind, self._with(replace(c, hedge="plain") for c in self.clauses).label
        first, second = self.clauses
        swapped = replace(first, subject=second.subject), replace(second, subject=first.subject)
        kind = "role_swap" if self.frame == "sentences" else "overlap_without_rule"
        return kind, self._with(swapped).label

    def _misread_quantifier(self) -> tuple[str, str] | None:
        match self.affirmed, self.scope, self.clauses[0].value:
            case True, "each", True:
                return "converse_direction", "entails"
            case True, "each", False:
                return "contrary_as_contradictory", "contradictory"
            case True, "some", False:
                return "quantifier_shift", replace(self, scope="each").label
            case False, "each", _:
                denied_within = self._with(replace(c, value=not c.value) for c in self.clauses)
                return "negation_scope", replace(denied_within, affirmed=True).label
        return None

    def _with(self, clauses: Iterable[Clause]) -> "Form":
        return replace(self, clauses=tuple(clauses))


#: The forms of one wording, by label.
Wording = dict[str, list[Form]]


def _by_label(forms: Iterable[Form]) -> Wording:
    wording: Wording = {}
    for form in forms:
        wording.setdefault(form.label, []).append(form)
    return wording


def _single(*subjects: Subject) -> Iterator[Form]:
    for affirmed, value, subject in product(_BOTH, _BOTH, subjects):
        yield Form("single", affirmed, "first", (Clause(subject, value),))


def _regardless() -> Iterator[Form]:
    for affirmed, value, (idle, subject) in product(_BOTH, _BOTH, _ORDERS):
        yield Form("regardless", affirmed, "second", (Clause(idle, True), Clause(subject, value)))


def _sentences(*scopes: Scope) -> Iterator[Form]:
    for affirmed, value, scope, order in product(_BOTH, _BOTH, scopes, _ORDERS):
        yield Form("sentences", affirmed, scope, tuple(Clause(each, value) for each in order))


def _claims(hedge: Hedge) -> Iterator[Form]:
    scopes: tuple[Scope, ...] = ("each", "some")
    for affirmed, scope, order, one, other in product(_BOTH, scopes, _ORDERS, _BOTH, _BOTH):
        clauses = Clause(order[0], one), Clause(order[1], other, hedge)
        yield Form("claims", affirmed, scope, clauses)


#: All that can be said of a sentence that has no partner.
ALONE = _by_label(_single("source"))

#: Wordings whose truth hangs on one sentence: equivalent, contradictory and independent.
SIMPLE = (
    _by_label(_single("source", "partner")),
    _by_label(_regardless()),
    _by_label(_sentences("first", "second")),
)

_QUANTIFIED = _by_label(_sentences("each", "some"))

#: Wordings for the other four relations. The shortest is drawn as often as the rest together.
COMPOUND = (
    *[_QUANTIFIED] * 3,
    _by_label(_claims("plain")),
    _by_label(_claims("believed")),
    _by_label(_claims("probable")),
)
