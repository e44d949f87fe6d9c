"""Which sentences a rule probe may quote.

The truth tables take a sentence to be one claim that may be true and may be false.
"""

from famulus_pipeline.gold.rules.phrasing import PHRASES

MAX_CHARACTERS = 600


def is_quotable(reading: str, language: str) -> bool:
    """Whether the labels of probes that quote this sentence are certain."""
    return (
        language in PHRASES
        and len(reading) <= MAX_CHARACTERS
        and not any(mark.strip() in reading for mark in PHRASES[language].quotes)
    )
