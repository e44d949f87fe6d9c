"""Running heads, page numbers, catchwords and signature marks that no markup names.

They are known by their shape, their place at a page's edge, and the pages around it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.lines import is_title, refine_lines, with_initials
from famulus_pipeline.corpus.page import HYPHENS, Block, Page, is_closed

#: How many pages to each side are searched for the same head or foot.
NEIGHBOURS = 2
_EDGE_LINES = 5
_LONGEST = 90

_WORD = re.compile(r"[^\W\d_]{3}")
_NO_LETTER = re.compile(r"[\W\d_]+")
_ROMAN = r"(?i:(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))"
# With a full stop, four digits are a year that ends a sentence.
_PAGE_NUMBER = re.compile(
    rf"\W*(?:(?:Seite|Page|Pag|S|p|fol|Bl)\.? ?)?(?:(?!\d{{4}}\.)\d{{1,4}}[rv]?|{_ROMAN})\W*"
)
_NUMBERED = re.compile(r"\A\d{1,4} \D|\D \d{1,4}\Z")
_SIGNATURE = re.compile(
    r"(?:[A-Z][A-Za-z]?\.? ?(?:\d|i[ij]*v?|v[ij]*)\b|[*):(]+ ?\d?|\d+ ?\*)\.?\s*"
)
_HYPHENS = tuple(HYPHENS)


class _Edges(NamedTuple):
    """The letters of a page's short first and last lines."""

    top: set[str]
    bottom: set[str]


def without_furniture(pages: Sequence[Page]) -> list[list[Block]]:
    """The blocks of a document's pages, with the furniture in blocks of its own."""
    edges = [_edges(one) for one in pages]
    nearby = [
        edges[max(place - NEIGHBOURS, 0) : place] + edges[place + 1 : place + 1 + NEIGHBOURS]
        for place in range(len(pages))
    ]
    topped = [_cut_top(one, near) for one, near in zip(pages, nearby, strict=True)]
    result: list[list[Block]] = []
    following = ""
    for place in reversed(range(len(pages))):
        blocks = _cut_bottom(topped[place], nearby[place], following, pages[place].lined)
        blocks = with_initials(refine_lines(blocks) if pages[place].lined else blocks)
        result.append(blocks)
        following = next((b.text[:_LONGEST] for b in blocks if b.role in page.READ), following)
    return result[::-1]


def _edges(one: Page) -> _Edges:
    texts = [block.text for block in one.blocks if block.role == page.TEXT]
    if not one.lined:
        return _Edges({_letters(text) for text in texts[:2] if len(text) <= _LONGEST}, set())
    return _Edges(
        {_letters(line) for line in _short_lines(texts, top=True)},
        {_letters(line) for line in _short_lines(texts[::-1], top=False)},
    )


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
    return _NO_LETTER.sub("", line).casefold()


def _cut_top(one: Page, near: list[_Edges]) -> list[Block]:
    blocks = list(one.blocks)
    place, numbered = 0, False
    for _ in range(_EDGE_LINES):
        place = next((n for n in range(place, len(blocks)) if blocks[n].role == page.TEXT), -1)
        if place < 0:
            break
        block = blocks[place]
        line, _, rest = block.text.partition("\n")
        # Within a marked-up paragraph, a line break is no sign of anything.
        if len(line) > _LONGEST or (rest and not one.lined):
            break
        after = rest or next((b.text for b in blocks[place + 1 :] if b.role == page.TEXT), "")
        role = _top_role(line.strip(), after.lstrip()[: 4 * _LONGEST], near, numbered, one.lined)
        if role is None:
            break
        numbered = role == page.PAGE_NUMBER
        blocks[place : place + 1] = _parts(block, (role, line), (page.TEXT, rest))
    return blocks


