"""Findings as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import shorten

from famulus_pipeline.ask.findings import Finding, Findings, Precision
from famulus_pipeline.logic.relations import INDEPENDENT, RELATIONS
from famulus_pipeline.report.wording import Wording

_NEIGHBOUR_WIDTH = 160


def lines_of(findings: Findings) -> Iterator[str]:
    """The related sentences by relation, then what was searched and how far to trust it."""
    yield f"P: {findings.claim}"
    for label, group in groupby(findings.related, key=lambda finding: finding.relation):
        found = list(group)
        yield ""
        yield f"{label} (impossible: {' '.join(found[0].cells)}). {RELATIONS[label].meaning}"
        for finding in found:
            yield from _finding(finding)
    yield ""
    by = "words and embeddings" if findings.embeddings else "words"
    yield f"Searched {findings.searched:,} statements of {', '.join(findings.collections)} by {by}."
    yield (
        f"{findings.classifier} judged the nearest {findings.judged} "
        f"and found {len(findings.related)} related."
        + (f" It gave no label to {findings.unanswered} more." if findings.unanswered else "")
    )
    if findings.fitted_on:
        yield f"It was fitted for this call on {findings.fitted_on:,} pairs of the gold."
    if not findings.precision:
        yield f"{findings.classifier} has no measured precision on this project's current gold."
    for precision in findings.precision:
        yield from _precision(precision)


def _finding(finding: Finding) -> Iterator[str]:
    pages = ", ".join(
        f"p. {page['page']}" for page in finding.provenance if page["page"] is not None
    )
    yield ""
    yield f"  S: {finding.reading}"
    yield f"     {', '.join(filter(None, [finding.collection, finding.document, pages]))}"
    for title, text in (
        ("rule", finding.detail),
        ("before", finding.before),
        ("after", finding.after),
    ):
        if text:
            yield f"     {title}: {shorten(text, _NEIGHBOUR_WIDTH, placeholder=' …')}"


def _precision(precision: Precision) -> Iterator[str]:
    cautions = [
        *(["formal relations only"] if precision.board == "constructed" else []),
        *([] if precision.distractors else ["no distractors"]),
        *(["written by this very model"] if precision.own_gold else []),
    ]
    title = Wording().board_title(precision.board)
    notes = "; ".join([f"{precision.pairs:,} pairs", *cautions])
    yield f"Precision of its runs. {title} ({notes}):"
    shares = [
        f"{name} {share:.2f}"
        for name, share in precision.by_relation.items()
        if share is not None and INDEPENDENT not in name
    ]
    if precision.related is not None:
        interval = " [{:.2f}, {:.2f}]".format(*precision.interval) if precision.interval else ""
        shares.insert(0, f"related at all {precision.related:.2f}{interval}")
    yield f"  {', '.join(shares) or 'it called no pair related'}"
