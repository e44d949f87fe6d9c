"""The content of a section: its sentences and their units, its distractors and its readings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import permutations
from string import ascii_lowercase
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from famulus_pipeline.argument.fields import FileObject, Id, Text, single_spaced, within_limit
from famulus_pipeline.corpus.reading import reading
from famulus_pipeline.judges.protocol import Statement
from famulus_pipeline.logic.steps import Kind, Step
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.hashing import short_id

MAX_SENTENCES = 200
MAX_PREMISES = 6

_reading = lru_cache(maxsize=4096)(reading)

Role = Literal["thesis", "definition", "supposition", "statement"]


def _language(tag: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2})(?:[-_]\w+)?", tag.strip().lower())):
        raise ValueError(f"{tag!r} is no two-letter language code, such as de, en, fr or la")
    return found[1]


@dataclass(frozen=True)
class Unit:
    """A statement as judges and proposers get it: a sentence, or an exact span of one."""

    id: str
    sentence: str
    text: str
    reading: str
    span: tuple[int, int] = (0, 0)
    context: str | None = None
    """The reading of the whole sentence, if this is only a part of it."""
    lead: str = ""
    """The words of the sentence between the part before and this one, such as "weil"."""

    @classmethod
    def alone(cls, id: str, text: str) -> Self:
        """A unit that is a whole sentence."""
        return cls(id, id, text, _reading(text), (0, len(text)))

    @property
    def with_lead(self) -> str:
        """Its reading, after the word that joins it to the part before."""
        return f"{_reading(self.lead)} {self.reading}" if self.lead else self.reading

    @property
    def statement(self) -> Statement:
        """As a judge gets it."""
        return Statement(self.reading, self.id, self.context)


class Sentence(FileObject):
    """A sentence as the source has it."""

    id: Id
    text: Annotated[str, AfterValidator(single_spaced)]
    units: Annotated[tuple[Text, ...], Field(max_length=len(ascii_lowercase))] | None = None
    """Its parts, word for word. None leaves the splitting to us; an empty list keeps it whole."""
    split_by_us: bool = Field(default=False, exclude=True)
    dropped: str | None = None
    """Why it is no statement."""
    role: Role | None = None
    """What the text declares it to be. None leaves that to us."""
    reading: str | None = None
    """The text in normalised spelling, where the harvest has made it."""
    provenance: tuple[dict[str, Any], ...] = ()

    @model_validator(mode="after")
    def _is_short_and_holds_its_units(self) -> Self:
        _spans(self.text if self.dropped else within_limit(self.text), self.units or ())
        return self

    def as_units(self) -> list[Unit]:
        """The sentence itself, or its parts, which add a, b, ... to its id."""
        whole = self.reading or _reading(self.text)
        if not self.units:
            return [Unit(self.id, self.id, self.text, whole, (0, len(self.text)))]
        units, after = [], 0
        for letter, (start, end) in zip(
            ascii_lowercase, _spans(self.text, self.units), strict=False
        ):
            part, lead = self.text[start:end], self.text[after:start].strip(" ,;:./")
            units.append(
                Unit(self.id + letter, self.id, part, _reading(part), (start, end), whole, lead)
            )
            after = end
        return units


def _spans(text: str, parts: tuple[str, ...]) -> list[tuple[int, int]]:
    """Where the parts stand in the text. They must follow each other."""
    spans, end = [], 0
    for part in parts:
        start = text.find(part, end)
        if start < 0:
            raise ValueError(
                f"the unit {part!r} is not in its sentence, word for word and in order"
            )
        end = start + len(part)
        spans.append((start, end))
    return spans


class ReadingStep(FileObject):
    """A step as a section file has it."""

    premises: Annotated[tuple[Id, ...], Field(min_length=1, max_length=MAX_PREMISES)]
    conclusion: Id
    supplied: Text | None = None
    supposing: Text | None = None


class Reading(FileObject):
    """Somebody's view of the argument: a gold graph."""

    note: str = ""
    thesis: Id | None = None
    steps: tuple[ReadingStep, ...] = ()
    attacks: tuple[ReadingStep, ...] = ()
    restatements: tuple[Annotated[tuple[Id, ...], Field(min_length=2)], ...] = ()

    @model_validator(mode="after")
    def _is_acyclic(self) -> Self:
        first: dict[str, str] = {}
        for equals in self.restatements:
            joined = {first.get(unit, unit) for unit in equals}
            members = [*equals, *(unit for unit in first if first[unit] in joined)]
            first |= dict.fromkeys(members, min(joined))
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for step in (*self.steps, *self.attacks):
            sorter.add(*(first.get(unit, unit) for unit in (step.conclusion, *step.premises)))
        try:
            sorter.prepare()
        except CycleError as error:
            raise ValueError(
                f"the steps run in a circle, {' -> '.join(error.args[1])}. Remove one of them, "
                "or list sentences that say the same under restatements"
            ) from error
        return self

    @property
    def named(self) -> set[str]:
        """The ids that occur in it."""
        in_steps = {unit for step in self.as_steps() for edge in step.edges for unit in edge}
        return in_steps.union(*self.restatements, [self.thesis] if self.thesis else [])

    def as_rules(self) -> list[Step]:
        """Its steps, and one from each restatement to the others: all that the oracle knows."""
        pairs = (pair for equals in self.restatements for pair in permutations(equals, 2))
        return self.as_steps() + [Step((one,), other) for one, other in pairs]

    def as_steps(self) -> list[Step]:
        """Its steps and then its attacks, each premise once."""
        kinds: dict[Kind, tuple[ReadingStep, ...]] = {"support": self.steps, "attack": self.attacks}
        return [
            Step(tuple(dict.fromkeys(s.premises)), s.conclusion, s.supplied, kind, s.supposing)
            for kind, steps in kinds.items()
            for s in steps
        ]


