"""The definition of every score. docs/metrics.md says the same in words."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from famulus_pipeline.logic.relations import INDEPENDENT, LABELS, converse
from famulus_pipeline.scoring.items import NOWHERE, Array, Items
from famulus_pipeline.scoring.outcomes import ANSWERS, UNRELATED, Outcomes
from famulus_pipeline.scoring.uncertainty import (
    Estimate,
    Groups,
    effective_groups,
    unseen_share,
)

#: A rate's name, and for each pair what it adds to the numerator and to the denominator.
Rate = tuple[str, Array, Array]

_CURVE_POINTS = 20
#: A count below this is 0 but for rounding.
_NONE = 1e-9
_RELATEDNESS = ([INDEPENDENT], [label for label in LABELS if label != INDEPENDENT])
_CONVERSE = np.array([ANSWERS.index(converse(a)) if a in LABELS else NOWHERE for a in ANSWERS])


def estimates(items: Items) -> Iterator[tuple[str, Estimate]]:
    """Every score by name. One at a time, since each holds a number for every group."""
    groups = Groups(items.group)
    yield from (agreed := agreement(items, groups)).items()
    if not items.answered.all():
        agreed = agreement(items, groups, among=items.answered)
    yield "macro_f1_answered", agreed["macro_f1"]
    rates = [label_rates(items)]
    if isinstance(items, Outcomes):
        rates += [pair_rates(items), distractor_rates(items), _relatedness_rates(items)]
    for name, hits, cases in chain(*rates):
        yield name, rate(hits, cases, groups)


def rate(hits: Array, cases: Array, groups: Groups) -> Estimate:
    """The ratio of two counts per pair."""
    shares = _ratio(groups.totals(hits), groups.totals(cases))
    return Estimate(shares, groups.sums(cases), is_rate=True)


def agreement(items: Items, groups: Groups, among: Array | bool = True) -> dict[str, Estimate]:
    """Macro F1, weighted F1 and Cohen's kappa, over the classes that occur in the gold."""
    counted = items.classed & among
    gold, predicted = items.in_classes
    pairs = groups.totals(counted)
    occurring, f1_sum, weighted_sum, agreed, by_chance = np.zeros((5, len(pairs)))
    unseen = np.zeros(2)
    for place in range(len(items.classes)):
        is_gold, is_called = (gold == place) & counted, (predicted == place) & counted
        if not is_gold.any():
            continue
        support, called, hits = map(groups.totals, (is_gold, is_called, is_gold & is_called))
        # Totals that a reviewed sample has corrected are estimates, and can leave their range.
        f1 = np.clip(2 * hits / np.maximum(support + called, 1), 0, 1)
        occurring += support > _NONE
        f1_sum += f1
        weighted_sum += support * f1
        agreed += hits
        by_chance += support * called
        # A rare class weighs as much as any other, however few groups have shown it.
        missed = unseen_share(effective_groups(groups.sums(is_gold | is_called)))
        unseen += (missed * np.array([f1[0], 1 - f1[0]])) ** 2
    cases, (down, up) = groups.sums(counted), np.sqrt(unseen) / max(occurring[0], 1)
    return {
        "macro_f1": Estimate(_ratio(f1_sum, occurring), cases, unseen=(float(down), float(up))),
        "weighted_f1": Estimate(_ratio(weighted_sum, pairs), cases),
        "kappa": Estimate(_ratio(agreed * pairs - by_chance, pairs**2 - by_chance), cases, -1),
    }


def risk_coverage(items: Items, confidence: Array) -> list[list[float]]:
    """The error rate among the most confident answers, as ``[coverage, risk]`` points.

    Answers of equal confidence are never parted, and those without one (NaN) come last.
    """
    doubt = np.nan_to_num(-confidence[items.answered], nan=np.inf)
    _, levels = np.unique(doubt, return_inverse=True)
    kept = np.bincount(levels).cumsum()
    wrong = np.bincount(levels, ~items.right[items.answered]).cumsum()
    steps = np.arange(1, _CURVE_POINTS + 1) * len(doubt) // _CURVE_POINTS
    shown = np.unique(np.searchsorted(kept, steps[steps > 0]))
    return [[float(kept[n] / len(items)), float(wrong[n] / kept[n])] for n in shown]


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
    np.divide(numerator, denominator, out=ratio, where=np.abs(denominator) > _NONE)
    return ratio
