"""An argument as plain text: each conclusion with its premise sets, from the thesis down."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from famulus_pipeline.argument.agreement import ASPECTS
from famulus_pipeline.argument.graph import Graph
from famulus_pipeline.argument.reconstruction import OUTCOMES, Argument
from famulus_pipeline.argument.views.lines import rate, usage_lines
from famulus_pipeline.logic.steps import Step

NO_STEP = "No step was found."
_WIDTH = 100


def outline(argument: Argument, record: Mapping[str, Any]) -> list[str]:
    """The lines for a terminal. ``record`` has the method, scores and usage."""
    graph = argument.claimed
    lines = [record["title"], *textwrap.wrap(record["note"], _WIDTH), method_line(record)]
    lines += filter(None, [caveat(argument)])
    for node in conclusions(graph):
        heading = "THESIS " if node == graph.thesis else "SIDE CONCLUSION " * (node in graph.sinks)
        lines += ["", *_conclusion(argument, node, heading)]
    if graph.thesis and not graph.steps_into(graph.thesis):
        lines += ["", *_unit(argument, graph.thesis, "THESIS ")]
    if not graph.steps:
        lines += ["", NO_STEP]
    if argument.excluded:
        lines += ["", "EXCLUDED"]
    for id, exclusion in argument.excluded.items():
        lines += [*_entry(f"  [{id}] ", argument.units[id].text), f"      {exclusion}"]
    return [*lines, *_scores(record), "", tally(argument), *usage_lines(record["usage"])]


def conclusions(graph: Graph) -> list[str]:
    """Every conclusion once, each sink followed by all that it rests on."""
    listed: dict[str, None] = {}
    waiting = graph.sinks[::-1]
    while waiting:
        node = waiting.pop()
        if node not in listed and (steps := graph.steps_into(node)):
            listed[node] = None
            waiting += reversed([premise for step in steps for premise in step.premises])
    return list(listed)


def method_line(record: Mapping[str, Any]) -> str:
    """Who proposed and who judged."""
    method = record["method"]
    reading = f", reading {method['reading']}" if method["reading"] else ""
    distractors = ", with distractors" if method["distractors"] else ""
    return f"Proposer {method['proposer']}, judge {method['judge']}{reading}{distractors}."


def caveat(argument: Argument) -> str | None:
    """A warning where a model's unusable replies may have left gaps."""
    undecided, unanswered = argument.tested["undecided"], len(argument.unanswered)
    if not undecided and not unanswered:
        return None
    return (
        f"Steps may be missing. Premise sets without a usable verdict: {undecided}. "
        f"Units without a usable proposal: {unanswered}."
    )


def tally(argument: Argument) -> str:
    """How much was tested, and how the claimed steps fared."""
    statements = {unit.id for unit in argument.passage.statements()}
    outcomes = Counter(map(argument.outcome, argument.claimed.steps))
    fared = ", ".join(
        f"{words}: {outcomes[key]}" for key, words in OUTCOMES.items() if outcomes[key]
    )
    return (
        f"Statements: {len(statements)}, excluded: {len(statements & set(argument.excluded))}. "
        f"Claimed steps: {len(argument.claimed.steps)}{fared and f' ({fared})'}. "
        f"Strict steps: {len(argument.strict.steps)}. Sets tested: {argument.tested.total():,}."
    )


def explanation(argument: Argument, claim: Step) -> str:
    """What the strict test shows of a claimed step, in a sentence."""
    goal = "rule the conclusion out" if claim.kind == "attack" else "force the conclusion"
    spare, test = argument.spare(claim), argument.test_of(claim)[1]
    if test.outcome == "spare":
        named = " or ".join(spare) or "the supplied premise"
        return f"The premises {goal}, even without {named}."
    return {
        "minimal": f"The premises {goal}, and none is spare.",
        "insufficient": f"By their meaning alone, the premises do not {goal}.",
        "opposed": "The premises force the opposite of what the step claims.",
        "inconsistent": "The premises cannot all be true.",
        "undecided": "The judge gave no usable answer.",
    }[test.outcome]


def _conclusion(argument: Argument, node: str, heading: str) -> Iterator[str]:
    yield from _unit(argument, node, heading)
    for step in argument.claimed.steps_into(node):
        verb = "attacked" if step.kind == "attack" else "supported"
        together = " these together" if len(step.premises) > 1 else ""
        spare = f": {' or '.join(argument.spare(step))}" if argument.spare(step) else ""
        yield f"  {verb} by{together} (the step {OUTCOMES[argument.outcome(step)]}{spare}):"
        if step.supposing:
            yield from _entry("    [supposing] ", step.supposing)
        for premise in step.premises:
            yield from _unit(argument, premise, "    ")
        if step.supplied:
            yield from _entry("    [supplied, not the author's] ", step.supplied)


def _unit(argument: Argument, node: str, prefix: str) -> Iterator[str]:
    equals, unit = " = ".join([node, *argument.claimed.restated_by(node)]), argument.units[node]
    yield from _entry(
        f"{prefix}[{equals}] ", f"({unit.lead}) {unit.text}" if unit.lead else unit.text
    )


def _entry(prefix: str, text: str) -> list[str]:
    indent = " " * min(len(prefix), 12)
    return textwrap.wrap(text, _WIDTH, initial_indent=prefix, subsequent_indent=indent)


def _scores(record: Mapping[str, Any]) -> Iterator[str]:
    if not (scores := record["scores"]):
        return
    yield ""
    yield f"AGAINST THE READING {record['method']['reading']}"
    yield f"  {'':<16}found  gold  shared  precision  recall     F1"
    for aspect in ASPECTS:
        each = scores[aspect]
        yield (
            f"  {aspect.replace('_', ' '):<16}{each['found']:>5}{each['gold']:>6}"
            f"{each['shared']:>8}{rate(each['precision']):>11}{rate(each['recall']):>8}"
            f"{rate(each['f1']):>7}"
        )
    yield (
        f"  The thesis {'agrees' if scores['thesis'] else 'differs'}. "
        f"The strict steps are {'' if scores['exact'] else 'not '}exactly the reading's."
    )
