"""The words by which two statements are seen to speak of the same things."""

import re
from functools import lru_cache

from famulus_pipeline.classifiers.words.lexicon import GLUE, lexicon

#: Letters of a stem that are compared, so that "rotate" meets "rotation".
_STEM = 6
_IGNORED = GLUE | {"and", "or"}


def words_in(text: str) -> list[str]:
    """The words of a text, in lower case."""
    return re.findall(r"[^\W_]+", text.lower())


@lru_cache(maxsize=4096)
def terms(text: str, language: str | None) -> frozenset[str]:
    """The stems of a text, without articles, prepositions and the like."""
    words = map(lexicon(language).__getitem__, words_in(text))
    return frozenset(word.key[:_STEM] for word in words if word.role not in _IGNORED)
