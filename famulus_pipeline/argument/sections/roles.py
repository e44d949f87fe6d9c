"""What a text declares its sentences to be: theorems, definitions and suppositions."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest

from famulus_pipeline.argument.passage import Passage, Role, Sentence, Unit
from famulus_pipeline.logic.steps import Step
from famulus_pipeline.words.lists import any_language

_LABELS = ("theorem", "proof", "definition", "remark")
_NUMBER = r"(?:\d+(?:\.\d+)*|[IVXLC]+)"
_TOPIC = r"(?: ?\([^)]{1,60}\))?"


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(any_language("inference", kind), re.IGNORECASE)


@cache
def _label_pattern() -> re.Pattern[str]:
    kinds = "|".join(f"(?P<{kind}>{_pattern(f'{kind}_label').pattern})" for kind in _LABELS)
    before = rf"[#*_ ]*(?:§\.? ?)?(?:{_NUMBER}\.? |{_pattern('ordinal').pattern} )?"
    after = rf"(?:\.? (?:{_NUMBER}\b|{_pattern('ordinal').pattern}))?{_TOPIC}"
    return re.compile(rf"{before}(?:{kinds}){after}[*_]*(?:$| ?[.:—–][*_ ]*)", re.IGNORECASE)


def label(text: str) -> tuple[str | None, int]:
    """The kind of label with which a text opens, as in "Lehrsatz 6.", and where it ends."""
    found = _label_pattern().match(text)
    return (found.lastgroup, found.end()) if found else (None, 0)


def concludes(text: str) -> bool:
    """Whether a text opens with a word such as "therefore"."""
    return text.startswith("∴") or bool(_pattern("therefore").match(text))


def with_roles(passage: Passage) -> Passage:
    """The passage with its labels as headings, and with the roles that the file leaves open."""
    named = set().union(*(gold.named for gold in passage.readings.values()))
    sentences = list(passage.sentences)
    under: str | None = None
    last = None
    for place, sentence in enumerate(sentences):
        kind, end = label(sentence.text)
        if kind == "proof" and under is None and last is not None:
            # No theorem was announced, so what is proved is what was said last.
            sentences[last] = _given(sentences[last], "thesis")
        if kind or sentence.dropped == "heading":
            under = kind
        if end == len(sentence.text) and sentence.id not in named:
            sentences[place] = sentence.model_copy(update={"dropped": "heading"})
        elif not sentence.dropped:
            sentences[place], last = _given(sentence, _role(sentence, under)), place
            under = "statement" if under == "theorem" else under
    return passage.model_copy(update={"sentences": tuple(sentences)})


def _role(sentence: Sentence, under: str | None) -> Role | None:
    text = sentence.text[label(sentence.text)[1] :]
    if under == "theorem":
        return "thesis"
    if _pattern("supposes").match(text):
        return "supposition"
    # A conclusion that only uses the wording of a definition is none.
    defines = _pattern("defines").search(text) and not _pattern("therefore").search(text)
    return "definition" if defines or under == "definition" else None


def _given(sentence: Sentence, role: Role | None) -> Sentence:
    return sentence.model_copy(update={"role": sentence.role or role})


def under_suppositions(passage: Passage, steps: Iterable[Step]) -> list[Step]:
    """Each step with the supposition that is in force at its conclusion, unless it is a premise.

    A supposition stays in force until the next one, or until a unit finds it absurd. It is never
    in force for the last sentence before a heading or the end, which draws the lesson from it.
    """
    supposed: dict[str, Unit] = {}
    in_force = None
    for sentence, following in zip_longest(passage.sentences, passage.sentences[1:]):
        if _opens_a_part(sentence) or following is None or _opens_a_part(following):
            in_force = None
        for place, unit in enumerate(sentence.as_units()):
            if sentence.role == "supposition" and not place:
                in_force = unit
            elif in_force:
                supposed[unit.id] = in_force
                in_force = None if _pattern("absurd").search(unit.reading) else in_force

    def under(step: Step) -> Step:
        unit = supposed.get(step.conclusion)
        if step.supposing or not unit or unit.id in step.premises:
            return step
        return step._replace(supposing=_pattern("then").split(unit.reading)[0].rstrip(" ,;:"))

    return list(map(under, steps))


def _opens_a_part(sentence: Sentence) -> bool:
    return sentence.dropped == "heading" or sentence.role == "thesis" or any(label(sentence.text))
