"""The argument of a section: its graph, and a reason for each unit that is not in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from famulus_pipeline.argument.graph import Graph, arrange
from famulus_pipeline.argument.passage import Passage, Unit
from famulus_pipeline.argument.search import Finding, cross_check, examine, restatements
from famulus_pipeline.judges.protocol import Judge, Judgement
from famulus_pipeline.logic.steps import Step

#: Why a unit is excluded. Where several reasons apply, the first is given.
REASONS = {
    "no_statement": "It is not read as a statement ({}).",
    "undecided": "A model gave no usable answer on a step for {}.",
    "restatement": "It says the same as {}, and neither takes part in a step.",
    "circular": "Its step to {} would close a circle.",
    "opposes": "It cannot be true together with {}.",
    "spare": "It was offered for {}, which follows without it.",
    "inconsistent": "The set in which it was offered for {} is inconsistent.",
    "insufficient": "The set in which it was offered for {} does not suffice.",
    "unsupported": "No set that was offered for it suffices, and it supports nothing.",
    "unconnected": "It is in no sufficient set that was tried, and follows from none.",
}


class Exclusion(NamedTuple):
    """A key of ``REASONS``, and the unit or fact that the reason mentions."""

    reason: str
    about: str = ""

    def __str__(self) -> str:
        return REASONS[self.reason].format(self.about)


class Proposals(NamedTuple):
    """What a proposer offers."""

    steps: Sequence[Step]
    blind: bool = False
    """Whether they come from a search, so that being offered says nothing of a set."""
    unanswered: Sequence[str] = ()
    """The conclusions for which a model's reply was unusable."""


@dataclass(frozen=True)
class Argument:
    """The result of a reconstruction."""

    passage: Passage
    units: dict[str, Unit]
    graph: Graph
    judgements: dict[Step, Judgement]
    """For each step of the graph, the cells that it rests on."""
    excluded: dict[str, Exclusion]
    tested: Counter[str]
    """The premise sets that were tested, by outcome."""
    unanswered: Sequence[str]


def reconstruct(passage: Passage, proposals: Proposals, judge: Judge) -> Argument:
    """Test the proposed sets, and arrange those that are minimally sufficient."""
    units = passage.statements()
    findings = examine(proposals.steps, units, judge)
    if proposals.blind:
        findings = cross_check(findings, units, judge)
    minimal = [step for step, finding in findings.items() if finding.outcome == "minimal"]
    graph = arrange([unit.id for unit in units], minimal, restatements(findings))
    return Argument(
        passage,
        {unit.id: unit for unit in passage.units()},
        graph,
        {step: findings[tested].judgement for step, tested in graph.steps.items()},
        _exclusions(passage, graph, _grounds(passage, graph, proposals, findings)),
        Counter(finding.outcome for finding in findings.values()),
        proposals.unanswered,
    )


def _exclusions(
    passage: Passage, graph: Graph, grounds: Iterable[tuple[str, Exclusion]]
) -> dict[str, Exclusion]:
    nodes = graph.nodes
    rank = list(REASONS).index
    excluded = {
        unit.id: Exclusion("unconnected")
        for unit in passage.units()
        if graph.node(unit.id) not in nodes
    }
    for unit, exclusion in grounds:
        if unit in excluded and rank(exclusion.reason) < rank(excluded[unit].reason):
            excluded[unit] = exclusion
    return excluded


def _grounds(
    passage: Passage, graph: Graph, proposals: Proposals, findings: Mapping[Step, Finding]
) -> Iterator[tuple[str, Exclusion]]:
    """Every reason that there would be for excluding a unit."""
    for sentence in passage.sentences:
        if sentence.dropped:
            for unit in sentence.as_units():
                yield unit.id, Exclusion("no_statement", sentence.dropped)
    yield from ((id, Exclusion("undecided", id)) for id in proposals.unanswered)
    for later, first in graph.stands_for.items():
        yield later, Exclusion("restatement", first)
        yield first, Exclusion("restatement", later)
    for step in graph.cyclic:
        yield from ((id, Exclusion("circular", step.conclusion)) for id in step.premises)
    for step, finding in findings.items():
        yield from _grounds_in(step, finding, blind=proposals.blind)


def _grounds_in(step: Step, finding: Finding, *, blind: bool) -> Iterator[tuple[str, Exclusion]]:
    if finding.outcome == "undecided":
        for id in (*step.premises, step.conclusion):
            yield id, Exclusion("undecided", step.conclusion)
    elif finding.outcome == "opposed" and step.size == 1:
        yield step.premises[0], Exclusion("opposes", step.conclusion)
        yield step.conclusion, Exclusion("opposes", step.premises[0])
    elif not blind:
        # A minimal set whose premise is excluded all the same was a shortcut.
        reason = {"opposed": "insufficient", "minimal": "spare"}.get(
            finding.outcome, finding.outcome
        )
        places = finding.spare or range(len(step.premises))
        for place, id in enumerate(step.premises):
            if place in places:
                yield id, Exclusion(reason, step.conclusion)
        if reason != "spare":
            yield step.conclusion, Exclusion("unsupported")
