"""A triad run as plain text."""

from collections.abc import Iterator, Mapping
from typing import Any

from famulus_pipeline.argument.views.lines import rate, usage_lines
from famulus_pipeline.logic.relations import UNANSWERED
from famulus_pipeline.logic.support import TRIAD_LABELS

_HEADLINES = {
    "macro_f1": "Macro F1",
    "accuracy": "Accuracy",
    "coverage": "Answered",
    "accuracy_answered": "Accuracy on those",
    "all_cells_right": "All eight cells right",
}


def triad_summary(run: Mapping[str, Any]) -> list[str]:
    """The scores, and then each triad that has no gold or was answered wrongly."""
    metrics = run["metrics"]
    lines = [f"{run['items']}: {len(run['answers'])} triads, judge {run['judge']}", run["note"]]
    if metrics["scored"]:
        lines += [
            "",
            f"Triads with gold: {metrics['scored']}",
            *_scores(metrics),
            *_matrix(metrics),
            *_cells(metrics),
        ]
    return [*lines, *_listed(run), "", *usage_lines(run["usage"])]


def _scores(metrics: Mapping[str, Any]) -> Iterator[str]:
    for key, name in _HEADLINES.items():
        interval = metrics["intervals"][key]
        bounds = f" [{', '.join(map(rate, interval))}]" if interval else ""
        yield f"{name:<22}{rate(metrics[key])}{bounds}"
    if metrics["intervals"]["accuracy"]:
        yield "In brackets: 95% intervals. `famulus-logic report` ranks the judges."


def _matrix(metrics: Mapping[str, Any]) -> Iterator[str]:
    occurring = {label for row in metrics["matrix"].values() for label in row}
    width = 1 + len(str(max(10, *(scores["triads"] for scores in metrics["by_label"].values()))))
    columns = {label: f"{number:>{width}}" for number, label in enumerate(TRIAD_LABELS, start=1)}
    columns |= {label: f" {label}" for label in UNANSWERED if label in occurring}
    yield ""
    yield f"{'gold (rows), answer (columns)':<29}  n  accuracy " + "".join(columns.values())
    for label, scores in metrics["by_label"].items():
        row = metrics["matrix"][label]
        counts = "".join(f"{row.get(each, '.'):>{len(head)}}" for each, head in columns.items())
        name = f"{columns[label].strip():>2} {label}"
        yield f"{name:<27}{scores['triads']:>5}{rate(scores['accuracy']):>10} {counts}"


def _cells(metrics: Mapping[str, Any]) -> Iterator[str]:
    if metrics["all_cells_right"] is None:
        return
    yield ""
    yield "cell  accuracy  where impossible  where possible  decided"
    for cell, scores in metrics["by_cell"].items():
        accuracy, impossible, possible, decided = map(rate, scores.values())
        yield f"{cell:<4}{accuracy:>10}{impossible:>18}{possible:>16}{decided:>9}"


def _listed(run: Mapping[str, Any]) -> Iterator[str]:
    shown = [a for a in run["answers"] if a["predicted"] != a["gold"]]
    if shown:
        yield ""
        yield "Triads without gold, or with another answer:"
    for answer in shown:
        cells = " ".join(cell for cell, impossible in answer["cells"].items() if impossible)
        gold = f", gold {answer['gold']}" if answer["gold"] else ""
        yield f"  {answer['id']}: {answer['predicted']}{gold} (impossible: {cells or 'none'})"
