"""Words that are broken at the end of a line without a hyphen, as old prints often have them.

No dictionary knows every old spelling, so the document's own words decide: those that stand
within its lines are whole.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import pairwise

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, Block
from famulus_pipeline.words.lists import words

_PUNCTUATION = ".,;:!?/()[]\"'„“”‘’«»*" + "".join(page.MARKS)
_HYPHENS = tuple(HYPHENS)
_SAMPLE = 24  # pages in which a first broken word is sought; most documents have none
_HABIT = 0.015  # share of line ends at which a printer who omits hyphens gives himself away


def join_broken_words(pages: list[list[Block]]) -> None:
    """Put ``page.GLUE`` at the end of each line of text that stops inside a word."""
    if len(pages) > _SAMPLE:
        sample = pages[:: len(pages) // _SAMPLE]
        if not _broken([b.text for blocks in sample for b in blocks if b.role == page.TEXT]):
            return
    places = [(blocks, n) for blocks in pages for n, b in enumerate(blocks) if b.role == page.TEXT]
    for number, ends in _broken([blocks[n].text for blocks, n in places]).items():
        blocks, place = places[number]
        lines = blocks[place].text.split("\n")
        for end in ends:
            lines[end] = lines[end].rstrip() + page.GLUE
        text = "\n".join(line.lstrip() for line in lines)
        blocks[place] = blocks[place]._replace(text=text)


def _broken(texts: Sequence[str]) -> dict[int, list[int]]:
    """By text, the lines that stop inside a word."""
    lines = [
        (number, place, tokens)
        for number, text in enumerate(texts)
        for place, line in enumerate(text.split("\n"))
        if (tokens := line.split())
    ]
    whole = {token for _, _, tokens in lines for token in tokens[1:-1]}
    ends = []
    for (number, place, tokens), (_, _, following) in pairwise(lines):
        left, right = tokens[-1], following[0]
        if left.endswith(_HYPHENS):
            whole.add(left[:-1] + right)
        elif left[-1] in _PUNCTUATION or not right[0].islower():
            whole.update((left, right))
        else:
            ends.append((number, place, _plain(left), _plain(right)))
    vocabulary = _Vocabulary(whole)
    shown = sum(vocabulary.shows_break(left, right) for *_, left, right in ends)
    is_habit = shown >= max(2, _HABIT * len(ends))
    broken: dict[int, list[int]] = {}
    for number, place, left, right in ends:
        if vocabulary.is_broken(left, right, is_habit=is_habit):
            broken.setdefault(number, []).append(place)
    return broken


class _Vocabulary:
    """The whole words of a document, and the small words of all languages."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self._words = set(map(_plain, tokens))
        self._known = self._words | _small_words()

    def shows_break(self, left: str, right: str) -> bool:
        """Whether the two are a word together, and the second is none by itself."""
        return right not in self._known and left + right in self._known

    def is_broken(self, left: str, right: str, *, is_habit: bool) -> bool:
        """Two words are never joined, even if they make a third, as "in" and "capable" do."""
        if not (left.isalpha() and right.isalpha()):
            return False
        left_known, right_known = left in self._known, right in self._known
        if left + right in self._known:
            return not (left_known and right_known) if is_habit else not (left_known or right_known)
        if right_known:
            return is_habit and not left_known and left in words("prefixes")
        if not left_known and (right in words("suffixes") or left in words("prefixes")):
            return True
        if not is_habit:
            return False
        starts, ends = self._parts
        return right in words("suffixes") or (
            not left_known and left + right[:1] in starts and left[-1] + right in ends
        )

    @cached_property
    def _parts(self) -> tuple[set[str], set[str]]:
        """How its words start, and how they end."""
        cuts = [(word, n) for word in self._words for n in range(1, min(len(word), 20))]
        return {word[:n] for word, n in cuts}, {word[-n:] for word, n in cuts}


@cache
def _small_words() -> frozenset[str]:
    codes = ("de", "en", "fr", "la")
    return frozenset().union(
        *(words(kind, code) for kind in ("function", "verbs") for code in codes)
    )


def _plain(token: str) -> str:
    return token.strip(_PUNCTUATION).lower().replace("ſ", "s").replace("\u0364", "")
