"""Findings in words: the lines for a terminal, and the notes that the page shows too."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from famulus_pipeline.ask.findings import Findings, Passage, Precision, side_of
from famulus_pipeline.ask.marks import FEWEST_HITS, OTHERS_SHOWN

_NEIGHBOUR_WIDTH = 160
#: Where nothing is judged, the nearest passages are all the answer.
_UNJUDGED_SHOWN = 10


def lines_of(findings: Findings) -> Iterator[str]:
    """The passages for the claim, those against it, and the nearest of the others."""
    yield f"Claim: {findings.claim}"
    for title, passages in sections_of(findings):
        shown = len(passages)
        if title == "Nearest":
            shown = OTHERS_SHOWN if findings.judged else _UNJUDGED_SHOWN
        yield ""
        if shown < len(passages):
            yield f"{title} ({shown} of {len(passages)})"
        else:
            yield f"{title} ({len(passages)})" if passages else f"{title}: none found"
        for passage in passages[:shown]:
            yield from _passage(passage)


def sections_of(findings: Findings) -> Iterator[tuple[str, Sequence[Passage]]]:
    """Each title with its passages. A side is left out if nothing was judged."""
    if findings.judged:
        yield "For", findings.on_side("for")
        yield "Against", findings.on_side("against")
    if neither := findings.on_side(None):
        yield "Related, but neither for nor against", neither
    if findings.others or not findings.nearest:
        yield "Nearest", findings.others


def notes_of(answers: Sequence[Findings], *, dry_run: bool = False) -> Iterator[str]:
    """For the answers of one call: what was searched, who judged, and how far to trust it."""
    first = answers[0]
    by = "words and meaning" if first.embeddings else "words alone"
    yield f"Searched {first.searched:,} sentences of {', '.join(first.collections)} by {by}."
    if first.classifier is None:
        yield (
            "The passages are unjudged: no classifier here has been shown to judge meaning. "
            "Install the nli extra (uv tool install '.[nli]'), or name one with --classifier."
        )
    elif dry_run:
        yield from _plan(list({each.claim: each for each in answers}.values()))
    else:
        yield from _outcome(answers)


def _plan(answers: Sequence[Findings]) -> Iterator[str]:
    passages = sum(len(each.nearest) for each in answers)
    yield f"Dry run: {answers[0].classifier} would judge the nearest {passages:,}."
    if estimates := [each.estimate for each in answers if each.estimate]:
        yield f"Still to be asked: {sum(estimates[1:], estimates[0])}."
    else:
        yield "It runs on this machine and costs nothing."


def _outcome(answers: Sequence[Findings]) -> Iterator[str]:
    first = answers[0]
    judged, unanswered, related = (
        sum(each)
        for each in zip(*((a.judged, a.unanswered, len(a.related)) for a in answers), strict=True)
    )
    yield (
        f"{first.classifier} judged the nearest {judged:,} and found {related:,} related."
        + (f" It gave no label to {unanswered:,} more." if unanswered else "")
    )
    if first.fitted_on:
        yield f"It was fitted for this call on {first.fitted_on:,} pairs of the gold."
    yield from map(_precision, first.precision)
    if not first.precision:
        yield (
            f"{first.classifier} has no measured precision on this archive. To measure it, mark "
            f"{FEWEST_HITS} or more of its hits with `famulus-logic review --hits`."
        )


def _precision(precision: Precision) -> str:
    shares = [
        f"{share:.2f} of its hits {side_of(relation)} a claim are right"
        for relation, share in precision.by_relation.items()
        if share is not None
    ]
    if precision.related is not None and precision.interval:
        low, high = precision.interval
        shares.append(f"{precision.related:.2f} [{low:.2f}, {high:.2f}] of all are on either side")
    return f"By your marks on {precision.pairs:,} passages: {'; '.join(shares) or 'it found none'}."


def _passage(passage: Passage) -> Iterator[str]:
    yield ""
    yield f"  {passage.reading}"
    yield f"     {passage.citation}"
    for title, text in (
        ("before", passage.before),
        ("after", passage.after),
        ("note", passage.detail),
    ):
        if text:
            yield f"     {title}: {shorten(text, _NEIGHBOUR_WIDTH, placeholder=' …')}"
