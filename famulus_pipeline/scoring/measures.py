"""The definition of every score. docs/metrics.md says the same in words."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, converse
from famulus_pipeline.scoring.items import NOWHERE, Array, Items
from famulus_pipeline.scoring.outcomes import ANSWERS, UNRELATED, Outcomes
from famulus_pipeline.scoring.uncertainty import Estimate, Groups, leaving_out

#: A rate's name, and for each pair what it adds to the numerator and to the denominator.
Rate = tuple[str, Array, Array]

_RELATEDNESS = ([INDEPENDENT], [label for label in LABELS if label != INDEPENDENT])
_CONVERSE = np.array([ANSWERS.index(converse(a)) if a in LABELS else NOWHERE for a in ANSWERS])


def estimates(items: Items) -> Iterator[tuple[str, Estimate]]:
    """Every score by name. One at a time, since each holds a number for every group."""
    groups = Groups(items.group)
    yield from agreement(items, groups).items()
    rates = [label_rates(items)]
    if isinstance(items, Outcomes):
        rates += [pair_rates(items), distractor_rates(items), _relatedness_rates(items)]
    for name, hits, cases in chain(*rates):
        yield name, rate(hits, cases, groups)


def rate(hits: Array, cases: Array, groups: Groups) -> Estimate:
    """The ratio of two counts per pair."""
    sizes = groups.sums(cases)
    return Estimate(_ratio(groups.totals(hits), leaving_out(sizes)), sizes, is_rate=True)


def agreement(items: Items, groups: Groups) -> dict[str, Estimate]:
    """Macro F1, weighted F1 and Cohen's kappa, over the classes that occur in the gold."""
    gold, predicted = items.in_classes
    pairs = groups.totals(items.classed)
    occurring, f1_sum, weighted_sum, agreed, by_chance = np.zeros((5, len(pairs)))
    for place in range(len(items.classes)):
        is_gold, is_called = gold == place, (predicted == place) & items.classed
        if not is_gold.any():
            continue
        support, called, hits = map(groups.totals, (is_gold, is_called, is_gold & is_called))
        f1 = 2 * hits / np.maximum(support + called, 1)
        occurring += support > 0
        f1_sum += f1
        weighted_sum += support * f1
        agreed += hits
        by_chance += support * called
    cases = groups.sums(items.classed)
    return {
        "macro_f1": Estimate(_ratio(f1_sum, occurring), cases),
        "weighted_f1": Estimate(_ratio(weighted_sum, pairs), cases),
        "kappa": Estimate(_ratio(agreed * pairs - by_chance, pairs**2 - by_chance), cases, -1),
    }


def label_rates(items: Items) -> Iterator[Rate]:
    """Accuracy and coverage."""
    yield _share("accuracy", items.right, items.labelled)
    yield _share("coverage", items.answered, np.ones(len(items), bool))
    yield _share("accuracy_answered", items.right, items.answered & items.labelled)


def pair_rates(outcomes: Outcomes) -> Iterator[Rate]:
    """Accuracy by role, the trap rate and converse consistency."""
    right, answered = outcomes.right, outcomes.answered
    yield _share("accuracy_positives", right, outcomes.positive)
    yield _share("accuracy_near_misses", right, outcomes.near_miss)
    traps = outcomes.near_miss & answered & (outcomes.mimics != 0)
    yield _share("trap_rate", outcomes.answer_in(outcomes.mimics), traps)
    both_ways = answered & (outcomes.swapped < len(LABELS))
    mirrored = _CONVERSE[outcomes.predicted] == outcomes.swapped
    yield _share("converse_consistency", mirrored, both_ways)


def distractor_rates(outcomes: Outcomes) -> Iterator[Rate]:
    """How often a distractor is called related, unless review found that it is."""
    cases = outcomes.distractor & outcomes.answered & (outcomes.gold == 1 << UNRELATED)
    called = outcomes.predicted != UNRELATED
    yield _share("false_related_rate", called, cases)
    yield _share("false_related_same_doc", called, cases & outcomes.same_doc)
    yield _share("false_related_other_doc", called, cases & ~outcomes.same_doc)


def _relatedness_rates(outcomes: Outcomes) -> Iterator[Rate]:
    """Related against independent, by pair and by list. A list counts at its first pair."""
    gold, predicted = outcomes.places(_RELATEDNESS)
    # Gold that leaves "independent or not" open gives these no cases, and so no value.
    known = outcomes.classed & outcomes.decides(gold)
    related, called = gold == 1, predicted == 1
    yield _f1("related_f1", related & known, called & known)
    yield _share("related_precision", related, called & known)
    yield _share("related_recall", called, related & known)

    _, firsts, lists = np.unique(outcomes.probe, return_index=True, return_inverse=True)
    first = np.zeros_like(known)
    first[firsts] = True

    def some(flags: Array) -> Array:
        found = np.zeros(len(firsts), bool)
        found[lists[flags]] = True
        return found[lists]

    known = first & ~some(~known)
    yield _f1("detection_f1", some(related) & known, some(called) & known)
    sourced = some(related & ~outcomes.distractor)
    yield _share("localization", ~some(gold != predicted), sourced & known)
    yield _share("exact_list_accuracy", ~some(~outcomes.right), first)


def _share(name: str, hits: Array, cases: Array) -> Rate:
    return name, hits & cases, cases


def _f1(name: str, gold: Array, called: Array) -> Rate:
    return name, np.uint8(2) * (gold & called), gold.astype(np.uint8) + called


def _ratio(numerator: Array, denominator: Array) -> Array:
    ratio = np.full(len(numerator), np.nan)
    np.divide(numerator, denominator, out=ratio, where=denominator != 0)
    return ratio
