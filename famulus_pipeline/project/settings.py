"""``famulus.toml``: the whole pipeline, declared."""

import tomllib
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.specs import (
    DEFAULT_PER_DOC,
    ClassifierSpec,
    Collection,
    Count,
    Name,
    Names,
    Table,
)


class Archive(Table):
    """A root whose every folder is a collection, those that appear later included."""

    root: str
    per_doc: Count = DEFAULT_PER_DOC
    private: bool = False
    exclude: Names = ()


class Task(Table):
    """How probes become lists, and lists folds."""

    seed: Count = 0
    same_doc_distractors: Annotated[int, Field(ge=0, le=50)] = 2
    other_doc_distractors: Annotated[int, Field(ge=0, le=50)] = 2
    folds: Annotated[int, Field(ge=2, le=20)] = 5


class Price(Table):
    """What a million tokens cost, in the one currency that the project uses."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]
    cached_input: Annotated[float, Field(ge=0)] | None = None
    """Input that the provider reads from its prompt cache; by default a tenth of ``input``."""
    cache_write: Annotated[float, Field(ge=0)] | None = None
    """Input that it writes to that cache; by default 1.25 times ``input``."""
    batch: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of these prices that is paid in a batch, or under the flex tier."""


class Llm(Table):
    """How language models are asked."""

    daily_budget: Count = 0
    """Requests a day that unattended work may send to remote models."""
    workers: Annotated[int, Field(ge=1, le=1024)] = 8
    """Requests in flight to one endpoint, over all processes of the project."""
    timeout: Annotated[float, Field(gt=0)] = 600
    """Seconds to wait for one reply, time in the server's queue included."""
    default_model: str | None = None
    """The model for bilateral evaluation where a call names none."""
    remote: Names = ()
    """Models to treat as remote although a local address serves them, as a proxy does."""
    batch: Names = ()
    """Models of OpenAI and Anthropic to ask in batches: half the price, within a day."""
    prices: dict[str, Price] = Field(default_factory=dict)
    parameters: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By model, what is added to each request, such as ``reasoning_effort``."""


class Cluster(Table):
    """The servers through which several machines work on one project."""

    postgres: str
    """Such as ``postgresql://famulus@db.example.org/famulus``."""
    redis: str
    """Such as ``redis://db.example.org:6379/0``."""
    own_machines: Names = ()
    """The hosts that may see private text, besides the one on which a command is typed."""

    @field_validator("postgres", "redis")
    @classmethod
    def _is_url_without_password(cls, text: str, info: ValidationInfo) -> str:
        name, url = str(info.field_name), urlsplit(text)
        if url.password or "password=" in url.query:
            raise ValueError(f"leave the password out, and set FAMULUS_{name.upper()}_PASSWORD")
        if not url.scheme.startswith(name) or not url.hostname:
            example = "postgresql://USER@HOST/DATABASE" if name == "postgres" else "redis://HOST"
            raise ValueError(f"write it as {example}")
        return text


class Search(Table):
    """How ``ask`` draws its shortlist."""

    embeddings: str = "sentence-transformers/LaBSE"
    """A model or its folder, used where the nli extra is installed. Empty for words alone."""
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """A cross-encoder or its folder, used beside the embeddings. Empty for none."""
    embed_up_to: Count = 20_000
    """A search among more sentences than this goes by their tokens, and embeds none of them."""


class Section(Table):
    """A section file, or pages of a harvested document, whose argument is kept up to date."""

    file: str | None = None
    item: str | None = None
    """Which tree of an EntailmentBank file."""
    collection: Name | None = None
    document: str | None = None
    pages: str | None = None
    """A page, or a range such as ``3-5``."""
    max_premises: Annotated[int, Field(ge=1, le=6)] | None = None
    reading: str | None = None
    distractors: bool = False
    proposer: str | None = None
    thesis: str | None = None
    """The id of the thesis, or words of it."""


class Arguments(Table):
    """The triad files and sections that the pipeline keeps judged."""

    judges: Names = ()
    triads: dict[Name, str] = Field(default_factory=dict)
    sections: dict[Name, Section] = Field(default_factory=dict)


class Settings(Table):
    """The file as a whole. An empty one is valid."""

    archives: tuple[Archive, ...] = ()
    collections: dict[Name, Collection] = Field(default_factory=dict)
    classifiers: tuple[ClassifierSpec, ...] = ()
    task: Task = Task()
    llm: Llm = Llm()
    cluster: Cluster | None = None
    search: Search = Search()
    arguments: Arguments = Arguments()

    @cached_property
    def classifiers_by_name(self) -> dict[str, ClassifierSpec]:
        """The classifiers, in the file's order."""
        return {spec.name: spec for spec in self.classifiers}

    @property
    def has_private_sources(self) -> bool:
        """Whether any archive or collection is private."""
        sources: list[Archive | Collection] = [*self.archives, *self.collections.values()]
        return any(source.private for source in sources)

    @model_validator(mode="after")
    def _classifiers_are_distinct(self) -> Self:
        for name, count in Counter(spec.name for spec in self.classifiers).items():
            if count > 1:
                raise ValueError(f"the classifier {name} is listed {count} times")
        return self


def parse_settings(text: str, path: Path) -> Settings:
    """The settings in ``text``, which an error attributes to ``path``."""
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}.") from error
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}.") from error
