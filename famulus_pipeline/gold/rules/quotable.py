"""Which sentences a rule probe may quote.

The truth tables take a sentence to be one claim that may be true and may be false, and that says
the same between quotation marks as on its page. A sentence that may be otherwise gets no probe.
"""

import re

from famulus_pipeline.gold.rules.phrasing import PHRASES
from famulus_pipeline.gold.rules.stems import stems
from famulus_pipeline.words.lists import any_language

#: A pair holds up to three sentences, which should fit the window of an NLI model.
MAX_CHARACTERS = 500
_FEWEST_STEMS = 3

_DAMAGED = re.compile(r"[\ufffd\ue000-\uf8ff]|\[[?.… ]*\]|://|[:;,]\W*$")
# A page or section number at the end marks an index entry, or a sentence cut by a marginal note.
_REFERENCE = re.compile(r"\b\d{1,3}\.$")
_FORMULA = re.compile(r"[$\\<>×÷±√∫≤≥]|\s[=+]\s|\d[=+]|[=+]\d")
_NUMBER = re.compile(r"\d+")
# Beside a second quotation, "that is false" would seem to speak of its neighbour.
_OF_SENTENCES = re.compile(any_language("probes", "truth"))
_DEFINING = re.compile(any_language("probes", "definition"))
_RECKONING = re.compile(any_language("probes", "sum"))


def is_quotable(reading: str, language: str) -> bool:
    """Whether nothing casts doubt on the labels of probes that quote this sentence."""
    if language not in PHRASES or len(reading) > MAX_CHARACTERS:
        return False
    return not (
        any(mark.strip() in reading for mark in PHRASES[language].quotes)
        or _DAMAGED.search(reading)
        or _REFERENCE.search(reading)
        or _OF_SENTENCES.search(reading.lower())
        or may_be_necessary(reading)
        or len(stems(reading, language)) < _FEWEST_STEMS
    )


def may_be_necessary(reading: str) -> bool:
    """Whether it looks like a definition, a sum or a formula.

    Such a sentence is true by meaning alone, and so stands in none of the seven relations.
    """
    lower = reading.lower()
    return bool(
        _FORMULA.search(reading)
        or _DEFINING.search(lower)
        or (len(_NUMBER.findall(reading)) > 1 and _RECKONING.search(lower))
    )
