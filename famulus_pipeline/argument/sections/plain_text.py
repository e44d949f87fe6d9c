"""A text file as a section: running prose, or a list with a statement on each line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from famulus_pipeline.argument.fields import MAX_CHARACTERS
from famulus_pipeline.argument.passage import MAX_SENTENCES
from famulus_pipeline.argument.sections.roles import concludes, label
from famulus_pipeline.argument.terms import words_in
from famulus_pipeline.corpus.language import languages
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_text
from famulus_pipeline.project.hashing import file_sha256
from famulus_pipeline.words.lists import words

#: A bullet, a number, or the name of a premise.
_ITEM = re.compile(
    r"(?:[-*•>]|\(?(?:\d{1,3}|P\d{1,2}|[a-h]|[ivx]{1,4})\)|(?:\d{1,3}|P\d{1,2})[.:]"
    r"|(?i:(?:major |minor )?premise|prämisse|prémisse|obersatz|untersatz)(?: \d+)? ?:)\s+"
)
_CLOSED = re.compile(r"[.!?]\W*$")
_ENDS = tuple(".:;!?")
_QUESTION = re.compile(r"\?\W*$")
_TITLE = re.compile(r"[^.!?]{,99}[^.!?:;,]|[\W\d]*")
#: Wrapped prose fills its lines, and so has longer ones.
_SHORT_LINE = 60
#: Small words that have a capital inside a sentence too.
_CAPITALS = ("i", "a", "sie", "ihr", "ihre", "ihnen")


class _Line(NamedTuple):
    number: int
    text: str
    item: str
    """The bullet or number before the text."""

    @property
    def is_heading(self) -> bool:
        return self.text.startswith("#") or label(self.text)[1] == len(self.text)


def plain_text(path: Path) -> dict[str, Any]:
    """Every sentence of a text, each with the line on which it starts."""
    text = read_text(path)
    if len(text) > MAX_SENTENCES * MAX_CHARACTERS:
        raise InputError(f"{path} is too long for {MAX_SENTENCES} sentences. Take it in parts.")
    source = {"path": path.name, "sha256": file_sha256(path)}
    sentences = [
        {"text": sentence, "dropped": dropped, "provenance": [source | {"line": line}]}
        for sentence, line, dropped in _sentences(text)
    ]
    return {"title": path.stem, "sentences": sentences}


def _sentences(text: str) -> Iterator[tuple[str, int, str | None]]:
    language, paragraphs = languages([text])[0], _paragraphs(text)
    lines = [line for paragraph in paragraphs for line in paragraph]
    # People who type a list often put one full stop, at its end, or none at all.
    unpunctuated = not any(re.search(r"\w{4}\.(?!\w)", line.text) for line in lines[:-1])
    for paragraph in paragraphs:
        first = paragraph[0]
        if first.is_heading or (len(paragraph) == 1 and _is_title(first, lines, unpunctuated)):
            yield first.text, first.number, "heading"
            continue
        is_list = _is_list(paragraph, language) or not re.search(r"\D\.(?!\w)", text)
        for run in [[line] for line in paragraph] if is_list else _runs(paragraph):
            flowing = "\n".join(line.text for line in run)
            for start, end in split_sentences(spaced := flowing.replace("\n", " "), language):
                dropped = "question" if _QUESTION.search(spaced[start:end]) else None
                yield spaced[start:end], run[flowing.count("\n", 0, start)].number, dropped


def _paragraphs(text: str) -> list[list[_Line]]:
    """The lines between blank ones, ruled ones and headings. A heading stands alone."""
    paragraphs: list[list[_Line]] = [[]]
    for number, typed in enumerate(map(str.strip, text.split("\n")), start=1):
        item = found[0] if (found := _ITEM.match(typed)) else ""
        line = _Line(number, typed.removeprefix(item), item)
        if not re.search(r"[^\W_]", line.text):
            paragraphs.append([])
        elif line.is_heading and (not line.text[0].islower() and _may_end(paragraphs[-1], line)):
            paragraphs += [[line], []]
        else:
            paragraphs[-1].append(line)
    return [paragraph for paragraph in paragraphs if paragraph]


def _may_end(paragraph: list[_Line], heading: _Line) -> bool:
    """Whether a line such as "Beweis." is a heading, and not the last word of a sentence."""
    return (
        not paragraph or not heading.text.endswith(".") or bool(_CLOSED.search(paragraph[-1].text))
    )


def _is_title(line: _Line, lines: list[_Line], unpunctuated: bool) -> bool:
    """Whether a line that stands apart is a heading, though nothing marks it as one."""
    if not _TITLE.fullmatch(line.text) or concludes(line.text):
        return False
    if not unpunctuated:
        return True
    close_set = any(later.number == one.number + 1 for one, later in pairwise(lines))
    has_verb = not words("verbs").isdisjoint(words_in(line.text))
    return line is lines[0] and close_set and not (has_verb or line.item)


def _is_list(lines: list[_Line], language: str) -> bool:
    """Whether each line is a statement, and none is a piece of a wrapped sentence."""
    if any(len(split_sentences(line.text, language)) > 1 for line in lines):
        return False
    # A paragraph of prose ends with a stop, and seldom with a line that opens with "therefore".
    ends_as_list = concludes(lines[-1].text) or lines[-1].text[-1].isalnum()
    if ends_as_list and all(len(line.text) < _SHORT_LINE for line in lines):
        return True
    return all(
        (later.item and (line.item or line.text.endswith(_ENDS)))
        or (_CLOSED.search(line.text) and len(words_in(line.text)[-1]) > 3)
        or (
            (later.item + later.text)[0].isupper()
            and not _is_cut(line.text, later.text, len(lines))
        )
        for line, later in pairwise(lines)
    )


def _is_cut(line: str, later: str, count: int) -> bool:
    """Whether a capital after this line may be that of a name or a German noun."""
    last, first = line.split()[-1], words_in(later)[0]
    if concludes(later) or (
        first in words("function") | words("starters") and first not in _CAPITALS
    ):
        return False
    return count < 3 or last in words("function") or last.endswith(("-", "⸗", "¬", "."))


def _starts_anew(line: str, later: str) -> bool:
    """Whether a short line without a stop is followed by a capital "The", "Dieser" or the like."""
    is_open = (
        len(line) < _SHORT_LINE and line[-1].isalnum() and line.split()[-1] not in words("function")
    )
    first = words_in(later)[0]
    return is_open and later[0].isupper() and first in words("function") and first not in _CAPITALS


def _runs(lines: list[_Line]) -> list[list[_Line]]:
    """The lines of prose, divided where an item of a list or a new statement begins."""
    runs = [lines[:1]]
    for before, line in pairwise(lines):
        if (line.item and (runs[-1][0].item or before.text.endswith(_ENDS))) or (
            not line.item and _starts_anew(before.text, line.text)
        ):
            runs.append([line])
        else:
            # A number at the start of a wrapped line is text: "on the / 3. of March".
            runs[-1].append(line._replace(text=line.item + line.text))
    return runs
