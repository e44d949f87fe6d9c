"""A language model as proposer. It reads the whole section, and also splits its sentences."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.fields import MAX_CHARACTERS
from famulus_pipeline.argument.passage import Passage, Sentence, Unit
from famulus_pipeline.argument.reconstruction import Proposals
from famulus_pipeline.argument.sections.inferences import open_to_splitting, with_units
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.project.errors import UnfinishedError

# The judge takes a request a sentence in each of two rounds, so a sentence costs 4 at most.
_SENTENCES_TO_SPLIT = 10
_SENTENCES_TO_SUPPORT = 12
_SETS_PER_CONCLUSION = 8

_NUMBER = {"type": "integer"}
_TEXT = {"type": "string"}


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_SPLITS = object_schema(splits=_array(object_schema(sentence=_NUMBER, parts=_array(_TEXT))))
_STEP = object_schema(
    conclusion=_NUMBER,
    premises=_array(_NUMBER),
    kind={"type": "string", "enum": ["support", "attack"]},
    supposing=_TEXT,
    unstated=_TEXT,
)
_STEPS = object_schema(thesis=_NUMBER, definitions=_array(_NUMBER), steps=_array(_STEP))


class LlmProposer:
    """The model sees numbers in place of ids, which would give distractors away."""

    def __init__(self, asker: Asker, model: str) -> None:
        self._asker, self._model = asker, model

    def split(self, passage: Passage, keep: Sequence[str] = ()) -> Passage:
        """The passage with units wherever the model finds an inference. Units in ``keep`` stay."""
        sentences = open_to_splitting(passage, keep)
        batches = [
            dict(enumerate(sentences[start : start + _SENTENCES_TO_SPLIT], start=1))
            for start in range(0, len(sentences), _SENTENCES_TO_SPLIT)
        ]
        data = [{"sentences": {str(n): each.text for n, each in b.items()}} for b in batches]
        replies = self._ask(load_prompt(__file__, "split.txt"), _SPLITS, data)
        units = {
            sentence.id: _exact_parts(sentence, split["parts"])
            for batch, reply in zip(batches, replies, strict=True)
            for split in (reply["splits"] if reply else ())
            if (sentence := batch.get(split["sentence"]))
        }
        return with_units(passage, units)

    def propose(self, passage: Passage, theses: Sequence[str], max_premises: int) -> Proposals:
        """The steps that the model reads in the text. ``theses`` are those that are declared."""
        units = passage.statements()
        ids = {number: unit.id for number, unit in enumerate(units, start=1)}
        shown = {
            "units": {str(number): unit.with_lead for number, unit in enumerate(units, start=1)},
            "headings": _headings(passage),
            "declared": [number for number, id in ids.items() if id in theses],
        }
        batches = _conclusions(units)
        limits = {"sets": str(_SETS_PER_CONCLUSION), "premises": str(max_premises)}
        # The section comes first, where a provider can cache it.
        data = [{k: v for k, v in shown.items() if v} | {"conclusions": each} for each in batches]
        replies = self._ask(load_prompt(__file__, "propose.txt", **limits), _STEPS, data)
        steps: list[Step] = []
        unanswered: list[str] = []
        for batch, reply in zip(batches, replies, strict=True):
            for conclusion in batch:
                if reply is None:
                    unanswered.append(ids[conclusion])
                else:
                    steps += _steps_for(conclusion, reply["steps"], ids, max_premises)
        usable = [reply for reply in replies if reply]
        named = {ids.get(reply["thesis"]) for reply in usable}
        defining = {number for reply in usable for number in reply["definitions"]}
        return Proposals(
            steps,
            theses=theses or [step.conclusion for step in steps if step.conclusion in named],
            definitions=tuple(id for number, id in ids.items() if number in defining),
            unanswered=unanswered,
        )

    def _ask(
        self, system: str, schema: dict[str, Any], data: Sequence[object]
    ) -> list[dict[str, Any] | None]:
        requests: list[Request[dict[str, Any]]] = [
            Request(system=system, user=as_data(each), schema=schema, parse=dict) for each in data
        ]
        answers = self._asker.ask(self._model, requests)
        if failed := [answer for answer in answers if answer.outcome == "error"]:
            raise UnfinishedError(
                f"{len(failed)} of {len(answers)} requests to the proposer {self._model} are "
                f"unanswered. {failed[0].reason}"
            )
        return [answer.value for answer in answers]


def _exact_parts(sentence: Sentence, parts: list[str]) -> tuple[str, ...]:
    """The parts, unless the model changed a letter: then the sentence stays whole."""
    try:
        units = Sentence(id=sentence.id, text=sentence.text, units=tuple(parts)).units or ()
    except ValidationError:
        return ()
    return units if len(units) > 1 else ()


def _headings(passage: Passage) -> dict[str, str]:
    """Each heading, under the number of the unit that follows it."""
    headings, number = {}, 1
    for sentence in passage.sentences:
        if sentence.dropped == "heading":
            headings[str(number)] = sentence.text
        number += 0 if sentence.dropped else len(sentence.as_units())
    return headings


def _conclusions(units: Sequence[Unit]) -> list[list[int]]:
    """The numbers of the units, in batches of whole sentences."""
    places = {id: n for n, id in enumerate(dict.fromkeys(unit.sentence for unit in units))}
    batches: dict[int, list[int]] = {}
    for number, unit in enumerate(units, start=1):
        batches.setdefault(places[unit.sentence] // _SENTENCES_TO_SUPPORT, []).append(number)
    return list(batches.values())


def _steps_for(
    conclusion: int, offered: list[dict[str, Any]], ids: dict[int, str], max_premises: int
) -> list[Step]:
    """The well-formed sets. One slip does not cost the rest of a reply."""
    steps = []
    for each in offered:
        premises = sorted(set(each["premises"]) - {conclusion})
        fits = 0 < len(premises) <= max_premises and all(number in ids for number in premises)
        if each["conclusion"] == conclusion and fits:
            supplied, supposing = _sentence(each["unstated"]), _sentence(each["supposing"])
            named = tuple(ids[number] for number in premises)
            steps.append(Step(named, ids[conclusion], supplied, each["kind"], supposing))
    return steps[:_SETS_PER_CONCLUSION]


def _sentence(text: str) -> str | None:
    # Models write "none" or "n/a" where they should leave it empty.
    words = text[:MAX_CHARACTERS].split()
    return " ".join(words) if len(words) > 2 else None
