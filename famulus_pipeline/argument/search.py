"""From proposed premise sets to minimally sufficient ones: test, shrink, and test again."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from famulus_pipeline.argument.passage import Unit
from famulus_pipeline.argument.questions import CONVERSE, Questions, cells_of
from famulus_pipeline.judges.protocol import Judge, Judgement, Question
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.logic.sufficiency import Outcome, deciding_cells, sufficiency
from famulus_pipeline.project.errors import UnfinishedError
from famulus_pipeline.project.hashing import short_id

#: A consistent judge needs no more. One that names a missing premise gets a round for that.
ROUNDS = 2
#: How many uninvolved sentences a step is tested with, when it is cross-checked.
BYSTANDERS = 3


class Tested(NamedTuple):
    """How a premise set fared."""

    outcome: Outcome
    spare: tuple[int, ...]
    judgement: Judgement


def examine(proposed: Iterable[Step], questions: Questions, judge: Judge) -> dict[Step, Tested]:
    """Test each set, and what is left of it without its spare premises.

    A round goes to the judge as a whole, so that its requests are sent side by side.
    """
    tests: dict[Step, Tested] = {}
    for done in range(ROUNDS + 1):
        if done == ROUNDS and not any(each.judgement.missing for each in tests.values()):
            break
        steps = [step for step in dict.fromkeys(proposed) if step not in tests]
        judgements = _ask(judge, [questions.on(step) for step in steps])
        for step, judgement in zip(steps, judgements, strict=True):
            tests[step] = _tested(step, judgement)
        proposed = [later for step in steps for later in _follow_ups(step, tests[step])]
    return tests


def deciding_test(step: Step, tests: Mapping[Step, Tested]) -> Step:
    """The form of an offered step that tells how it fares: with a supplied premise if needed."""
    test = tests[step]
    if test.outcome == "insufficient" and test.judgement.missing:
        other = step._replace(supplied=test.judgement.missing)
    elif len(step.premises) in test.spare:
        other = step._replace(supplied=None)
    else:
        return step
    return other if other in tests else step


def cross_check(
    tests: dict[Step, Tested], questions: Questions, judge: Judge
) -> dict[Step, Tested]:
    """Withdraw the sets that do not go on sufficing when a bystander joins them.

    A search tests hundreds of sets for each true one, so a judge's rare slips would outnumber
    the true steps. A set that does suffice does so whether the bystander is true or false.
    """
    checks = [
        (step, bystander)
        for step, test in tests.items()
        if test.outcome == "minimal" and step.kind == "support"
        for bystander in _bystanders(step, questions.units.values())
    ]
    asked = [questions.with_bystander(step, bystander) for step, bystander in checks]
    votes: dict[Step, int] = {}
    for (step, _), judgement in zip(checks, _ask(judge, asked), strict=True):
        votes[step] = votes.get(step, 0) + (1 if all(judgement.known.values()) else -1)
    return tests | {
        step: tests[step]._replace(outcome="insufficient")
        for step, balance in votes.items()
        if balance < 0
    }


def restatements(tests: Mapping[Step, Tested]) -> list[tuple[str, str]]:
    """The pairs that entail each other, unless a test of the other direction says otherwise."""
    pairs = []
    for step, test in tests.items():
        mutual = step.kind == "support" and test.judgement.known.get(CONVERSE)
        # What says the same only under a supposition is no restatement.
        if test.outcome == "minimal" and mutual and not step.supposing:
            converse = tests.get(Step((step.conclusion,), step.premises[0]))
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


def _tested(step: Step, judgement: Judgement) -> Tested:
    # An attack holds if its premises suffice for the denial of its conclusion.
    cells = zip(deciding_cells(step.size), cells_of(step), strict=True)
    known = {usual: judgement.known[own] for usual, own in cells if own in judgement.known}
    return Tested(*sufficiency(step.size, known), judgement)


def _follow_ups(step: Step, test: Tested) -> Iterator[Step]:
    """The sets to test next: with the missing premise, or without spare ones."""
    if test.outcome == "insufficient" and test.judgement.missing:
        yield step._replace(supplied=test.judgement.missing)
    spare = [step.premises[place] for place in test.spare if place < len(step.premises)]
    # Where the author's words suffice, nothing is supplied in their place.
    if len(spare) < len(test.spare):
        step = step._replace(supplied=None)
        yield step
    if step.kind == "attack":
        return
    # Two premises may each be spare only thanks to the other, so every choice is tried.
    for size in range(1, len(spare) + 1):
        for left_out in combinations(spare, size):
            if rest := tuple(unit for unit in step.premises if unit not in left_out):
                yield step._replace(premises=rest)


def _bystanders(step: Step, units: Iterable[Unit]) -> list[Unit]:
    others = [unit for unit in units if unit.id not in (*step.premises, step.conclusion)]
    return sorted(others, key=lambda unit: short_id(unit.text, step.conclusion))[:BYSTANDERS]
