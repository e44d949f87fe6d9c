"""Proposers that need no language model. A proposer only offers sets; the judge decides."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

from famulus_pipeline.argument.passage import Reading, Unit
from famulus_pipeline.logic.steps import Step

#: How many units ``similar`` draws the premises of one conclusion from.
POOL = 5


def exhaustive(units: Sequence[Unit], max_premises: int) -> list[Step]:
    """Every set of up to so many units, for every other unit."""
    ids = [unit.id for unit in units]
    return [
        step
        for conclusion in ids
        for step in _sets([id for id in ids if id != conclusion], conclusion, max_premises)
    ]


def exhaustive_size(units: int, max_premises: int) -> int:
    """How many sets ``exhaustive`` would offer."""
    return units * sum(comb(max(units - 1, 0), size) for size in range(1, max_premises + 1))


def similar(units: Sequence[Unit], max_premises: int) -> list[Step]:
    """For each unit, the sets made of its two neighbours and the units most like it in wording."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not units:
        return []
    # Parts of words, so that inflection and old spelling still match.
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    vectors = vectorizer.fit_transform(unit.reading for unit in units)
    steps: list[Step] = []
    for place, likeness in enumerate((vectors @ vectors.T).toarray()):
        others = [other for other in range(len(units)) if other != place]
        others.sort(key=lambda other: (abs(other - place) > 1, -likeness[other]))
        pool = [units[other].id for other in sorted(others[:POOL])]
        steps += _sets(pool, units[place].id, max_premises)
    return steps


def from_reading(reading: Reading) -> list[Step]:
    """A reading's own steps, attacks and restatements, to learn whether a judge accepts them."""
    return reading.as_steps() + [
        Step((first,), other) for first, *others in reading.restatements for other in others
    ]


def _sets(pool: Sequence[str], conclusion: str, max_premises: int) -> Iterator[Step]:
    for size in range(1, max_premises + 1):
        for premises in combinations(pool, size):
            yield Step(premises, conclusion)
