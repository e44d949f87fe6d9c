"""An NLI model as judge. It decides the cells that entailment and contradiction bear on.

No statement is ever negated for it, and a cell that its passes leave open stays unknown.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import isnan
from statistics import fmean

from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.logic.triads import TRIAD_CELLS

#: The places of the statements that are joined as the premise, and that of the hypothesis.
Pass = tuple[tuple[int, ...], int]
Probabilities = Mapping[Pass, Sequence[float]]

#: For each premise and hypothesis, the probabilities of entailment, neutral and contradiction.
Score = Callable[[Sequence[tuple[str, str]]], Sequence[Sequence[float]]]
ENTAILMENT, CONTRADICTION = 0, 2

_MORE_LIKELY_THAN_NOT = 0.5


class NliJudge:
    """Joins the statements that are true in a cell, and asks what they entail."""

    def __init__(self, score: Score) -> None:
        self._score = score

    def __call__(self, questions: Sequence[Question]) -> list[Judgement]:
        # Most premise sets fail on their first cell, and then need no further pass.
        first = self._run({each: each.cells[:1] for each in questions if each.cells != TRIAD_CELLS})
        failed = {
            question: Judgement({question.cells[0]: False})
            for question, passes in first.items()
            if all(
                row[ENTAILMENT if "F" in question.cells[0] else CONTRADICTION]
                <= _MORE_LIKELY_THAN_NOT
                for row in passes.values()
            )
        }
        full = self._run({each: each.cells for each in questions if each not in failed})
        return [failed.get(each) or _judgement(each, full[each]) for each in questions]

    def _run(self, asked: Mapping[Question, Sequence[str]]) -> dict[Question, Probabilities]:
        wanted = [
            (question, each)
            for question, cells in asked.items()
            for each in dict.fromkeys(each for cell in cells for each in _passes(cell))
        ]
        rows = self._score([_texts(*each) for each in wanted])
        results: dict[Question, dict[Pass, Sequence[float]]] = {each: {} for each in asked}
        for (question, each), row in zip(wanted, rows, strict=True):
            results[question][each] = row
        return dict(results)


def _passes(cell: str) -> list[Pass]:
    """Does what is true in this cell entail something false in it, or contradict itself?"""
    true = tuple(place for place, value in enumerate(cell) if value == "T")
    false = [place for place, value in enumerate(cell) if value == "F"]
    if not false:
        return [(true[:-1], true[-1])]
    return [(true, place) for place in false] if true else []


def as_premise(texts: Iterable[str]) -> str:
    """Sentences and clauses as one text, each with a full stop."""
    return " ".join(text.rstrip(" .,;:!") + "." for text in texts)


def _texts(question: Question, asked: Pass) -> tuple[str, str]:
    texts = [statement.text for statement in question.statements]
    given = [*question.definitions, *filter(None, [question.supposing])]
    return as_premise([*given, *(texts[place] for place in asked[0])]), as_premise(
        [texts[asked[1]]]
    )


def _judgement(question: Question, passes: Probabilities) -> Judgement:
    if any(isnan(row[ENTAILMENT]) for row in passes.values()):
        return Judgement({}, "The statements are too long for the model.", "invalid")
    size = len(question.statements)
    ruled_out = _combinations(size, passes)
    impossible = {cell for each, out in ruled_out.items() if out for cell in _completions(each)}
    known = dict.fromkeys(impossible, True)
    for combination in ruled_out:
        # A combination that is possible shows a cell to be so if it has no other left.
        if len(left := _completions(combination) - impossible) == 1:
            known[left.pop()] = False
    return Judgement({cell: known[cell] for cell in question.cells if cell in known})


def _combinations(size: int, passes: Probabilities) -> dict[str, bool]:
    """Whether each combination that was looked at is ruled out; ``-`` leaves a statement open."""

    def combination(true: Sequence[int], false: int | None = None) -> str:
        return "".join("T" if n in true else "F" if n == false else "-" for n in range(size))

    evidence: dict[str, list[float]] = {}
    for (given, hypothesis), row in passes.items():
        evidence.setdefault(combination(given, hypothesis), []).append(row[ENTAILMENT])
        # Contradiction has no direction, and one direction alone is often a false alarm.
        evidence.setdefault(combination((*given, hypothesis)), []).append(row[CONTRADICTION])
    # As in the data that such models learn from, each statement alone can be false.
    contingent = dict.fromkeys((combination((), place) for place in range(size)), False)
    return contingent | {
        each: fmean(probabilities) > _MORE_LIKELY_THAN_NOT
        for each, probabilities in evidence.items()
    }


def _completions(combination: str) -> set[str]:
    choices = ("TF" if value == "-" else value for value in combination)
    return set(map("".join, product(*choices)))
