"""Small benchmarks for the tests of classifiers."""

from itertools import product

import polars as pl

from famulus_pipeline.gold.groups import group_texts
from famulus_pipeline.project.tables import PAIRS, QUESTIONS, conform


def questions_of(pairs, language="en"):
    """QUESTIONS for (sentence, probe, ...) tuples."""
    rows = [
        {"probe_id": str(number), "sentence": pair[0], "probe": pair[1], "language": language}
        for number, pair in enumerate(pairs)
    ]
    return pl.DataFrame(rows, schema=QUESTIONS)


def pairs_of(labelled, language="en", distractors=0):
    """PAIRS for (sentence, probe, gold) tuples, with the next sentences as distractors."""
    groups = group_texts([pair[:2] for pair in labelled], [])
    rows = []
    for number, (source, probe, gold) in enumerate(labelled):
        following = [pair[0] for pair in [*labelled[number:], *labelled[:number]]]
        others = [text for text in dict.fromkeys(following) if text != source][:distractors]
        rows += [
            {
                "probe_id": probe + source,
                "position": position,
                "sentence": sentence,
                "probe": probe,
                "language": language,
                "role": "distractor" if position else "positive",
                "gold": "independent" if position else gold,
                "group": groups[probe],
                "sentence_group": groups[sentence],
            }
            for position, sentence in enumerate([source, *others])
        ]
    return conform(pl.DataFrame(rows), PAIRS) if rows else PAIRS.to_frame()


def invented_words(count):
    """Distinct words that no lexicon knows."""
    return ["".join(letters) + "k" for letters in product("bdfglp", "aiou", repeat=2)][:count]


def denials(count):
    """Groups of a sentence, its denial and a weaker claim, each on a subject of its own."""
    return [
        (f"The {word} is a pale comet.", probe, gold)
        for word in invented_words(count)
        for probe, gold in [
            (f"The {word} is not a pale comet.", "contradictory"),
            (f"The {word} is a comet.", "entails"),
        ]
    ]
