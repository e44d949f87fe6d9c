"""Which sentences a rule probe may quote.

The truth tables take a sentence to be one claim that may be true and may be false, and that says
the same between quotation marks as on its page. A sentence that may be otherwise gets no probe.
"""

import re

from famulus_pipeline.gold.rules.phrasing import PHRASES
from famulus_pipeline.gold.rules.stems import stems

#: A pair holds up to three sentences, which should fit the window of an NLI model.
MAX_CHARACTERS = 500
_FEWEST_STEMS = 3

_DAMAGED = re.compile(r"[\ufffd\ue000-\uf8ff]|\[[?.… ]*\]|://|[:;,]\W*$")
# A page or section number at the end marks an index entry, or a sentence cut by a marginal note.
_REFERENCE = re.compile(r"\b\d{1,3}\.$")
_FORMULA = re.compile(r"[$\\<>×÷±√∫≤≥]|\s[=+]\s|\d[=+]|[=+]\d")
_NUMBER = re.compile(r"\d+")


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


# Beside a second quotation, "that is false" would seem to speak of its neighbour.
_OF_SENTENCES = _any_of(
    "wahr|unwahr|falsch|diese[rnm] satz|verum est|falsum|haec propositio"
    "|vraie?|faux|fausse|cette (?:phrase|proposition)|true|untrue|false|this (?:sentence|statement)"
)
# A definition or a sum is true by meaning alone, and so stands in none of the seven relations.
_DEFINING = _any_of(
    "hei(?:ß|ss?)(?:e?t|en)|nenn(?:e?t man|en wir|e ich)|(?:man|wir) nenn(?:e?t|en)"
    "|gen[ae]nn?e?t (?:wird|werden)|(?:wird|werden) .* gen[ae]nn?e?t|versteh\\w+ (?:man|wir|ich)"
    "|dicitur|dicuntur|[uv]oca(?:n?tur|mus)|[uv]oco|appella(?:n?tur|mus)|appello"
    "|on (?:appelle|nomme|entend par)|s['’]appell\\w+|(?:is|are) (?:called|termed)|we call"
    "|d[eé]fini(?:t\\w*|e?r\\w+|e[ds]?)|defined"
)
_RECKONING = _any_of(
    "mah?l|plus|minus|summ?[ae]?|somme|produ[ck]t\\w*|produit|quotient|macht|machen|gie?bt|ergie?bt"
    "|faciunt|facit|fiunt|font|fois|times|makes?|equals?|(?:addi|subtra|multipli|di[uv]i[ds])\\w+"
)


def is_quotable(reading: str, language: str) -> bool:
    """Whether nothing casts doubt on the labels of probes that quote this sentence."""
    if language not in PHRASES or len(reading) > MAX_CHARACTERS:
        return False
    lower = reading.lower()
    return not (
        any(mark.strip() in reading for mark in PHRASES[language].quotes)
        or _DAMAGED.search(reading)
        or _REFERENCE.search(reading)
        or _FORMULA.search(reading)
        or _OF_SENTENCES.search(lower)
        or _DEFINING.search(lower)
        or (len(_NUMBER.findall(reading)) > 1 and _RECKONING.search(lower))
        or len(stems(reading, language)) < _FEWEST_STEMS
    )
