"""Reading what a person has typed into an audit file, as JSON Lines or as a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from famulus_pipeline.gold.checksums import (
    HIDDEN,
    faults_at,
    has_gold,
    has_texts,
    sealed_gold,
    typed_gold,
)
from famulus_pipeline.gold.imports.pair import tidy
from famulus_pipeline.gold.verdicts import NOTED, WITHDRAWN, Gold, Texts, Verdict, gold_after
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.project.files import FORMAT
from famulus_pipeline.project.rows import Row, keyword, read_rows
from famulus_pipeline.review.evidence import IDS, TEXTS

_STATUS_WORDS = {
    **dict.fromkeys(["ok", "verified"], "verified"),
    **dict.fromkeys(["reject", "rejected"], "rejected"),
    **dict.fromkeys(["withdraw", WITHDRAWN], WITHDRAWN),
}
#: The columns that ``audit`` writes or reads, besides those for verdicts and notes.
_KNOWN = {
    *("gold", "label", "gold_status", "predicted", *TEXTS, "why", "reviewers", "contested", "rule"),
    *("near_miss", "role", "judged_before", "board", "reviewer", "collection", "page", *IDS),
    *("seal", "format"),
}


@dataclass(frozen=True)
class TypedFile:
    """What was typed into one file."""

    path: Path
    lines: int
    typed: list[tuple[str, Verdict]]
    """Its verdicts and notes, each with its place."""
    unread: list[str]
    """The columns that a person has added and filled in."""

    @property
    def why_nothing_new(self) -> str:
        """For a file that gave no verdict."""
        if count := sum(verdict.gold_status != NOTED for _, verdict in self.typed):
            return f"{self.path} has no new verdicts: its {count:,} were taken in before."
        return f"{self.path} has no new verdicts: none of its {self.lines:,} lines has one."


def read_typed(path: Path, reviewer: str | None = None) -> TypedFile:
    """The verdicts and notes in a file. ``reviewer`` replaces the name that its lines give."""
    rows = read_rows(path, *TEXTS, "seal") if not _is_blank(path) else []
    filled = list(dict.fromkeys(n for row in rows for n, v in row.values.items() if _says(v)))
    verdicts, notes = _columns("verdict", filled), _columns("note", filled)
    unread = [
        repr(name) if name else "a column without a name"
        for name in filled
        # A converter may give each classifier's answer a column.
        if name not in {*_KNOWN, *verdicts, *notes} and not name.startswith("answers")
    ]
    typed = []
    for row in rows:
        with faults_at(place := f"{path}, {row.unit} {row.line}"):
            typed += [(place, each) for each in _typed(row, verdicts, notes, reviewer)]
    return TypedFile(path, len(rows), typed, unread)


def _is_blank(path: Path) -> bool:
    """``audit`` writes an empty file when there is nothing to review."""
    return path.is_file() and path.stat().st_size < 100 and not path.read_bytes().strip()


def _says(value: object) -> bool:
    return value is not None and bool(str(value).strip())


def _columns(word: str, names: Sequence[str]) -> dict[str, str]:
    """Those headed by the word, each with what else it says: ``verdict (A)`` gives ``a``."""
    pattern = rf"(?:(.*?)[\W_]+)??{word}s?(?![a-z])[\W_]*(.*?)\W*"
    found = (re.fullmatch(pattern, name) for name in names)
    return {each[0]: each[2] or each[1] or "" for each in found if each}


def _typed(
    row: Row, verdicts: dict[str, str], notes: dict[str, str], reviewer: str | None
) -> Iterator[Verdict]:
    if (found := row.text("format")).isdecimal() and int(found) != FORMAT:
        raise ValueError(f"it has format {found}, not {FORMAT}. Upgrade famulus-logic")
    mark = row.text("seal")
    note = "\n".join(filter(None, map(row.text, notes))) or None
    words = {column: row.text(column).rstrip(".") for column in verdicts if row.text(column)}
    hidden = mark.startswith(HIDDEN)
    if not (words or note or _gold_was_edited(row)):
        return
    texts = _texts(row)
    written = sealed_gold(row.required("seal"), texts)
    for column, word in words.items() or [("", "")]:
        gold = _gold(row, word, written, hidden=hidden)
        # Where several people have a column each, its heading names the reviewer.
        name = verdicts.get(column) if len(verdicts) > 1 else None
        yield Verdict.on(
            texts,
            gold or (written[0], NOTED),
            written,
            collection=row.required("collection"),
            reviewer=name or reviewer or row.text("reviewer") or None,
            origin="sample" if hidden else "dispute" if row.text("reviewers") else "audit",
            board=row.required("board") if hidden else None,
            note=note,
            seal=mark,
            file=row.path.name,
        )


def _texts(row: Row) -> Texts:
    """As they were written, if a program has only changed their spaces or taken accents apart."""
    sentence, probe = (str(row.values.get(name) or "") for name in TEXTS)
    if has_texts(row.text("seal"), (sentence, probe)):
        return sentence, probe
    if "?" in sentence + probe and not has_texts(row.text("seal"), (tidy(sentence), tidy(probe))):
        raise ValueError(
            "its sentence or probe was changed. If characters have become ?, "
            "save the table as CSV UTF-8 or as a workbook"
        )
    return tidy(sentence), tidy(probe)


def _gold_was_edited(row: Row) -> bool:
    """An untouched line is passed over, also if a spreadsheet has garbled its texts."""
    shown = row.text("label") or row.text("gold"), row.text("gold_status")
    return any(shown) and not has_gold(row.text("seal"), shown)


def _gold(row: Row, word: str, written: Gold, *, hidden: bool) -> Gold | None:
    """The row's verdict: a word in ``verdict``, or an edit as in ``data/benchmark.json``."""
    label = row.text("label") or row.text("gold")
    if hidden:
        word, edited = word or label, None
    else:
        shown = label or written[0], row.text("gold_status") or written[1]
        edited = typed_gold(shown, written, written)
    if not word:
        return edited
    status = _STATUS_WORDS.get(keyword(word))
    if hidden and status == "verified":
        raise ValueError(f"the gold is hidden in a sample, so {word!r} is no verdict. Type a label")
    try:
        gold = (written[0], status) if status else gold_after(word, written[0], hidden=hidden)
    except ValueError:
        words = "reject, withdraw" if hidden else "ok, reject, withdraw"
        raise ValueError(
            f"{word!r} is no verdict. Type {words} or one of {', '.join(LABELS)}"
        ) from None
    if edited and (edited[0] not in (written[0], gold[0]) or edited[1] not in (gold[1], "human")):
        raise ValueError("its verdict and its edited gold say different things. Keep one")
    return gold
