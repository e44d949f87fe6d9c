"""The public sections on which arguments are measured, in two halves, and the scores' table."""

from pathlib import Path

from benchmarks.measuring import print_row
from famulus_pipeline.argument.agreement import Overlap
from famulus_pipeline.argument.sections.loading import checked
from famulus_pipeline.argument.sections.published import entailment_trees, microtext
from famulus_pipeline.project.hashing import short_id

SHARED = Path(__file__).parents[2] / "shared"
TUNING, REPORTED = 0, 1


def half(name):
    """Both languages of a text, and both tasks of a tree, fall into the same half."""
    return int(short_id(name), 16) % 2


def microtexts(language, chosen):
    files = sorted((SHARED / "gold/arg-microtexts" / language).glob("*.xml"))
    return [checked(microtext(file), file.name) for file in files if half(file.stem) == chosen]


def trees(task, chosen):
    found = entailment_trees(SHARED / f"gold/entailmentbank/task_{task}/dev.jsonl")
    return [checked(tree, id).with_distractors() for id, tree in found if half(id) == chosen]


def shuffled(passage):
    """The passage with its sentences in an order that says nothing."""
    mixed = sorted(passage.sentences, key=lambda sentence: short_id(sentence.text))
    return passage.model_copy(update={"sentences": tuple(mixed)})


def f1(scores, aspect):
    """Pooled over all sections; None where the gold has no such thing."""
    pooled = sum((each.overlaps[aspect] for each in scores), Overlap())
    return pooled.rates["f1"] if pooled.gold else None


def share(cases):
    cases = list(cases)
    return sum(cases) / len(cases) if cases else None


def print_figures(*cells):
    print_row(*("–" if c is None else f"{c:.2f}" if isinstance(c, float) else c for c in cells))
