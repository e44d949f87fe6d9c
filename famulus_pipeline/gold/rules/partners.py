"""A partner for each sentence: one of its language that has nothing to do with it.

Partners are mutual wherever possible, so the sentences that quote each other form small closed
clusters, which a fold can hold whole. Candidates are neighbours on a hash ring, so a new sentence
changes only the partners near it.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from famulus_pipeline.project.hashing import short_id

_NEIGHBOURS = 12
_RING = 2**64
_STEM = re.compile(r"\b[a-z]{5}|\d+")


def _stems(reading: str) -> frozenset[str]:
    plain = unicodedata.normalize("NFKD", reading.casefold()).encode("ascii", "ignore").decode()
    return frozenset(_STEM.findall(plain))


def find_partners(documents: Mapping[str, str], seed: int) -> dict[str, str]:
    """Each reading's partner, given each reading's document. Some may be left without one."""
    candidates = [pair for _, _, *pair in sorted(_candidates(documents, seed))]
    partners: dict[str, str] = {}
    for one, other in candidates:
        if one not in partners and other not in partners:
            partners[one], partners[other] = other, one
    # Whoever is left over joins a couple: all of its candidates are in one.
    for one, other in candidates:
        partners.setdefault(one, other)
        partners.setdefault(other, one)
    return partners


def _candidates(documents: Mapping[str, str], seed: int) -> Iterator[tuple[bool, int, str, str]]:
    """Unrelated neighbours, to be sorted: those from two documents first, then the nearest."""
    ring = sorted((int(short_id(seed, "partner", text), 16), text) for text in documents)
    stems = {text: _stems(text) for text in documents}
    for index, (place, one) in enumerate(ring):
        for step in range(1, min(_NEIGHBOURS + 1, len(ring))):
            other_place, other = ring[(index + step) % len(ring)]
            if stems[one].isdisjoint(stems[other]):
                yield documents[one] == documents[other], (other_place - place) % _RING, one, other
