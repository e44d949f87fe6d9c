"""What tells the two sentences of a pair apart, as named features."""

from famulus_pipeline.classifiers.words.lexicon import CONTENT, NEGATIONS
from famulus_pipeline.classifiers.words.sentences import Sentence


def describe(sentence: Sentence, probe: Sentence) -> tuple[list[str], list[str]]:
    """The pair's features as seen from the sentence, and from the probe."""
    return _seen_from(sentence, probe), _seen_from(probe, sentence)


def _seen_from(this: Sentence, other: Sentence) -> list[str]:
    here, there = set(this), set(other)
    if 4 * len(here & there) < min(len(here), len(there)):
        return ["apart"]
    own = here - there
    negated = sum(role in NEGATIONS for _, role in this + other) % 2
    sizes = [min(sum(role == CONTENT for _, role in side), 3) for side in (own, there - here)]
    return [f"sizes {sizes} {negated}", *(f"own {key} {negated}" for key, _ in own)]
