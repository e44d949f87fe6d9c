"""A language model as proposer. It reads the whole section, and also splits its sentences."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from famulus_pipeline.argument.asking import Asker
from famulus_pipeline.argument.passage import MAX_CHARACTERS, Passage, Sentence, Unit
from famulus_pipeline.argument.reconstruction import Proposals
from famulus_pipeline.argument.sections.inferences import open_to_splitting, with_units
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema
from famulus_pipeline.llm.request import Request
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.project.errors import UnfinishedError

# With a request a sentence in each of the judge's three rounds, these keep the total under 4.
_SENTENCES_TO_SPLIT = 10
_SENTENCES_TO_SUPPORT = 5
_SETS_PER_CONCLUSION = 4

_NUMBER = {"type": "integer"}
_TEXT = {"type": "string"}


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_SPLITS = object_schema(splits=_array(object_schema(sentence=_NUMBER, parts=_array(_TEXT))))
_SETS = object_schema(
    sets=_array(object_schema(conclusion=_NUMBER, premises=_array(_NUMBER), unstated=_TEXT))
)


class LlmProposer:
    """The model sees numbers in place of ids, which would give distractors away."""

    def __init__(self, asker: Asker, model: str) -> None:
        self._asker, self._model = asker, model

    def split(self, passage: Passage) -> Passage:
        """The passage with units for the sentences that the rules left whole."""
        sentences = open_to_splitting(passage)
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

    def propose(self, units: Sequence[Unit], max_premises: int) -> Proposals:
        """The sets that the model reads in the text, for every unit."""
        ids = {number: unit.id for number, unit in enumerate(units, start=1)}
        texts = {str(number): unit.reading for number, unit in enumerate(units, start=1)}
        batches = _conclusions(units)
        limits = {"sets": str(_SETS_PER_CONCLUSION), "premises": str(max_premises)}
        # The section comes first, where a provider can cache it.
        data = [{"units": texts, "conclusions": batch} for batch in batches]
        replies = self._ask(load_prompt(__file__, "propose.txt", **limits), _SETS, data)
        steps: list[Step] = []
        unanswered: list[str] = []
        for batch, reply in zip(batches, replies, strict=True):
            for conclusion in batch:
                if reply is None:
                    unanswered.append(ids[conclusion])
                else:
                    steps += _steps_for(conclusion, reply["sets"], ids, max_premises)
        return Proposals(steps, unanswered=unanswered)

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
            # Models write "none" or "n/a" where they should leave it empty.
            words = each["unstated"][:MAX_CHARACTERS].split()
            supplied = " ".join(words) if len(words) > 2 else None
            steps.append(Step(tuple(ids[n] for n in premises), ids[conclusion], supplied))
    return steps[:_SETS_PER_CONCLUSION]
