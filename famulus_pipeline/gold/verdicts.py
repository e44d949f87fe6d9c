"""People's verdicts on pairs: ``data/reviews.jsonl``, which is only ever appended to."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from filelock import FileLock
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from famulus_pipeline.logic.relations import LABELS, gold_of, labels_in
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import FORMAT, read_text
from famulus_pipeline.project.folder import Project

REVIEWED = ("verified", "human", "rejected")


def check_gold(typed: str) -> str:
    """Gold as it is stored, from a label or several as a person typed them."""
    labels = ["_".join(label.lower().replace("-", " ").split()) for label in labels_in(typed)]
    if not set(labels) <= set(LABELS):
        raise ValueError(f"{typed!r} is not one of {', '.join(LABELS)}")
    return gold_of(labels)


class Verdict(BaseModel):
    """One line of the file. The last line on a pair of texts holds."""

    format: Annotated[int, Field(le=FORMAT)] = FORMAT
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    collection: str
    sentence: str
    """The reading that was judged."""
    probe: str
    label: Annotated[str, AfterValidator(check_gold)]
    gold_status: Literal["verified", "human", "rejected", "withdrawn"]
    """``withdrawn`` gives the pair its unreviewed gold back."""
    former_label: str
    former_status: str
    origin: Literal["review", "sample", "audit", "edit"]
    """Where it was given; ``sample`` is the review page's random sample."""
    board: str | None = None
    """The board whose random sample the pair was drawn for."""
    note: str | None = None
    source: dict[str, dict[str, Any]] | None = None
    """The rows of the ``sentence`` and the ``probe``, so that the pair can outlive its page.

    A distractor has none.
    """

    @property
    def pair(self) -> tuple[str, str]:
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
    with _lock(project):
        lines = read_text(path).split("\n")
    verdicts = []
    for number, line in enumerate(lines, 1):
        try:
            verdicts += [Verdict.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {first_fault(error)}.") from error
    return verdicts


def standing(verdicts: Iterable[Verdict]) -> dict[tuple[str, str], Verdict]:
    """The verdict that holds for each pair of texts."""
    last = {verdict.pair: verdict for verdict in verdicts}
    return {pair: verdict for pair, verdict in last.items() if verdict.gold_status in REVIEWED}


def sample_counts(verdicts: Sequence[Verdict]) -> dict[str, dict[str, int]]:
    """By board, how many pairs of the random sample were judged, and how many had wrong gold."""
    holding = standing(verdicts)
    before_review = {verdict.pair: verdict.former_label for verdict in reversed(verdicts)}
    drawn = {(v.board, v.pair) for v in verdicts if v.board and v.pair in holding}
    counts: dict[str, dict[str, int]] = {}
    for board, pair in sorted(drawn):
        verdict = holding[pair]
        right = set(labels_in(verdict.label)) <= set(labels_in(before_review[pair]))
        count = counts.setdefault(board, {"drawn": 0, "wrong": 0})
        count["drawn"] += 1
        count["wrong"] += verdict.gold_status == "rejected" or not right
    return counts


def add_verdicts(project: Project, verdicts: Sequence[Verdict]) -> None:
    """Put verdicts on the disk, all of them or none."""
    if not verdicts:
        return
    lines = "".join(verdict.model_dump_json(exclude_none=True) + "\n" for verdict in verdicts)
    project.data.mkdir(parents=True, exist_ok=True)
    with _lock(project), reviews_file(project).open("a+b", buffering=0) as file:
        size = file.tell()
        # An editor may have saved the file without its last line break.
        gap = b"\n" if size and os.pread(file.fileno(), 1, size - 1) != b"\n" else b""
        try:
            rest = gap + lines.encode()
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _lock(project: Project) -> FileLock:
    return FileLock(project.state / "locks" / "reviews")