def _top_role(line: str, after: str, near: list[_Edges], numbered: bool, lined: bool) -> str | None:
    if _PAGE_NUMBER.fullmatch(line) or (lined and "§" not in line and _is_wordless(line)):
        return page.PAGE_NUMBER
    goes_on = line.endswith((",", "/", *_HYPHENS)) and not _NUMBERED.search(line)
    if not after or line[0].islower() or goes_on:
        return None
    lines = after.split("\n")
    short = len(line) < 0.7 * max(map(len, lines))
    # A full stop before a lower-case word: the line stands inside a sentence.
    interrupts = after[0].islower() and (is_closed(line) or line.isupper())
    beside_number = numbered or _PAGE_NUMBER.fullmatch(lines[0]) or _NUMBERED.search(line)
    if any(_letters(line) in other.top for other in near):
        is_head = is_title(line) or interrupts or (short and not is_closed(line))
    else:
        is_head = is_title(line) and short and bool(interrupts or (lined and beside_number))
    return page.RUNNING_HEAD if is_head else None


def _cut_bottom(
    blocks: list[Block], near: list[_Edges], following: str, lined: bool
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
        if len(line := line.strip()) > _LONGEST:
            break
        above = next((b.text for b in blocks[:place][::-1] if b.role == page.TEXT), "")
        if _is_catchword(line, following):
            role, following = page.CATCHWORD, ""
        elif (lined or not rest) and (found := _bottom_role(line, rest, above, near, lined)):
            role = found
        else:
            break
        blocks[place : place + 1] = _parts(block, (page.TEXT, rest), (role, line))
    if place >= 0 and blocks[place].role == page.TEXT and following:
        blocks[place : place + 1] = _without_repeated_word(blocks[place], following.split()[0])
    return blocks


def _without_repeated_word(block: Block, first: str) -> list[Block]:
    """A catchword that was transcribed as the last word of its paragraph."""
    if len(first) > 3 and first.isalpha() and block.text.endswith(f" {first}"):
        return _parts(block, (page.TEXT, block.text[: -len(first)]), (page.CATCHWORD, first))
    return [block]


def _is_catchword(line: str, following: str) -> bool:
    if len(line) > 32 or line.count(" ") > (1 if is_closed(line) else 4):
        return False
    if (mark := _SIGNATURE.match(line)) and mark.end() < len(line):
        line = line[mark.end() :]
    if not (letters := _letters(line)):
        return False
    start = "".join(map(_letters, following.split()[: len(line.split())]))
    # A catchword may be a first syllable, but "in" is not the catchword of "indem" by chance.
    return start == letters or (
        start.startswith(letters) and (len(letters) > 2 or line.endswith(_HYPHENS))
    )


def _bottom_role(line: str, rest: str, above: str, near: list[_Edges], lined: bool) -> str | None:
    """``rest`` is the line's block without it, and ``above`` the block before."""
    before = rest or (above if lined else "")
    ends_sentence = is_closed(line) and bool(before) and not is_closed(before)
    if _PAGE_NUMBER.fullmatch(line) and not ends_sentence:
        return page.PAGE_NUMBER
    if _SIGNATURE.fullmatch(line) or (lined and len(line) == 1 and not line.islower()):
        return None if ends_sentence else page.SIGNATURE
    if not lined or ends_sentence:
        return None
    recurs = any(_letters(line) in other.bottom for other in near)
    if recurs and (is_title(line) or "://" in line):
        return page.FOOTER
    # Stamps and running heads in a region of their own, which the file lists last.
    apart = len(rest) < 40 and is_title(line) and (not rest or is_title(rest))
    begins_nothing = line.isupper() or is_closed(line) or ("\n" in above and not is_closed(above))
    return page.FOOTER if apart and begins_nothing else None


def _is_wordless(line: str) -> bool:
    return not (_WORD.search(line) or is_closed(line) or (line[0].islower() and len(line) > 1))


def _parts(block: Block, *parts: tuple[str, str]) -> list[Block]:
    return [block._replace(role=role, text=text.strip()) for role, text in parts if text.strip()]
