"""Splitting a sentence that carries its own inference, at the word that marks it.

The rules split only where the end of a clause is plain. A model as proposer may split finer.
"""

import re
from collections.abc import Iterable, Mapping

from famulus_pipeline.argument.passage import Passage, Sentence
from famulus_pipeline.corpus.language import languages
from famulus_pipeline.words.lists import any_language, word_lists

_MARKERS = word_lists("inference")
_END = r"(?:(?<=['’])|,? )"
#: What stands between two clauses, and what opens a fronted reason.
_BETWEEN = {
    language: re.compile(rf"(.+?)(?:{markers['between']}){_END}(.+)", re.IGNORECASE)
    for language, markers in _MARKERS.items()
}
_FRONTED = {
    language: re.compile(
        rf"(?:{markers['fronted']}){_END}(?:(.+?)[,/] so (.+)|([^,;]+), ([^,;]+))", re.IGNORECASE
    )
    for language, markers in _MARKERS.items()
}
#: The clauses of a question or a condition are not asserted.
_NOT_ASSERTED = re.compile(rf"\?|^{any_language('inference', 'condition')}", re.IGNORECASE)
#: A trailing reason may lie in the scope of a denial or of what somebody says or thinks.
_WIDE_SCOPE = re.compile(
    f"{any_language('inference', 'scope')}[^;:]*{any_language('inference', 'reason')}",
    re.IGNORECASE,
)


def clauses(text: str, language: str) -> tuple[str, ...]:
    """The reason and the claim of a sentence, as they stand in it; nothing if it is simple."""
    if language not in _MARKERS or _NOT_ASSERTED.search(text) or _WIDE_SCOPE.search(text):
        return ()
    found = _FRONTED[language].fullmatch(text) or _BETWEEN[language].fullmatch(text)
    parts = tuple(part.strip(" ,;:.") for part in found.groups() if part) if found else ()
    if parts and re.search(r", \w+$", parts[0]):
        return ()  # "..., which, since ...": the reason stands inside a clause.
    least = _MARKERS[language]["fewest_words"]  # Fewer are a phrase and no statement.
    return parts if all(len(part.split()) >= least for part in parts) else ()


def open_to_splitting(passage: Passage, keep: Iterable[str] = ()) -> list[Sentence]:
    """The statements whose units the file leaves open, the thesis aside.

    A sentence stays as it is if ``keep`` or a reading names it, or one of its units.
    """
    named = set(keep).union(*(gold.named for gold in passage.readings.values()))
    return [
        sentence
        for sentence in (*passage.sentences, *passage.distractors)
        if (sentence.units is None or sentence.split_by_us)
        and not (sentence.dropped or sentence.role == "thesis")
        and named.isdisjoint(unit.id for unit in sentence.as_units())
    ]


def split_by_rule(passage: Passage) -> Passage:
    """The passage with units wherever a marker shows an inference."""
    sentences = open_to_splitting(passage)
    texts = [sentence.text for sentence in sentences]
    spoken = [passage.language] * len(texts) if passage.language else languages(texts)
    parts = map(clauses, texts, spoken)
    return with_units(passage, dict(zip((each.id for each in sentences), parts, strict=True)))


def with_units(passage: Passage, units: Mapping[str, tuple[str, ...]]) -> Passage:
    """The passage with these units, given by the ids of their sentences."""
    taken = {sentence.id for sentence in (*passage.sentences, *passage.distractors)}

    def split(sentence: Sentence) -> Sentence:
        if not units.get(sentence.id):
            return sentence
        parted = sentence.model_copy(update={"units": units[sentence.id], "split_by_us": True})
        return parted if taken.isdisjoint(unit.id for unit in parted.as_units()) else sentence

    return passage.model_copy(
        update={
            "sentences": tuple(map(split, passage.sentences)),
            "distractors": tuple(map(split, passage.distractors)),
        }
    )
