"""What a sentence is about, roughly: the stems of its content words, and its numbers."""

import re
import unicodedata
from functools import lru_cache

from famulus_pipeline.corpus.lexicon import words

_WORD = re.compile(r"[^\W\d_]{3,}|\d+")
# Comet and Komet, Roehre and Röhre, uentus and ventus, Theil and Teil are one word each.
_LETTERS = str.maketrans("cvjy", "kuii")
_OPTIONAL = re.compile(r"[\u0300-\u036f]|(?<=[aou])e|(?<=t)h|(.)(?=\1)")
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
    return _OPTIONAL.sub("", unicodedata.normalize("NFKD", word).translate(_LETTERS))[:_LENGTH]
