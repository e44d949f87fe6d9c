"""Running heads, page numbers, catchwords and signature marks that no markup names.

They are known by their shape, their place at a page's edge, and the pages around it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.catchwords import SIGNATURE, is_catchword
from famulus_pipeline.corpus.lines import is_title, refine_lines, with_initials
from famulus_pipeline.corpus.page import HYPHENS, Block, Page, is_closed

#: How many pages to each side are searched for the same head or foot.
NEIGHBOURS = 4
_EDGE_LINES = 5
_LONGEST = 90
_ALIKE = 75  # of 100; OCR reads a running head differently on each page

_WORD = re.compile(r"[^\W\d_]{3}|[a-z]{2} [a-z]{2}")
_ROMAN = r"(?i:(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))"
# With a full stop, four digits are a year that ends a sentence.
_PAGE_NUMBER = re.compile(
    rf"\W*(?:(?:Seite|Page|Pag|S|p|fol|Bl)\.? ?)?(?:(?!\d{{4}}\.)\d{{1,4}}[rv]?|{_ROMAN})\W*"
)
_NUMBERED = re.compile(r"\A(\d{1,4}) \D|\D (\d{1,4})\Z")
_STAMP = re.compile(r"(?i:digiti[sz]ed by|digitalisiert (?:von|durch)|numérisé par)\b|\w+://")
_HYPHENS = tuple(HYPHENS)


class _Edges(NamedTuple):
    """The letters of a page's short first and last lines."""

    top: list[str]
    bottom: list[str]
    numbers: set[int]
    """Those in its first lines."""


#: The edges of the pages around one, by their distance from it.
_Near = list[tuple[int, _Edges]]


def without_furniture(pages: Sequence[Page]) -> list[list[Block]]:
    """The blocks of a document's pages, with the furniture in blocks of its own."""
    edges = [_edges(one) for one in pages]
    nearby = [[(n - place, edges[n]) for n in _around(place, pages)] for place in range(len(pages))]
    topped = [_cut_top(one, near) for one, near in zip(pages, nearby, strict=True)]
    firsts = [next((b for b in blocks if b.role in page.READ), None) for blocks in topped]
    caught = [
        _has_catchword(blocks, first) if one.lined else False
        for one, blocks, first in zip(pages, topped, [*firsts[1:], None], strict=False)
    ]
    result: list[list[Block]] = []
    following: Block | None = None
    for place, one in reversed(list(enumerate(pages))):
        blocks = topped[place]
        # Where the markup carries a paragraph over the page's end, its last line is text.
        if not (following and following.continues):
            around = _around(place, pages)
            expected = one.lined and sum(caught[n] for n in around) >= max(2, len(around) / 3)
            start = following.text[:_LONGEST] if following else ""
            blocks = _cut_bottom(blocks, nearby[place], start, one.lined, expected)
        blocks = with_initials(refine_lines(blocks) if one.lined else blocks)
        result.append(blocks)
        following = next((block for block in blocks if block.role in page.READ), following)
    return result[::-1]


def _around(place: int, pages: Sequence[Page]) -> list[int]:
    places = range(max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS + 1, len(pages)))
    return [other for other in places if other != place]


def _has_catchword(blocks: list[Block], following: Block | None) -> bool:
    last = next((b for b in reversed(blocks) if b.role in (page.TEXT, page.CATCHWORD)), None)
    if last is None or following is None:
        return False
    return is_catchword(last.text.rpartition("\n")[2], following.text, expected=False)


def _edges(one: Page) -> _Edges:
    texts = [block.text for block in one.blocks if block.role == page.TEXT]
    if not one.lined:
        return _Edges([_letters(text) for text in texts[:2] if len(text) <= _LONGEST], [], set())
    top = list(_short_lines(texts, top=True))
    return _Edges(
        [_letters(line) for line in top],
        [_letters(line) for line in _short_lines(texts[::-1], top=False)],
        {number for line in top[:2] if (number := _number_in(line))},
    )


def _number_in(line: str) -> int:
    """The number that is the line, or stands at its start or end; else 0."""
    found = _NUMBERED.search(line) or _NUMBERED.search(f"{line.strip('.-—–()[] ')} x")
    return int(found[1] or found[2]) if found else 0


def _short_lines(texts: list[str], *, top: bool) -> Iterator[str]:
    left = _EDGE_LINES
    for text in texts:
        for line in text.split("\n", left)[:left] if top else text.rsplit("\n", left)[::-1][:left]:
            if len(line) > _LONGEST:
                return
            yield line
            left -= 1
        if not left:
            return


def _letters(line: str) -> str:
    return "".join(filter(str.isalpha, line)).casefold()


