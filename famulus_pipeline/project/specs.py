"""What names a collection or a classifier, and the settings of each."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

RULES = "rules"
DEFAULT_PER_DOC = 200

# Dagster reads these as the syntax of partition keys and ranges.
_RESERVED = ("|", ",", "[", "]", "...", "\n", "\t")


def is_name(name: str) -> bool:
    """Whether this can be a partition key."""
    return bool(name.strip()) and not any(part in name for part in _RESERVED)


def check_name(name: str) -> str:
    """The name in composed Unicode, if it can be a partition key."""
    if not is_name(name):
        raise ValueError(f"the name {name!r} must not be empty or hold | , [ ] or ...")
    return unicodedata.normalize("NFC", name)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(check_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Count = Annotated[int, Field(ge=0)]


class Table(BaseModel):
    """A table of ``famulus.toml``: keys are spelt with hyphens, and unknown ones are refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        validate_by_name=True,
        defer_build=True,
    )


class XPaths(Table):
    """Overrides for reading a collection's XML."""

    text: str | None = None
    """The elements that hold running text."""
    skip: str | None = None
    """The elements to leave out."""
    ocr_model: str | None = None
    """Where a page names its OCR model."""


class Collection(Table):
    """Pages under a root, or a file of imported gold."""

    root: str | None = None
    """The folder above the collection's own, absolute or relative to the project."""
    glob: Texts = ()
    """Patterns from the root to the pages, where the layout is not a known one."""
    per_doc: Count = DEFAULT_PER_DOC
    """Sentences sampled from each document; 0 keeps all."""
    xpath: XPaths = XPaths()
    index_query: str | None = None
    """SQL that replaces the default query on ``index.duckdb``."""
    generator: str = RULES
    """``rules``, or the model that writes probes."""
    probe_quota: Count | None = None
    """How many sentences get probes; all of the sample if unset."""
    verifier: str | None = None
    """A second model that judges the generated gold."""
    gold: str | None = None
    """The file that ``import`` wrote. Such a collection has no pages."""
    distractors: bool = False
    """Whether imported pairs get distractors."""
    private: bool = False
    """Keeps the text from remote models and out of reports."""
    credit: str = ""
    """Whose pages these are, for the report and the datasheet."""
    licence: str = ""
    formerly: Names = ()
    """Its earlier names. They are written here when its folder is renamed."""


class ClassifierSpec(Table):
    """A classifier with its options. Variants have different names and stand side by side."""

    spec: Name
    """``lexical``, ``fast``, ``probe-only``, ``nli[:MODEL]``, ``llm:MODEL`` or ``module:Class``."""
    mode: Literal["pair", "list"] = "pair"
    decide: Literal["cells", "label", "bilateral"] = "cells"
    samples: Annotated[int, Field(ge=1, le=99)] = 1
    policy: Literal["classical", "paraconsistent", "paracomplete"] = "classical"
    split: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of the groups to train on; the others are held out and scored."""
    train_on: Names = ()
    collections: Names = ()
    """Where it runs; everywhere if empty. No part of the name."""
    boards: Names = ()
    """The kinds of gold that it runs on; all if empty. No part of the name."""
    sample: Annotated[int, Field(ge=1)] | None = None
    """Each run takes this many groups, those of lowest hash rank. No part of the name."""

    @staticmethod
    def options_in(name: str) -> dict[str, Any]:
        """The spec and options that a classifier's name spells out."""
        spec, *parts = re.split(r"\+(?=[a-z-]+=)", name.strip())
        options: dict[str, Any] = {"spec": spec}
        for option, _, value in (part.partition("=") for part in parts):
            if option == "train-on":
                options.setdefault("train_on", []).append(value)
            else:
                options[option] = value
        return options

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return cls.options_in(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.kind == "llm" and not self.model:
            raise ValueError("llm needs a model, as in llm:qwen3:8b")
        if self.kind != "llm" and (self.mode, self.decide) != ("pair", "cells"):
            raise ValueError(f"mode and decide are options of llm:MODEL, not of {self.spec}")
        if self.decide != "bilateral" and (self.samples, self.policy) != (1, "classical"):
            raise ValueError("samples and policy need decide = bilateral")
        if self.split and self.train_on:
            raise ValueError("choose split or train-on, not both")
        return self

    def runs_on(self, board: str) -> bool:
        """Whether its ``boards`` admit this one. ``NAME`` also stands for ``imported:NAME``."""
        return not self.boards or bool({board, board.removeprefix("imported:")} & {*self.boards})

    @property
    def kind(self) -> str:
        """The spec up to its first colon."""
        return self.spec.partition(":")[0]

    @property
    def model(self) -> str | None:
        """The spec after its first colon; model names have colons of their own."""
        return self.spec.partition(":")[2] or None

    @property
    def language_model(self) -> str | None:
        """The model that it asks, if it is ``llm:MODEL``."""
        return self.model if self.kind == "llm" else None

    @property
    def name(self) -> str:
        """The spec and each option that is not the default: ``llm:qwen3:8b+mode=list``."""
        options = self.model_dump(
            exclude_defaults=True, exclude={"spec", "train_on", "collections", "boards", "sample"}
        )
        parts = [f"{option}={value}" for option, value in options.items()]
        parts += [f"train-on={collection}" for collection in sorted(set(self.train_on))]
        return "+".join([self.spec, *parts])
