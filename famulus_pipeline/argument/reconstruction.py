"""The argument of a section in two layers: the steps that it offers, and those that are strict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from famulus_pipeline.argument.graph import Graph, arrange, arrange_claims
from famulus_pipeline.argument.passage import Passage, Unit
from famulus_pipeline.argument.questions import Questions
from famulus_pipeline.argument.search import (
    Tested,
    cross_check,
    deciding_test,
    examine,
    restatements,
)
from famulus_pipeline.judges.protocol import Judge
from famulus_pipeline.logic.steps import Step

#: How a claimed step fares in the strict test.
OUTCOMES = {
    "holds": "holds",
    "holds_with_supplied": "holds with a supplied premise",
    "spare_premise": "has a spare premise",
    "fails": "fails",
    "undecided": "is undecided",
}
#: Why a unit is in neither layer. Where several reasons apply, the first is given.
REASONS = {
    "no_statement": "It is not read as a statement ({}).",
    "undecided": "A model gave no usable answer on a step for {}.",
    "restatement": "It says the same as {}, and neither takes part in a step.",
    "circular": "Its step to {} would close a circle.",
    "opposes": "It cannot be true together with {}.",
    "unconnected": "No step was found that uses it or leads to it.",
}


class Exclusion(NamedTuple):
    """A key of ``REASONS``, and the unit or fact that the reason mentions."""

    reason: str
    about: str = ""

    def __str__(self) -> str:
        return REASONS[self.reason].format(self.about)


class Proposals(NamedTuple):
    """What a proposer finds."""

    claimed: Sequence[Step] = ()
    """The steps that the text offers."""
    searched: Sequence[Step] = ()
    """Sets to try. One of them counts as claimed only if it proves to be strict."""
    theses: Sequence[str] = ()
    """The units among which the thesis is, if that is known."""
    definitions: tuple[str, ...] = ()
    unanswered: Sequence[str] = ()
    """The conclusions for which a model's reply was unusable."""


@dataclass(frozen=True)
class Argument:
    """The result of a reconstruction. Both graphs have the same thesis."""

    passage: Passage
    units: dict[str, Unit]
    claimed: Graph
    strict: Graph
    tests: dict[Step, Tested]
    """Every set that was tested."""
    excluded: dict[str, Exclusion]
    unanswered: Sequence[str]

    @property
    def tested(self) -> Counter[str]:
        """How many sets were tested, by their result."""
        return Counter(test.outcome for test in self.tests.values())

    def test_of(self, claim: Step) -> tuple[Step, Tested]:
        """The form in which a claimed step was tested, and the result."""
        return (step := self.claimed.steps[claim]), self.tests[step]

    def outcome(self, claim: Step) -> str:
        """The key of ``OUTCOMES`` for a claimed step."""
        result = self.test_of(claim)[1].outcome
        if result == "minimal":
            return "holds_with_supplied" if claim.supplied else "holds"
        return {"spare": "spare_premise", "undecided": "undecided"}.get(result, "fails")

    def spare(self, claim: Step) -> list[str]:
        """The premises of a claimed step that can each be left out."""
        step, test = self.test_of(claim)
        return [id for place, id in enumerate(step.premises) if place in test.spare]


def reconstruct(passage: Passage, proposals: Proposals, judge: Judge) -> Argument:
    """Put each proposed step to the strict test, and arrange the two layers."""
    questions = Questions(passage, proposals.definitions, context=not proposals.searched)
    order, offered, searched = list(questions.units), proposals.claimed, proposals.searched
    tests = examine([*offered, *searched], questions, judge)
    if searched:
        tests = cross_check(tests, questions, judge)
    minimal = [s for s, test in tests.items() if test.outcome == "minimal" and s.kind == "support"]
    strict = arrange(order, minimal, restatements(tests))

    claims = {step: step for step in (deciding_test(each, tests) for each in offered)}
    if searched:
        claimed = arrange_claims(order, strict.steps | claims, proposals.theses, strict.stands_for)
    else:
        claimed = arrange_claims(order, claims, proposals.theses)
    strict = replace(strict, thesis=claimed.thesis and strict.node(claimed.thesis))

    units = {unit.id: unit for unit in passage.units()}
    taking_part = claimed.nodes | strict.nodes
    excluded = {
        id: Exclusion("unconnected")
        for id in units
        if strict.node(id) not in taking_part and id not in taking_part
    }
    rank = list(REASONS).index
    for id, exclusion in _grounds(passage, proposals, [claimed, strict], tests):
        if id in excluded and rank(exclusion.reason) < rank(excluded[id].reason):
            excluded[id] = exclusion
    return Argument(passage, units, claimed, strict, tests, excluded, proposals.unanswered)


def _grounds(
    passage: Passage, proposals: Proposals, graphs: Sequence[Graph], tests: Mapping[Step, Tested]
) -> Iterator[tuple[str, Exclusion]]:
    """Every reason that there would be for excluding a unit."""
    for sentence in passage.sentences:
        if sentence.dropped:
            for unit in sentence.as_units():
                yield unit.id, Exclusion("no_statement", sentence.dropped)
    yield from ((id, Exclusion("undecided", id)) for id in proposals.unanswered)
    for graph in graphs:
        for later, first in graph.stands_for.items():
            yield later, Exclusion("restatement", first)
            yield first, Exclusion("restatement", later)
        for step in graph.cyclic:
            yield from ((id, Exclusion("circular", step.conclusion)) for id in step.premises)
    for step, test in tests.items():
        if test.outcome == "undecided":
            for id in (*step.premises, step.conclusion):
                yield id, Exclusion("undecided", step.conclusion)
        elif test.outcome == "opposed" and step.size == 1:
            yield step.premises[0], Exclusion("opposes", step.conclusion)
            yield step.conclusion, Exclusion("opposes", step.premises[0])
