"""The two requests behind a model-written probe: writing it, and checking its cells blind."""

from typing import Any

from famulus_pipeline.gold.written_store import Probe
from famulus_pipeline.judges.cells import VERDICT, read_cells
from famulus_pipeline.judges.model import ModelJudge, Reply, unanswered
from famulus_pipeline.judges.protocol import Judgement, Question
from famulus_pipeline.llm.prompts import as_data, load_prompt, object_schema, prompt_sha256
from famulus_pipeline.llm.request import Request
from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import CELLS, LABELS
from famulus_pipeline.project.hashing import short_id

_KINDS_PER_SENTENCE = 4
#: The most probes that are kept of one reply, each of which costs a check.
PROBES_PER_SENTENCE = len(LABELS) + _KINDS_PER_SENTENCE

_WRITING = load_prompt(__file__, "written_probes.txt")
_CHECKING = load_prompt(__file__, "written_check.txt")
_KINDS = {
    kind: {
        "kind": kind,
        "meaning": entry.meaning,
        "example": {
            "sentence": entry.example[0],
            "probe": entry.example[1],
            "mimics": entry.mimics,
            "label": entry.label,
        },
    }
    for kind, entry in NEAR_MISSES.items()
}
#: Stored with each sentence. A change makes none due again, since that would spend money.
PROMPTS_VERSION = prompt_sha256(_WRITING, _CHECKING, as_data(_KINDS))[:16]


def _one_of(*members: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(members)}


_TEXT, _FLAG, _LABEL = {"type": "string"}, {"type": "boolean"}, _one_of(*LABELS)
_DRAFT = object_schema(
    statement=_FLAG,
    probes={"type": "array", "items": object_schema(label=_LABEL, probe=_TEXT, rule=_TEXT)},
    near_misses={
        "type": "array",
        "items": object_schema(
            kind=_one_of(*NEAR_MISSES), probe=_TEXT, mimics=_LABEL, label=_LABEL, rule=_TEXT
        ),
    },
)
_CELL = object_schema(explanation=_TEXT, verdict=VERDICT)
_CHECK = object_schema(statements=_FLAG, **dict.fromkeys(CELLS, _CELL))


def writing_request(reading: str, language: str, *, private: bool) -> Request[list[Probe]]:
    """Asks for a sentence's probes. There are none if the model finds it no Aussage."""
    # Twelve near misses for one sentence would be forced ones, so each sentence draws a few kinds.
    kinds = sorted(_KINDS, key=lambda kind: short_id(kind, reading))[:_KINDS_PER_SENTENCE]
    task = {"sentence": reading, "language": language, "near_misses": [_KINDS[k] for k in kinds]}
    return Request(
        system=_WRITING,
        user=as_data(task),
        schema=_DRAFT,
        parse=_read_draft,
        usual_tokens_out=900,
        purpose="probes",
        private=private,
    )


class CheckJudge(ModelJudge):
    """Marks a pair's cells; none, if one of the two sentences is no Aussage.

    A request holds one pair and nothing of the writer's: siblings would give the label away.
    """

    def _word(self, batch: list[Question]) -> list[Request[Any]]:
        sentence, probe = batch[0].statements
        request = Request(
            system=_CHECKING,
            user=as_data({"sentence": sentence.text, "probe": probe.text}),
            schema=_CHECK,
            parse=dict,
            usual_tokens_out=150,
            purpose="probe-checks",
            private=batch[0].private,
        )
        return [request]

    def _read(self, batch: list[Question], answers: list[Reply]) -> list[Judgement]:
        if (reply := answers[0].value) is None:
            return [unanswered(answers[0])]
        return [Judgement(read_cells(CELLS, reply) if reply["statements"] else {})]


def _read_draft(reply: dict[str, Any]) -> list[Probe]:
    if not reply["statement"]:
        return []
    positives = _first_usable(reply["probes"], "label")
    misleading = [item for item in reply["near_misses"] if item["mimics"] != item["label"]]
    near_misses = _first_usable(misleading, "kind")[:_KINDS_PER_SENTENCE]
    if not positives and not near_misses:
        raise ValueError("it calls the sentence a statement, and holds no probe with its rule")
    return [
        Probe(
            probe=" ".join(item["probe"].split()),
            label=item["label"],
            rule=" ".join(item["rule"].split()),
            near_miss=item.get("kind"),
            mimics=item.get("mimics"),
        )
        for item in positives + near_misses
    ]


def _first_usable(items: list[dict[str, str]], key: str) -> list[dict[str, str]]:
    """For each value of ``key``, the first item that names its rule and has words for a probe."""
    first: dict[str, dict[str, str]] = {}
    for item in items:
        if item["rule"].strip() and any(map(str.isalpha, item["probe"])):
            first.setdefault(item[key], item)
    return list(first.values())
