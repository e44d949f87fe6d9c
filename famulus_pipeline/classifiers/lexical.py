"""The baseline that compares word sets and counts negations. It learns nothing."""

from typing import Any, ClassVar

import polars as pl

from famulus_pipeline.classifiers.words.lexicon import NEGATIONS
from famulus_pipeline.classifiers.words.sentences import Sentence, word_pairs
from famulus_pipeline.logic.relations import INDEPENDENT, label_of

#: A text is contained in another if that has this share of its content words and numbers.
CONTAINED = 0.8


class LexicalClassifier:
    """A text follows from one that contains its words, unless just one of them is negated."""

    version = "1"
    properties: ClassVar[dict[str, Any]] = {"contained": CONTAINED}

    def predict(self, questions: pl.DataFrame) -> list[str]:
        return [_label(sentence, probe) for sentence, probe in word_pairs(questions)]


def _label(sentence: Sentence, probe: Sentence) -> str:
    said, asked = sentence.terms, probe.terms
    if not (shared := len(said & asked)):
        return INDEPENDENT
    contained = {"TF": shared >= CONTAINED * len(asked), "FT": shared >= CONTAINED * len(said)}
    cells = [cell for cell, holds in contained.items() if holds]
    if cells and sum(role in NEGATIONS for _, role in sentence.words + probe.words) % 2:
        return "contradictory" if len(cells) == 2 else "contrary"
    return label_of(cells) or INDEPENDENT
