"""From proposed premise sets to minimally sufficient ones: test, shrink, and test again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from famulus_pipeline.argument.passage import Unit
from famulus_pipeline.judges.protocol import Judge, Judgement, Question
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.logic.sufficiency import Outcome, deciding_cells, sufficiency
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import short_id

#: A consistent judge needs two rounds, and one more where it names a missing premise.
ROUNDS = 3
#: How many uninvolved sentences a step is tested with, when it is cross-checked.
BYSTANDERS = 3
#: The fourth cell of a lone premise. If it is impossible too, the conclusion is a restatement.
CONVERSE = "FT"


class Finding(NamedTuple):
    """How a premise set fared."""

    outcome: Outcome
    spare: tuple[int, ...]
    judgement: Judgement


def examine(proposed: Iterable[Step], units: Sequence[Unit], judge: Judge) -> dict[Step, Finding]:
    """Test each set, and what is left of it without its spare premises.

    A round goes to the judge as a whole, so that its requests are sent side by side.
    """
    by_id = {unit.id: unit for unit in units}
    findings: dict[Step, Finding] = {}
    for _ in range(ROUNDS):
        steps = [step for step in dict.fromkeys(proposed) if step not in findings]
        judgements = _ask(judge, [question_on(step, by_id) for step in steps])
        for step, judgement in zip(steps, judgements, strict=True):
            findings[step] = Finding(*sufficiency(step.size, judgement.known), judgement)
        proposed = [later for step in steps for later in _follow_ups(step, findings[step])]
    return findings


def question_on(step: Step, units: Mapping[str, Unit]) -> Question:
    """The n + 2 cells of a step."""
    cells = deciding_cells(step.size)
    return _question(_units(step, units), (*cells, CONVERSE) if step.size == 1 else cells)


def cross_check(
    findings: dict[Step, Finding], units: Sequence[Unit], judge: Judge
) -> dict[Step, Finding]:
    """Withdraw the sets that do not go on sufficing when a bystander joins them.

    A search tests hundreds of sets for each true one, so a judge's rare slips would outnumber
    the true steps. A set that does suffice does so whether the bystander is true or false.
    """
    by_id = {unit.id: unit for unit in units}
    checks = [
        (step, bystander)
        for step, finding in findings.items()
        if finding.outcome == "minimal"
        for bystander in _bystanders(step, units)
    ]
    questions = [
        _question(
            (bystander, *_units(step, by_id)),
            tuple(value + deciding_cells(step.size)[0] for value in "TF"),
        )
        for step, bystander in checks
    ]
    votes: dict[Step, int] = {}
    for (step, _), judgement in zip(checks, _ask(judge, questions), strict=True):
        votes[step] = votes.get(step, 0) + (1 if all(judgement.known.values()) else -1)
    return findings | {
        step: findings[step]._replace(outcome="insufficient")
        for step, balance in votes.items()
        if balance < 0
    }


def restatements(findings: Mapping[Step, Finding]) -> list[tuple[str, str]]:
    """The pairs that entail each other, unless a test of the other direction says otherwise."""
    pairs = []
    for step, finding in findings.items():
        if finding.outcome == "minimal" and finding.judgement.known.get(CONVERSE):
            converse = findings.get(Step((step.conclusion,), step.premises[0]))
            if converse is None or converse.outcome != "insufficient":
                pairs += step.edges
    return pairs


def _ask(judge: Judge, questions: list[Question]) -> list[Judgement]:
    judgements = judge(questions) if questions else []
    # Going on would build the next requests from half a round, and pay for them twice.
    if failed := [judgement for judgement in judgements if judgement.fault == "error"]:
        raise UnfinishedError(
            f"{len(failed)} of {len(questions)} premise sets are not judged: {failed[0].rule}"
        )
    return judgements


def _question(units: Sequence[Unit], cells: tuple[str, ...]) -> Question:
    # Grouping by conclusion keeps the other requests, and their cached answers, as they were
    # when one sentence changes.
    return Question(tuple(unit.statement for unit in units), cells, units[-1].sentence)


def _units(step: Step, units: Mapping[str, Unit]) -> tuple[Unit, ...]:
    supplied = [Unit.alone(step.supplied, step.supplied)] if step.supplied else []
    return (*map(units.__getitem__, step.premises), *supplied, units[step.conclusion])


def _follow_ups(step: Step, finding: Finding) -> Iterator[Step]:
    """The sets to test next: with the missing premise, or without spare ones."""
    if finding.outcome == "insufficient" and finding.judgement.missing:
        yield step._replace(supplied=finding.judgement.missing)
    spare = [step.premises[place] for place in finding.spare if place < len(step.premises)]
    # Where the author's words suffice, nothing is supplied in their place.
    if len(spare) < len(finding.spare):
        step = step._replace(supplied=None)
        yield step
    # Two premises may each be spare only thanks to the other, so every choice is tried.
    for size in range(1, len(spare) + 1):
        for left_out in combinations(spare, size):
            if rest := tuple(unit for unit in step.premises if unit not in left_out):
                yield step._replace(premises=rest)


def _bystanders(step: Step, units: Sequence[Unit]) -> list[Unit]:
    others = [unit for unit in units if unit.id not in (*step.premises, step.conclusion)]
    return sorted(others, key=lambda unit: short_id(unit.text, step.conclusion))[:BYSTANDERS]
