"""What a sentence is about, roughly: the stems of its content words, and its numbers."""

import re
from functools import lru_cache

from famulus_pipeline.words.lists import words
from famulus_pipeline.words.spelling import fold

_WORD = re.compile(r"[^\W\d_]{3,}|\d+")
_LENGTH = 4


def stems(reading: str, language: str) -> frozenset[str]:
    """The stems, cut so short that two forms of a word rarely differ."""
    found = (_stem(word, language) for word in _WORD.findall(reading.lower()))
    return frozenset(filter(None, found))


@lru_cache(maxsize=100_000)
def _stem(word: str, language: str) -> str | None:
    if word.isdigit():
        return word
    if word in words("function", language) or word in words("verbs", language):
        return None
    return fold(word, "spelling")[:_LENGTH]
