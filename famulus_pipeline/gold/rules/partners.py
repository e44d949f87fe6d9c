"""A partner for each sentence: one of its language that has nothing to do with it.

It is the nearest such sentence on a hash ring. Nearness is mutual, so the sentences that quote
each other form small closed clusters, which a fold can hold whole; and a new sentence becomes the
partner of one other on average, while all the rest stays.
"""

from collections.abc import Mapping

from famulus_pipeline.gold.rules.stems import stems
from famulus_pipeline.project.hashing import short_id

#: How far to look on each side.
_NEIGHBOURS = 8
_RING = 2**64


def find_partners(documents: Mapping[str, str], language: str, seed: int) -> dict[str, str]:
    """Each reading's partner, given each reading's document. Some may be left without one.

    Partners share no stem, and are from two documents wherever the neighbours allow it.
    """
    ring = sorted((int(short_id(seed, "partner", text), 16), text) for text in documents)
    subjects = {text: stems(text, language) for text in documents}
    best: dict[str, tuple[bool, int, str]] = {}
    for index, (place, one) in enumerate(ring):
        for step in range(1, min(_NEIGHBOURS + 1, len(ring))):
            other_place, other = ring[(index + step) % len(ring)]
            if subjects[one].isdisjoint(subjects[other]):
                distance = documents[one] == documents[other], (other_place - place) % _RING
                for text, offer in (one, (*distance, other)), (other, (*distance, one)):
                    best[text] = min(offer, best.get(text, offer))
    return {text: partner for text, (_, _, partner) in best.items()}
