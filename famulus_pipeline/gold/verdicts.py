"""People's verdicts on pairs: what one records, and which of them hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.line_files import append_lines, merge_by_union, numbered_lines
from famulus_pipeline.logic.relations import LABELS, gold_of, labels_in
from famulus_pipeline.project.errors import InputError, first_fault
from famulus_pipeline.project.files import FORMAT, replacing
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import file_sha256
from famulus_pipeline.project.locks import lock
from famulus_pipeline.project.rows import keyword

_FILE = "reviews.jsonl"
REVIEWED = ("verified", "human", "rejected")
WITHDRAWN = "withdrawn"
#: The status of a line that holds only a note.
NOTED = "noted"

#: What a verdict is about: the sentence's reading, and the probe.
Texts = tuple[str, str]
#: A label and its ``gold_status``.
Gold = tuple[str, str]
Origin = Literal["review", "sample", "dispute", "ask", "undo", "audit", "edit"]
Source = Annotated[dict[Literal["sentence", "probe"], dict[str, Any]], Field(min_length=2)]


def check_gold(typed: str) -> str:
    """Gold as it is stored, from a label or several as a person typed them."""
    labels = [keyword(label) for label in labels_in(typed)]
    if not set(labels) <= set(LABELS):
        raise ValueError(f"{typed!r} is not one of {', '.join(LABELS)}")
    return gold_of(labels)


def gold_after(label: str | None, gold: str, *, hidden: bool) -> Gold:
    """What a pair with this ``gold`` gets from a person's ``label``. None rejects it."""
    if label is None:
        return gold, "rejected"
    label = check_gold(label)
    # Where partial gold was hidden, a label within it confirms it, and was not meant to narrow it.
    if label == gold or (hidden and set(labels_in(label)) <= set(labels_in(gold))):
        return gold, "verified"
    return label, "human"


def _check_status(typed: str) -> str:
    if keyword(typed) not in (*REVIEWED, WITHDRAWN, NOTED):
        raise ValueError(f"{typed!r} is not one of {', '.join(REVIEWED)}, {WITHDRAWN}")
    return keyword(typed)


class Verdict(BaseModel):
    """One line of ``reviews.jsonl``. The latest verdict on a pair of texts holds."""

    format: Annotated[int, Field(le=FORMAT)] = FORMAT
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    reviewer: str | None = None
    collection: str
    sentence: str
    """The reading that was judged."""
    probe: str
    label: Annotated[str, AfterValidator(check_gold)]
    gold_status: Annotated[str, AfterValidator(_check_status)]
    """``withdrawn`` gives the pair its unreviewed gold back, and ``noted`` changes nothing."""
    former_label: str
    former_status: str
    origin: Origin
    """The list that the pair was in, the page's undo key, or the audit or benchmark file."""
    board: str | None = None
    """The board whose random sample the pair was drawn for."""
    blind: bool | None = None
    """Whether it was given or undone in a sample, before the gold was shown there."""
    classifier: str | None = None
    """For a hit of ``ask``, who found it. ``former_label`` is its answer."""
    note: str | None = None
    seal: str | None = None
    """Of the entry that it was typed into, so that it is taken in only once."""
    file: str | None = None
    """The name of the audit file that it was typed into."""
    call: str | None = None
    """``TAB/NUMBER`` of the review page's request, so that a repeated one is saved only once."""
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

    @property
    def gold(self) -> Gold:
        """What it gives the pair."""
        return self.label, self.gold_status

    @property
    def former(self) -> Gold:
        """What the pair had when it was given."""
        return self.former_label, self.former_status

    @property
    def author(self) -> str:
        """The reviewer's name, however it was spelt; empty if there is none."""
        return keyword(self.reviewer or "")