class Passage(FileObject):
    """A section file as a whole."""

    title: str = ""
    note: str = ""
    """Whose words these are, credit and licence. It is shown with every result."""
    language: Annotated[str, AfterValidator(_language)] | None = None
    collection: str | None = None
    private: bool = False
    sentences: tuple[Sentence, ...]
    distractors: tuple[Sentence, ...] = ()
    readings: dict[str, Reading] = Field(default_factory=dict)

    @field_validator("sentences", "distractors", mode="before")
    @classmethod
    def _number_the_sentences(cls, entries: Any, info: ValidationInfo) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        prefix = "d" if info.field_name == "distractors" else ""
        entries = [{"text": entry} if isinstance(entry, str) else entry for entry in entries]
        return [
            {"id": f"{prefix}{number}", **entry} if isinstance(entry, dict) else entry
            for number, entry in enumerate(entries, start=1)
        ]

    @model_validator(mode="after")
    def _has_a_workable_size(self) -> Self:
        if not self.sentences:
            raise ValueError("the section is empty: it has no sentences")
        if (size := len(self.sentences) + len(self.distractors)) > MAX_SENTENCES:
            raise ValueError(
                f"the section has {size} sentences, and the limit is {MAX_SENTENCES}. "
                "Take it in parts"
            )
        return self

    def units(self) -> list[Unit]:
        """The units of the sentences, in the order of the text."""
        return [unit for sentence in self.sentences for unit in sentence.as_units()]

    def statements(self) -> list[Unit]:
        """The units that can be true or false, and so can take part."""
        return [unit for each in self.sentences if not each.dropped for unit in each.as_units()]

    def with_role(self, role: Role) -> list[Unit]:
        """The first unit of each statement that has this role."""
        having = (each for each in self.sentences if each.role == role and not each.dropped)
        return [sentence.as_units()[0] for sentence in having]

    def find_statement(self, name: str) -> str:
        """The id of the one statement that has this id, or else these words."""
        units, words = self.statements(), _reading(name).casefold()
        found = (
            [unit for unit in units if unit.id == name.strip()]
            or [unit for unit in units if unit.sentence == name.strip()]
            or [unit for unit in units if words and words.rstrip(".") in unit.reading.casefold()]
        )
        if len(found) == 1 and (found[0].id == name.strip() or not name.strip().isdigit()):
            return found[0].id
        ids = ", ".join(unit.id for unit in (found if len(found) > 1 else units))
        raise InputError(
            f"--thesis {name} must name one statement, by its id or by some of its words. "
            f"Choose among {ids}."
        )

    def reading_name(self, name: str) -> str:
        """The name of a reading, in whatever letter case it is asked for."""
        alike = [known for known in self.readings if known.casefold() == name.casefold()]
        if name not in self.readings and len(alike) != 1:
            known = ", ".join(self.readings) or "none"
            raise InputError(f"The section has no reading {name}. Its readings: {known}.")
        return name if name in self.readings else alike[0]

    def check_ids(self) -> None:
        """Refuse an id that occurs twice, and a reading that names one that does not occur."""
        everything = (*self.sentences, *self.distractors)
        ids = [sentence.id for sentence in everything]
        ids += [unit.id for each in everything if each.units for unit in each.as_units()]
        for id, count in Counter(ids).items():
            if count > 1:
                raise ValueError(f"the id {id} occurs {count} times")
        units = [unit.id for unit in self.statements()]
        for name, gold in self.readings.items():
            if dangling := sorted(gold.named.difference(units)):
                raise ValueError(
                    f"the reading {name} names {', '.join(dangling)}, which is no "
                    f"statement of the section. Those are {', '.join(units)}"
                )

    def with_distractors(self) -> Self:
        """The passage with its distractors among the sentences, at places fixed by their text."""
        mixed = list(self.sentences)
        for distractor in self.distractors:
            mixed.insert(int(short_id(distractor.text), 16) % (len(mixed) + 1), distractor)
        return self.model_copy(update={"sentences": tuple(mixed), "distractors": ()})
