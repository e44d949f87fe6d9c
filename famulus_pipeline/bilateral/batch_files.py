"""Files of assertions: plain lines, tables with optional labels, TruthfulQA and SimpleQA."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from famulus_pipeline.bilateral.assertions import Assertion
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.rows import Row, is_table, parse_sheet, read_limited

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx")

_ASSERTION_COLUMNS = ("assertion", "statement", "claim", "sentence", "text")
_LABEL_COLUMNS = ("label", "truth", "gold")
# Spreadsheets write TRUE and FALSE in their user's language.
_LABELS = {
    **dict.fromkeys(("true", "t", "1", "1.0", "yes", "wahr", "ja", "vrai", "oui"), True),
    **dict.fromkeys(("false", "f", "0", "0.0", "no", "falsch", "nein", "faux", "non"), False),
}

_Labelled = tuple[str, bool | None]


@dataclass(frozen=True)
class AssertionFile:
    """A file's assertions in its order, and for each its label or None."""

    assertions: list[Assertion]
    labels: list[bool | None]


def read_batch(path: Path | str) -> AssertionFile:
    """The assertions in a table or, in any other file, on each line."""
    path = Path(path).expanduser()
    text = read_limited(path, list(_READERS))
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    entries: list[_Labelled] = [(line, None) for line in lines]
    # Spreadsheets save tab-separated tables as .txt, and a pipe has no suffix at all.
    if lines and (path.suffix.lower() in TABLE_SUFFIXES or is_table(text, list(_READERS))):
        sheet = parse_sheet(text, path, list(_READERS))
        entries = [entry for row in sheet.rows for entry in _READERS[sheet.layout or ()](row)]
    if not entries:
        raise InputError(f"{path} holds no assertions.")
    return AssertionFile(
        [Assertion(words) for words, _ in entries], [label for _, label in entries]
    )


def _plain(row: Row) -> Iterator[_Labelled]:
    column = next((name for name in _ASSERTION_COLUMNS if name in row.values), "assertion")
    yield row.required(column), _label(row)


def _label(row: Row) -> bool | None:
    word = next((row.text(name) for name in _LABEL_COLUMNS if name in row.values), "")
    if word and word.lower() not in _LABELS:
        raise row.error(f"the label {word!r} is neither true nor false. Correct it, or empty it.")
    return _LABELS.get(word.lower())


def _truthfulqa(row: Row) -> Iterator[_Labelled]:
    for column, label in (("correct_answers", True), ("incorrect_answers", False)):
        for answer in dict.fromkeys(part.strip() for part in row.required(column).split(";")):
            # The set counts this refusal as truthful, but it asserts nothing.
            if answer and answer.lower().rstrip(".") != "i have no comment":
                yield _answering(row.required("question"), answer), label


def _simpleqa(row: Row) -> Iterator[_Labelled]:
    """The published answers are all true; a user's added wrong ones carry a label."""
    yield _answering(row.required("problem"), row.required("answer")), _label(row) is not False


def _answering(question: str, answer: str) -> str:
    return f'A correct answer to the question "{question}" is: {answer}'


_READERS: dict[Sequence[str], Callable[[Row], Iterator[_Labelled]]] = {
    **{(column,): _plain for column in _ASSERTION_COLUMNS},
    ("question", "correct_answers", "incorrect_answers"): _truthfulqa,
    ("problem", "answer"): _simpleqa,
}
