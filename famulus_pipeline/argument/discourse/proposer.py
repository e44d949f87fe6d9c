"""The steps that a passage offers, part by part."""

from collections.abc import Sequence

from famulus_pipeline.argument.discourse.cues import Cues
from famulus_pipeline.argument.discourse.links import Links
from famulus_pipeline.argument.discourse.thesis import likeliest_thesis
from famulus_pipeline.argument.local_models import LocalModels
from famulus_pipeline.argument.passage import Passage, Unit
from famulus_pipeline.argument.reconstruction import Proposals
from famulus_pipeline.argument.sections.roles import label
from famulus_pipeline.corpus.language import languages
from famulus_pipeline.logic.steps import Step


def read_argument(
    passage: Passage, theses: Sequence[str], max_premises: int, models: LocalModels
) -> Proposals:
    """One graph for each part of the passage. ``theses`` are those that are declared."""
    language = passage.language or languages([" ".join(s.text for s in passage.sentences)])[0]
    theorems = _theorems(passage)
    steps: list[Step] = []
    found = []
    for units in _parts(passage, theorems):
        cues = Cues(units, language, max_premises, models)
        named = [place for place, unit in enumerate(units) if unit.id in theses]
        proof = units[0].sentence in theorems and named in ([], [0])
        thesis = 0 if proof else named[0] if named else likeliest_thesis(cues)
        steps += Links(cues, thesis, proof=proof).steps(max_premises)
        found.append(units[thesis].id)
    return Proposals(steps, theses=theses or found)


def _theorems(passage: Passage) -> set[str]:
    """The ids of the declared theses that a label announces, and that so wait for a proof."""
    labels = [None, *(label(sentence.text)[0] for sentence in passage.sentences), None]
    return {
        sentence.id
        for place, sentence in enumerate(passage.sentences)
        if sentence.role == "thesis" and any(labels[place : place + 3])
    }


def _parts(passage: Passage, theorems: set[str]) -> list[list[Unit]]:
    """The statements, divided before each theorem, definition or remark. A lone one is no part."""
    parts: list[list[Unit]] = [[]]
    for sentence in passage.sentences:
        if sentence.id in theorems or label(sentence.text)[0] not in (None, "proof"):
            parts.append([])
        if not sentence.dropped:
            parts[-1] += sentence.as_units()
    return [part for part in parts if len(part) > 1]