def _cut_top(one: Page, near: _Near) -> list[Block]:
    blocks = list(one.blocks)
    place, numbered = 0, False
    for _ in range(_EDGE_LINES):
        place = next((n for n in range(place, len(blocks)) if blocks[n].role == page.TEXT), -1)
        if place < 0 or (block := blocks[place]).continues:
            break
        line, _, rest = block.text.partition("\n")
        # Within a marked-up paragraph, a line break is no sign of anything.
        if len(line) > _LONGEST or (rest and not one.lined) or not line.strip():
            break
        below = (b.text[: 4 * _LONGEST] for b in blocks[place + 1 :] if b.role == page.TEXT)
        after = "\n".join(islice(filter(None, chain([rest], below)), 2 if one.lined else 1))
        role = _top_role(line.strip(), after.lstrip()[: 4 * _LONGEST], near, numbered, one.lined)
        if role is None:
            break
        numbered = role == page.PAGE_NUMBER
        blocks[place : place + 1] = block.cut((role, line), (page.TEXT, rest))
    return blocks


def _top_role(line: str, after: str, near: _Near, numbered: bool, lined: bool) -> str | None:
    if _PAGE_NUMBER.fullmatch(line) or (lined and "§" not in line and _is_wordless(line)):
        return page.PAGE_NUMBER
    if not after:
        return None
    number = _number_in(line) if lined else 0
    if number and any(number + distance in other.numbers for distance, other in near):
        return page.RUNNING_HEAD
    lines, closed = after.split("\n"), is_closed(line)
    short = len(line) < 0.7 * max(map(len, lines))
    # A full stop before a lower-case word: the line stands inside a sentence.
    interrupts = after[0].islower() and (closed or line.isupper())
    beside_number = bool(numbered or number or _PAGE_NUMBER.fullmatch(lines[0]))
    goes_on = line[0].islower() or (line.endswith((",", "/", *_HYPHENS)) and not number)
    letters = _letters(line)
    times = sum(_recurs(letters, other.top[:2] if goes_on else other.top) for _, other in near)
    if goes_on:
        # The second half of a head that runs over two facing pages may look like text.
        is_head = lined and times > 0 and (short or (beside_number and times > 1))
    elif times:
        is_head = is_title(line) or interrupts or (short and not closed)
        is_head = is_head or (lined and beside_number and (short or times > 1))
    else:
        is_head = is_title(line) and short and (interrupts or (lined and beside_number))
    return page.RUNNING_HEAD if is_head else None


def _recurs(letters: str, others: list[str]) -> bool:
    return letters in others or any(ratio(letters, other) >= _ALIKE for other in others)


def _cut_bottom(
    blocks: list[Block], near: _Near, following: str, lined: bool, expected: bool
) -> list[Block]:
    place = len(blocks) - 1
    if any(block.role == page.CATCHWORD for block in blocks):
        following = ""
    for _ in range(_EDGE_LINES + 2):
        place = next((n for n in range(place, -1, -1) if blocks[n].role == page.TEXT), -1)
        if place < 0:
            break
        block = blocks[place]
        rest, _, line = block.text.rpartition("\n")
        if not 0 < len(line := line.strip()) <= _LONGEST:
            break
        above = next((b.text for b in blocks[:place][::-1] if b.role == page.TEXT), "")
        found = _bottom_role(line, rest, above, near, lined) if lined or not rest else None
        if is_catchword(line, following, expected=expected and not found):
            found, following = page.CATCHWORD, ""
        if not found:
            break
        blocks[place : place + 1] = block.cut((page.TEXT, rest), (found, line))
    if place >= 0 and blocks[place].role == page.TEXT and following.strip():
        blocks[place : place + 1] = _without_repeated_word(blocks[place], following.split()[0])
    return blocks


def _without_repeated_word(block: Block, first: str) -> list[Block]:
    """A catchword that was transcribed as the last word of its paragraph."""
    if len(first) > 3 and first.isalpha() and block.text.endswith(f" {first}"):
        return block.cut((page.TEXT, block.text[: -len(first)]), (page.CATCHWORD, first))
    return [block]


def _bottom_role(line: str, rest: str, above: str, near: _Near, lined: bool) -> str | None:
    """``rest`` is the line's block without it, and ``above`` the block before."""
    before = rest or (above if lined else "")
    ends_sentence = is_closed(line) and bool(before) and not is_closed(before)
    if _PAGE_NUMBER.fullmatch(line) and not ends_sentence:
        return page.PAGE_NUMBER
    if SIGNATURE.fullmatch(line) or (lined and len(line) == 1 and not line.islower()):
        return None if ends_sentence else page.SIGNATURE
    if not lined or ends_sentence:
        return None
    if _STAMP.match(line):
        return page.FOOTER
    letters = _letters(line)
    if (is_title(line) or "://" in line) and any(_recurs(letters, o.bottom) for _, o in near):
        return page.FOOTER
    # Stamps and running heads in a region of their own, which the file lists last.
    apart = len(rest) < 40 and is_title(line) and (not rest or is_title(rest))
    begins_nothing = line.isupper() or is_closed(line) or ("\n" in above and not is_closed(above))
    return page.FOOTER if apart and begins_nothing else None


def _is_wordless(line: str) -> bool:
    return not (_WORD.search(line) or is_closed(line) or (line[0].islower() and len(line) > 1))
