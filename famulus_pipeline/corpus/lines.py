"""What the lines of a print show where no markup does: headings, footnotes and initials."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, Block, is_closed
from famulus_pipeline.words.lists import words

_WORD = re.compile(r"[^\W\d_]{2}[^\W\d_\u0364]*(?:\u0364[^\W\d_]*)*")
_FOOTNOTE = re.compile(r"\n(?:[⁰¹²³⁴-⁹]+\)?|\(?[*†]+\)|\([a-z]\)|\d\)) ?(?=[^\W\d]|[„“])")
_SECTION = re.compile(r"§\.? ?\d+\.?")
_NOTE_REACH = 5000  # characters from a note back to its mark
_QUOTES = '„“”"»«'
_REPEATED_QUOTE = re.compile(rf"\n(?<![.:?!]\n)[{_QUOTES}]")
_BEHEADED = re.compile(r"[^\W\d_]+")


def is_title(line: str) -> bool:
    """Whether a line has words, and none in lower case but articles and the like between them."""
    found = _WORD.findall(line)
    if not found or found[0].islower() or found[-1].islower():
        return False
    return all(not word.islower() or word in _small_words() for word in found)


@cache
def _small_words() -> frozenset[str]:
    return words("function") - words("verbs")


def refine_lines(blocks: list[Block]) -> list[Block]:
    """Cut a page's text regions into paragraphs, headings and footnotes."""
    refined: list[Block] = []
    above = ""
    for block in _with_side_notes(blocks):
        if block.role != page.TEXT:
            refined.append(block)
            continue
        start = _footnote_start(block.text, above)
        body, note = block.text[:start].rstrip(), block.text[start:]
        above = (above + body)[-_NOTE_REACH:]
        refined += block.cut(*_paragraphs(body), (page.NOTE, note))
    return refined


def _with_side_notes(blocks: list[Block]) -> list[Block]:
    """A narrow region that is complete in itself and interrupts a wide one is a marginal note."""
    places = [place for place, block in enumerate(blocks) if block.role == page.TEXT]
    widths = {place: max(map(len, blocks[place].text.split("\n"))) for place in places}
    narrow = 0.45 * max(widths.values(), default=0)
    found = list(blocks)
    before = None
    for place, following in zip_longest(places, places[1:]):
        text = blocks[place].text
        if widths[place] >= narrow:
            before = text
        elif "\n" in text and text[0].isupper() and is_closed(text):
            resumes = following is not None and blocks[following].text[0].islower()
            if resumes or (before and not is_closed(before)):
                found[place] = blocks[place]._replace(role=page.NOTE)
    return found


def _footnote_start(text: str, above: str) -> int:
    for found in _FOOTNOTE.finditer(f"\n{text}"):
        mark, before = (
            found[0].strip(),
            (above + text[max(found.start() - _NOTE_REACH, 0) : found.start()]),
        )
        # "1)" and "(a)" also number the items of a list; a note's mark has been used in the text.
        if not mark.strip("()").isascii() or "*" in mark:
            if before:
                return found.start()
        elif "(" not in before[-80:] and re.search(rf"[^\n\d:] ?{re.escape(mark)}", before):
            return found.start()
    return len(text)


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    lines = text.split("\n")
    width = sorted(map(len, lines))[len(lines) * 3 // 4]
    start = 0
    for place, line in enumerate(lines):
        if len(line) >= 0.75 * width or not (line := line.strip()):
            continue
        after = lines[place + 1].lstrip(_QUOTES + " ")[:1] if place + 1 < len(lines) else ""
        begins = place == start or is_closed(lines[place - 1])
        # A section's number may stand in the margin, beside the first line of its text.
        numbers = _SECTION.fullmatch(line) and (begins or after.islower())
        if not numbers and (after.islower() or line[-1] in f",;:/{HYPHENS}"):
            continue
        # At the edge of a region, a short line may be part of a sentence on another page.
        apart = line.isupper() or (place > 0 and (bool(after) or is_closed(line)))
        if numbers or (begins and apart and is_title(line)):
            if place > start:
                yield page.TEXT, _joined(lines[start:place])
            yield page.HEADING, line
            start = place + 1
        elif is_closed(line) and len(line) < 0.6 * width and len(line.rpartition(" ")[2]) > 4:
            yield page.TEXT, _joined(lines[start : place + 1])
            start = place + 1
    if rest := _joined(lines[start:]):
        yield page.TEXT, rest


def _joined(lines: list[str]) -> str:
    """The lines as one text. A quotation mark that opens every quoted line is not read."""
    text = "\n".join(lines)
    if len(_REPEATED_QUOTE.findall(text)) < 2:
        return text
    quoted = [False, *(line.startswith(tuple(_QUOTES)) for line in lines), False]
    return "\n".join(
        f"{page.MUTE}{line[0]}{page.END_MUTE}{line[1:]}"
        if quoted[place + 1] and (quoted[place] or quoted[place + 2])
        else line
        for place, line in enumerate(lines)
    )


def with_initials(blocks: list[Block]) -> list[Block]:
    """Put each initial before the paragraph that lacks it, wherever the file has it."""
    initials = [place for place, block in enumerate(blocks) if block.role == page.INITIAL]
    for place in initials:
        initial = blocks[place]
        blocks[place] = initial._replace(role=page.OTHER)
        for other in (*range(place + 1, min(place + 3, len(blocks))), *range(place)[::-1][:20]):
            block = blocks[other]
            if block.role == page.TEXT and _lacks(block.text, initial.text, other > place):
                blocks[other] = block._replace(text=initial.text + block.text)
                blocks[place] = initial._replace(text="")
                break
    return [block for block in blocks if block.text] if initials else blocks


def _lacks(text: str, initial: str, follows: bool) -> bool:
    """Printers set the rest of the first word, or its next letter, in capitals."""
    found = _BEHEADED.match(text)
    if not found or (text.startswith(initial) and len(found[0]) > 1):
        return False
    return found[0].isupper() or follows
