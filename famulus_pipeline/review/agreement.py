"""Several reviewers: where they disagree, and how well they agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from famulus_pipeline.gold.verdicts import Texts, Verdict, histories


@dataclass(frozen=True)
class Agreement:
    """How alike named reviewers have judged the pairs that two or more of them have judged."""

    blind: bool
    """Whether these are pairs of the random samples, whose gold was hidden."""
    reviewers: list[str]
    pairs: int
    agreed: int
    """The pairs on which all verdicts are the same."""
    alpha: float | None
    """Krippendorff's, for nominal data. None if every verdict is the same label."""

    @property
    def sentence(self) -> str:
        """The figures in words."""
        where = "judged blind" if self.blind else "judged with the gold in view"
        alpha = "undefined, since only one label was given"
        return (
            f"Reviewers {', '.join(self.reviewers)} agree on {self.agreed:,} of {self.pairs:,} "
            f"pairs {where}. Krippendorff's alpha is "
            f"{alpha if self.alpha is None else format(self.alpha, '.3f')}."
        )


def reviewer_agreement(verdicts: Sequence[Verdict]) -> list[Agreement]:
    """The agreement on blind verdicts, and apart from it that on other pairs.

    Parameters
    ----------
    verdicts
        As ``read_verdicts`` gives them. Those without a reviewer's name are left out, as are
        those that settle a disagreement.

    Returns
    -------
    list of Agreement
        One for each of the two kinds of pair that two reviewers have judged.

    Examples
    --------
    >>> reviewer_agreement([])
    []
    """
    named = [verdict for verdict in verdicts if verdict.author]
    blind = _judged_twice(verdict for verdict in named if verdict.blind)
    others = _judged_twice(v for v in named if v.blind is None and v.pair not in blind)
    found = []
    for is_blind, units in (True, list(blind.values())), (False, list(others.values())):
        names = {each.author: str(each.reviewer) for unit in units for each in unit}
        values = [[outcome(verdict) for verdict in unit] for unit in units]
        agreed = sum(len(set(unit)) == 1 for unit in values)
        if units:
            alpha = krippendorff_alpha(values)
            found.append(Agreement(is_blind, sorted(names.values()), len(units), agreed, alpha))
    return found


def krippendorff_alpha(units: Sequence[Sequence[str]]) -> float | None:
    """For nominal data: one less the ratio of the disagreement found to that expected by chance.

    Each unit holds the two or more values that one item was given.
    """

    def unlike(values: Sequence[str]) -> float:
        """The ordered pairs of these values that differ, for each value's partners."""
        alike = sum(count**2 for count in Counter(values).values())
        return (len(values) ** 2 - alike) / (len(values) - 1)

    expected = unlike([value for unit in units for value in unit])
    return 1 - sum(map(unlike, units)) / expected if expected else None


def disagreements(verdicts: Iterable[Verdict]) -> dict[Texts, list[Verdict]]:
    """The pairs whose reviewers differ, each with their verdicts, until somebody settles it."""
    found = {pair: _opinions(history) for pair, history in histories(verdicts).items()}
    return {pair: each for pair, each in found.items() if len(set(map(outcome, each))) > 1}


def disagreement_notice(verdicts: Iterable[Verdict]) -> str | None:
    """What to tell the user if there are disagreements."""
    if not (count := len(disagreements(verdicts))):
        return None
    return (
        f"Pairs on which reviewers disagree: {count:,}. The latest verdict holds until you "
        "settle them with `famulus-logic review --disagreements`."
    )


def outcome(verdict: Verdict) -> str:
    """Its label, or ``rejected``."""
    return "rejected" if verdict.gold_status == "rejected" else verdict.label


def _opinions(history: Sequence[Verdict]) -> list[Verdict]:
    """A pair's verdicts without those that their own reviewer, or a settlement, has replaced."""
    opinions: list[Verdict] = []
    for verdict in history:
        # Without a name, only a verdict that was given in knowledge of another is by its author.
        opinions = [
            each
            for each in opinions
            if verdict.origin != "dispute"
            and not (each.author == verdict.author and (each.author or each.gold == verdict.former))
        ]
        opinions.append(verdict)
    return opinions


def _judged_twice(verdicts: Iterable[Verdict]) -> dict[Texts, list[Verdict]]:
    """Each reviewer's latest own verdict on the pairs that have two reviewers or more."""
    latest = {
        pair: {each.author: each for each in history if each.origin != "dispute"}
        for pair, history in histories(verdicts).items()
    }
    return {pair: list(by.values()) for pair, by in latest.items() if len(by) > 1}
