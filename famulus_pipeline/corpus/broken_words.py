"""Words that are broken at the end of a line without a hyphen, as old prints often have them.

No dictionary knows every old spelling, so the document's own words decide: those that stand
within its lines are whole.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain, islice, pairwise

from famulus_pipeline.corpus import page
from famulus_pipeline.corpus.page import HYPHENS, Block
from famulus_pipeline.words.lists import words

_PUNCTUATION = ".,;:!?/()[]\"'„“”‘’«»*" + "".join(page.MARKS)
_HYPHENS = tuple(HYPHENS)
_SAMPLE = 24  # pages in which a first broken word is sought; most documents have none
_ODDS = 30  # by which one word must be likelier than two, where the printer has that habit
_DOUBT = 3  # sightings of a run of letters that count as much as the shorter run does
_MOST_WORDS = 10_000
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
    whole = Counter(chain.from_iterable(tokens[1:-1] for _, _, tokens in lines))
    ends = []
    for (number, place, tokens), (_, _, following) in pairwise(lines):
        left, right = tokens[-1], following[0]
        if left.endswith(_HYPHENS):
            whole[left[:-1] + right] += 1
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

    def __init__(self, tokens: Counter[str]) -> None:
        self._counts = Counter(_small_words())
        for token, count in tokens.items():
            self._counts[_plain(token)] += count
        self._total = self._counts.total()

    def shows_break(self, left: str, right: str) -> bool:
        """Whether the two are a word together, and the second is none by itself."""
        return right not in self._counts and left + right in self._counts

    def is_broken(self, left: str, right: str, *, is_habit: bool) -> bool:
        """Two words are never joined, even if they make a third, as "in" and "capable" do."""
        left_known, right_known = left in self._counts, right in self._counts
        if (left_known and right_known) or not (left + right).isalpha() or len(left + right) > 40:
            return False
        if not left_known and left + right in self._counts:
            return True
        if not (left_known or right_known) and (
            right in words("suffixes") or left in words("prefixes")
        ):
            return True
        if not is_habit:
            return False
        # Many words start as a small word does, so that needs more to speak for it.
        odds = _ODDS**3 if left in _small_words() and left + right not in self._counts else _ODDS
        return self._chance(left + right) > odds * self._chance(left) * self._chance(right)

    def _chance(self, word: str) -> float:
        """That the next word is this one. A new word is as likely as its runs of letters are."""
        spelt, padded = 1.0, f"   {word} "
        for end in range(4, len(padded) + 1):
            letter = 1 / 30
            for start in range(end - 1, end - 5, -1):
                before = self._runs[padded[start : end - 1] + "*"]
                letter = (self._runs[padded[start:end]] + _DOUBT * letter) / (before + _DOUBT)
            spelt *= letter
        new = len(self._counts)
        return (self._counts[word] + new * spelt) / (self._total + new)

    @cached_property
    def _runs(self) -> Counter[str]:
        """Of up to four letters in its words, also with a star for the last."""
        runs = [
            padded[start:end]
            for padded in (f"   {word} " for word in islice(self._counts, _MOST_WORDS))
            for end in range(4, min(len(padded), 40) + 1)
            for start in range(end - 4, end)
        ]
        return Counter(runs) + Counter(run[:-1] + "*" for run in runs)


@cache
def _small_words() -> frozenset[str]:
    codes = ("de", "en", "fr", "la")
    return frozenset().union(
        *(words(kind, code) for kind in ("function", "verbs") for code in codes)
    )


def _plain(token: str) -> str:
    return token.strip(_PUNCTUATION).lower().replace("ſ", "s").replace("\u0364", "")