def histories(verdicts: Iterable[Verdict]) -> dict[Texts, list[Verdict]]:
    """By pair, the verdicts that were neither undone nor withdrawn, oldest first."""
    found: dict[Texts, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        history = found[verdict.pair]
        own = [each for each in history if each.author == verdict.author]
        if verdict.origin == "undo":
            for undone in [each for each in own if each.gold == verdict.former][-1:]:
                history[:] = [each for each in history if each is not undone]
        elif verdict.gold_status == WITHDRAWN:
            # A named reviewer takes back only their own, if they have given any.
            others = [each for each in history if each.author != verdict.author]
            history[:] = others if verdict.author and own else []
        elif verdict.gold_status != NOTED:
            history.append(verdict)
    return {pair: history for pair, history in found.items() if history}


def current_verdicts(verdicts: Iterable[Verdict]) -> dict[Texts, Verdict]:
    """The verdict that holds for each pair of texts."""
    return {pair: history[-1] for pair, history in histories(verdicts).items()}


def blind_verdicts(verdicts: Iterable[Verdict]) -> dict[Texts, Verdict]:
    """The latest blind verdict on each pair. Nothing done after seeing the gold changes it."""
    return current_verdicts(verdict for verdict in verdicts if verdict.blind)


def current_notes(verdicts: Iterable[Verdict]) -> dict[Texts, str]:
    """The latest note on each pair."""
    return {verdict.pair: verdict.note for verdict in verdicts if verdict.note is not None}


def given_by(verdicts: Iterable[Verdict], reviewer: str | None) -> list[Verdict]:
    """Those of one reviewer. Without a name, the user is taken to have given them all."""
    author = keyword(reviewer or "")
    return [verdict for verdict in verdicts if author in ("", verdict.author)]


def reviews_file(project: Project) -> Path:
    """Where the verdicts on public collections are."""
    return project.data / _FILE


def reviews_version(project: Project) -> str:
    """Changes when a verdict is added. It parses nothing."""
    return "+".join(map(file_sha256, _files(project))) or "none"


def read_verdicts(project: Project) -> list[Verdict]:
    """Every line of the public and the private file, oldest first.

    A collection that was renamed is given its present name.
    """
    if not _files(project):
        return []
    with verdicts_lock(project):
        # A merge, or a move to the private file that was cut short, can leave a line twice.
        lines = {(line, each.time): each for path in _files(project) for line, each in _read(path)}
    verdicts = sorted(lines.values(), key=lambda verdict: verdict.time)
    names, judged = _present_names(project), set()
    for verdict in verdicts:
        if name := names.get(verdict.collection):
            verdict.collection = name
            if verdict.source:
                verdict.source["sentence"]["collection"] = name
        if verdict.origin == "sample" and verdict.blind is None:
            # Such a line is from a page that showed the gold after the first verdict.
            verdict.blind = verdict.pair not in judged
        judged.add(verdict.pair)
    return verdicts


def add_verdicts(project: Project, verdicts: Sequence[Verdict]) -> None:
    """Return once the verdicts are on the disk. If the disk refuses one, its file gets none."""
    if not verdicts:
        return
    # A collection that the project does not know may be a private one under another name.
    public = {name for name, of in declared_collections(project).items() if not of.private}
    with verdicts_lock(project):
        latest = {verdict.pair: verdict.time for verdict in read_verdicts(project)}
        lines = defaultdict(list)
        for verdict in verdicts:
            if (last := latest.get(verdict.pair)) and verdict.time <= last:
                # A colleague's clock may run ahead, and must not outvote what is decided now.
                verdict.time = last + timedelta(microseconds=1)
            line = verdict.model_dump_json(exclude_none=True).encode()
            lines[verdict.collection not in public].append(line)
        for private, own in lines.items():
            _append(project, own, private=private)
        merge_by_union(reviews_file(project))


def move_private_verdicts(project: Project) -> int:
    """Move the verdicts on private collections out of git's reach, and return their number.

    It also tells git how to merge the others. It can be called at any time, and again after a kill.
    """
    if not (path := reviews_file(project)).exists():
        return 0
    private = {name for name, of in declared_collections(project).items() if of.private}
    private |= {old for old, name in _present_names(project).items() if name in private}
    with verdicts_lock(project):
        merge_by_union(path)
        lines = _read(path) if private else []
        moved = [line for line, verdict in lines if verdict.collection in private]
        if moved:
            target = project.private_data / _FILE
            there = {line for _, line in numbered_lines(target)} if target.exists() else set()
            _append(project, [line for line in moved if line not in there], private=True)
            with replacing(path) as aside:
                kept = (line for line, verdict in lines if verdict.collection not in private)
                aside.write_bytes(b"".join(line + b"\n" for line in kept))
    return len(moved)


def _files(project: Project) -> list[Path]:
    paths = reviews_file(project), project.private_data / _FILE
    return [path for path in paths if path.exists()]


def _read(path: Path) -> list[tuple[bytes, Verdict]]:
    lines, time = [], datetime.fromtimestamp(0, UTC)
    for number, line in numbered_lines(path):
        try:
            verdict = Verdict.model_validate_json(line)
        except ValidationError as error:
            fault = first_fault(error).replace(" at line 1 ", " at ")
            raise InputError(
                f"{path}, line {number}: {fault}. Each line must be one whole verdict, in UTF-8."
            ) from error
        # A line that was typed without a time follows the one above it.
        verdict.time = time = verdict.time if "time" in verdict.model_fields_set else time
        lines.append((line, verdict))
    return lines


def _append(project: Project, lines: Sequence[bytes], *, private: bool) -> None:
    path = project.data_of(private=private) / _FILE
    append_lines(path, lines, torn_to=project.state / "torn-verdicts.txt")


def _present_names(project: Project) -> dict[str, str]:
    """By former name. One that is in use again means the collection that has it now."""
    tables = project.settings.collections
    names = {old: name for name, of in tables.items() for old in of.formerly}
    in_use = declared_collections(project) if names else {}
    return {old: name for old, name in names.items() if old not in in_use}


def verdicts_lock(project: Project) -> AbstractContextManager[object]:
    """While it is held, no other thread or process reads or adds a verdict."""
    return lock(project, "reviews")
