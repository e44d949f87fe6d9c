"""A language model judges each cell of a pair from both sides: a rule, and a situation."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from famulus_pipeline.bilateral.sampling import Replies, both_sides
from famulus_pipeline.bilateral.verdicts import SIDES, Side
from famulus_pipeline.judges.cells import TEXT, numbered
from famulus_pipeline.judges.model import Ask, ModelJudge, Reply
from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request
from famulus_pipeline.logic.bilateral import (
    E,
    GeneralizedTruthValue,
    T,
    Tiebreak,
    majority,
    settled_cells,
)
from famulus_pipeline.logic.relations import CELLS

#: For each sample, what its verification and its refutation say of one cell.
_Findings = list[list[Mapping[str, str] | None]]


class BilateralJudge(ModelJudge):
    """Takes two requests a sample: one verifies all four cells, and one refutes them.

    Pairs of one group must share their probe. Another policy costs no new request.
    """

    def __init__(
        self, ask: Ask, longest: int | None = None, samples: int = 1, policy: str = "classical"
    ) -> None:
        super().__init__(ask, longest)
        self._samples, self._policy = samples, policy

    def _word(self, batch: list[Question]) -> list[Request[Any]]:
        return both_sides(partial(_request, batch), self._samples)

    def _read(self, batch: list[Question], answers: list[Reply]) -> list[Judgement]:
        replies = Replies(answers)
        if replies.error:
            return [Judgement({}, replies.error, "error", answers=answers)] * len(batch)
        return [self._judgement(replies, name) for name in numbered("S", batch)]

    def _judgement(self, replies: Replies[dict[str, Any]], name: str) -> Judgement:
        findings: dict[str, _Findings] = {
            cell: [[reply and reply[name][cell] for reply in sides] for sides in replies.samples]
            for cell in CELLS
        }
        votes = {cell: _votes(findings[cell]) for cell in CELLS}
        # A benchmark tosses no coins: a side that is split has not succeeded.
        values = {cell: majority(votes[cell], Tiebreak.PESSIMISTIC) for cell in CELLS}
        known = settled_cells(values, self._policy)
        grounds = {cell: _ground(findings[cell], impossible=known[cell]) for cell in known}
        agreeing = [
            same
            for cell, value in values.items()
            for vote in votes[cell]
            for same in (vote.u is value.u, vote.v is value.v)
        ]
        return Judgement(
            known,
            "; ".join(
                f"{cell} {value} {grounds[cell] if known.get(cell) else ''}".strip()
                for cell, value in values.items()
            ),
            grounds=grounds,
            disputed=tuple(cell for cell, value in values.items() if value.u is T is value.v),
            confidence=sum(agreeing) / len(agreeing) if self._samples > 1 else None,
            answers=replies.answers,
        )


def _request(batch: list[Question], side: Side) -> Request[dict[str, Any]]:
    task = load_prompt(__file__, f"prompts/{side.verb}_cell.txt")
    sentences = numbered("S", (question.statements[0].text for question in batch))
    return Request(
        system=load_prompt(__file__, "prompts/bilateral.txt", task=task),
        user=as_data(sentences | {"P": batch[0].statements[1].text}),
        schema=_schema(side, len(batch)),
        parse=dict,
        private=batch[0].private,
    )


@cache
def _schema(side: Side, sentences: int) -> dict[str, Any]:
    # The reason comes first, so that the verdict can follow from it.
    finding = object_schema(reason=TEXT, verdict={"type": "string", "enum": list(side.verdicts)})
    cells = object_schema(**dict.fromkeys(CELLS, finding))
    return object_schema(**numbered("S", [cells] * sentences))


def _votes(findings: _Findings) -> list[GeneralizedTruthValue]:
    return [
        GeneralizedTruthValue(
            *(
                side.verdicts[finding["verdict"]] if finding else E
                for side, finding in zip(SIDES, sample, strict=True)
            )
        )
        for sample in findings
    ]


def _ground(findings: _Findings, *, impossible: bool) -> str:
    """The first rule that was named for an impossible cell, or situation for a possible one."""
    index = 0 if impossible else 1
    for sample in findings:
        if (finding := sample[index]) and SIDES[index].verdicts[finding["verdict"]] is T:
            return " ".join(finding["reason"].split())
    return ""
