"""The four cells of a pair, each judged from both sides: name a rule, describe a situation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from famulus_pipeline.bilateral.sampling import Replies, both_sides, by_question
from famulus_pipeline.bilateral.verdicts import SIDES, Side
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema, prompt_sha256
from famulus_pipeline.llm.request import Answer, Request
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.bilateral import (
    E,
    EpistemicPolicy,
    GeneralizedTruthValue,
    T,
    Tiebreak,
    decide,
    majority,
    settled_cells,
)
from famulus_pipeline.logic.relations import CELLS

#: A probe and the sentences that are judged against it in one request. A pair is a list of one.
ProbeList = tuple[str, Sequence[str]]

#: A reply: under each sentence's name and each cell, a ``reason`` and a ``verdict``.
Findings = Mapping[str, Mapping[str, Mapping[str, str]]]


@dataclass(frozen=True)
class Judgement:
    """What a model makes of one pair."""

    predicted: str
    """A label; ``abstain`` if the known cells leave several, ``invalid`` if none; or ``error``."""
    detail: str
    """Each cell's value, with the rules that were named; or why a request failed."""
    replies: Replies[Findings] = field(repr=False)
    values: Mapping[str, GeneralizedTruthValue] = field(default_factory=dict)
    """For each cell, the value of "this combination is impossible"."""
    known: Mapping[str, bool] = field(default_factory=dict)
    """The cells that the policy settles, each as ``cell: is impossible``."""
    grounds: Mapping[str, str] = field(default_factory=dict)
    """For each known cell, the rule that excludes it or the situation in which it holds."""
    agreement: float | None = None
    """The share of the votes that side with their majority; None for a single sample."""


@dataclass
class CellJudge:
    """Judges pairs with two requests a sample: one verifies all four cells, one refutes them."""

    session: Session
    model: str
    samples: int = 1
    policy: EpistemicPolicy | str = EpistemicPolicy.CLASSICAL
    private: bool = False
    answers: list[Answer[Findings]] = field(default_factory=list, init=False, repr=False)
    """All that ``judge`` has received, for ``llm.usage``."""

    def requests(self, lists: Sequence[ProbeList]) -> list[Request[Findings]]:
        """What ``judge`` would ask. Nothing is sent."""
        return [
            request
            for probe, sentences in lists
            for request in both_sides(partial(self._request, probe, sentences), self.samples)
        ]

    def judge(self, lists: Sequence[ProbeList]) -> list[Judgement]:
        """A judgement for each sentence of each list, in order."""
        answers = self.session.ask(self.model, self.requests(lists))
        self.answers += answers
        return [
            self._judgement(replies, name)
            for (_, sentences), replies in zip(
                lists, by_question(answers, self.samples), strict=True
            )
            for name in _names(len(sentences))
        ]

    def _request(self, probe: str, sentences: Sequence[str], side: Side) -> Request[Findings]:
        named = dict(zip(_names(len(sentences)), sentences, strict=True))
        return Request(
            system=_prompt(side),
            user=as_data(named | {"P": probe}),
            schema=_schema(side, len(sentences)),
            parse=dict,
            private=self.private,
        )

    def _judgement(self, replies: Replies[Findings], name: str) -> Judgement:
        if replies.error:
            return Judgement("error", replies.error, replies)
        votes = {cell: _votes(replies, name, cell) for cell in CELLS}
        # A benchmark tosses no coins: a side that is split has not succeeded.
        values = {cell: majority(votes[cell], Tiebreak.PESSIMISTIC) for cell in CELLS}
        known = settled_cells(values, self.policy)
        grounds = {cell: _ground(replies, name, cell, known[cell]) for cell in known}
        agreeing = [
            same
            for cell, value in values.items()
            for vote in votes[cell]
            for same in (vote.u is value.u, vote.v is value.v)
        ]
        detail = "; ".join(
            f"{cell} {value} {grounds[cell] if known.get(cell) else ''}".strip()
            for cell, value in values.items()
        )
        agreement = sum(agreeing) / len(agreeing) if self.samples > 1 else None
        return Judgement(decide(known), detail, replies, values, known, grounds, agreement)


def template_sha256() -> str:
    """Hash of the two prompts, for a run's record."""
    return prompt_sha256(*map(_prompt, SIDES))


def _votes(replies: Replies[Findings], name: str, cell: str) -> list[GeneralizedTruthValue]:
    return [
        GeneralizedTruthValue(
            *(
                side.verdicts[findings[name][cell]["verdict"]] if findings else E
                for side, findings in zip(SIDES, sample, strict=True)
            )
        )
        for sample in replies.samples
    ]


def _ground(replies: Replies[Findings], name: str, cell: str, impossible: bool) -> str:
    """The first rule that was named for an impossible cell, or situation for a possible one."""
    index = 0 if impossible else 1
    for sample in replies.samples:
        findings = sample[index]
        if findings and SIDES[index].verdicts[findings[name][cell]["verdict"]] is T:
            return " ".join(findings[name][cell]["reason"].split())
    return ""


def _names(count: int) -> list[str]:
    return [f"S{number}" for number in range(1, count + 1)]


def _prompt(side: Side) -> str:
    task = load_prompt(__file__, f"prompts/{side.verb}_cell.txt")
    return load_prompt(__file__, "prompts/cells.txt", task=task)


@cache
def _schema(side: Side, sentences: int) -> dict[str, Any]:
    # The reason comes first, so that the verdict can follow from it.
    finding = object_schema(
        reason={"type": "string"}, verdict={"type": "string", "enum": list(side.verdicts)}
    )
    cells = object_schema(**dict.fromkeys(CELLS, finding))
    return object_schema(**dict.fromkeys(_names(sentences), cells))
