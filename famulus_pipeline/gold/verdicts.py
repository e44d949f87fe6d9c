"""People's verdicts on pairs: ``data/reviews.jsonl``, which is only ever appended to."""

import codecs
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from filelock import FileLock
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError
from pydantic_core import from_json

from famulus_pipeline.logic.relations import LABELS, gold_of, labels_in
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import FORMAT
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.rows import keyword

REVIEWED = ("verified", "human", "rejected")
WITHDRAWN = "withdrawn"

#: What a verdict is about: the sentence's reading, and the probe.
Texts = tuple[str, str]
#: A label and its ``gold_status``.
Gold = tuple[str, str]
Source = Annotated[dict[Literal["sentence", "probe"], dict[str, Any]], Field(min_length=2)]


def check_gold(typed: str) -> str:
    """Gold as it is stored, from a label or several as a person typed them."""
    labels = [keyword(label) for label in labels_in(typed)]
    if not set(labels) <= set(LABELS):
        raise ValueError(f"{typed!r} is not one of {', '.join(LABELS)}")
    return gold_of(labels)


def _check_status(typed: str) -> str:
    if keyword(typed) not in (*REVIEWED, WITHDRAWN):
        raise ValueError(f"{typed!r} is not one of {', '.join(REVIEWED)}, {WITHDRAWN}")
    return keyword(typed)


class Verdict(BaseModel):
    """One line of the file. The last line on a pair of texts holds."""

    format: Annotated[int, Field(le=FORMAT)] = FORMAT
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    collection: str
    sentence: str
    """The reading that was judged."""
    probe: str
    label: Annotated[str, AfterValidator(check_gold)]
    gold_status: Annotated[str, AfterValidator(_check_status)]
    """``withdrawn`` gives the pair its unreviewed gold back."""
    former_label: str
    former_status: str
    origin: Literal["review", "sample", "undo", "audit", "edit"]
    """The review page's queue, random sample or undo key; or the audit or benchmark file."""
    board: str | None = None
    """The board whose random sample the pair was drawn for."""
    note: str | None = None
    seal: str | None = None
    """Of the entry that it was typed into, so that it is taken in only once."""
    source: Source | None = None
    """The rows of the ``sentence`` and the ``probe``, so that the pair can outlive its page.

    A distractor has none.
    """

    @classmethod
    def on(cls, texts: Texts, gold: Gold, former: Gold, **fields: Any) -> Self:
        """The verdict that gives these texts this gold in place of the former."""
        names = "sentence", "probe", "label", "gold_status", "former_label", "former_status"
        return cls.model_validate(dict(zip(names, (*texts, *gold, *former), strict=True)) | fields)

    @property
    def pair(self) -> Texts:
        """The texts judged."""
        return self.sentence, self.probe


def reviews_file(project: Project) -> Path:
    """Where the verdicts are."""
    return project.data / "reviews.jsonl"


def read_verdicts(project: Project) -> list[Verdict]:
    """Every verdict, oldest first."""
    path = reviews_file(project)
    if not path.exists():
        return []
    # As bytes, since a kill can cut the last line inside a character.
    with _lock(project):
        content = path.read_bytes()
    verdicts = []
    for number, line in enumerate(content.removesuffix(_torn_end(content)).splitlines(), 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                verdicts.append(Verdict.model_validate_json(line))
        except ValidationError as error:
            fault = first_fault(error).replace(" at line 1 ", " at ")
            raise InputError(
                f"{path}, line {number}: {fault}. Each line must be one whole verdict, in UTF-8."
            ) from error
    return verdicts


def standing(verdicts: Iterable[Verdict]) -> dict[Texts, Verdict]:
    """The verdict that holds for each pair of texts."""
    last = {verdict.pair: verdict for verdict in verdicts}
    return {pair: verdict for pair, verdict in last.items() if verdict.gold_status in REVIEWED}


def add_verdicts(project: Project, verdicts: Sequence[Verdict]) -> None:
    """Return once the verdicts are on the disk. If the disk refuses one, none is kept."""
    if not verdicts:
        return
    lines = "".join(verdict.model_dump_json(exclude_none=True) + "\n" for verdict in verdicts)
    project.data.mkdir(parents=True, exist_ok=True)
    with _lock(project), reviews_file(project).open("a+b", buffering=0) as file:
        file.seek(0)
        content = file.readall()
        if torn := _torn_end(content):
            with (project.state / "torn-verdicts.txt").open("ab") as aside:
                aside.write(torn + b"\n")
            content = content.removesuffix(torn)
            file.truncate(len(content))
        # An editor may have saved the file without its last line break.
        rest = (b"\n" if content and not content.endswith(b"\n") else b"") + lines.encode()
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(len(content))
            raise


def _torn_end(content: bytes) -> bytes:
    """The start of a line whose writer was killed. Nobody was told that it had been saved."""
    end = content[max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 :]
    try:
        from_json(end)
    except ValueError as error:
        # Any other fault was made by hand, and the reader must name it.
        return end if str(error).startswith("EOF") else b""
    return b""


def _lock(project: Project) -> FileLock:
    return FileLock(project.state / "locks" / "reviews")
