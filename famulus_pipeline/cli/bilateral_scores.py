"""The scores of a labelled file in the terminal: a table, and a plot of risk against coverage."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil

from famulus_pipeline.bilateral.scores import Score

_FIGURES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "coverage": "coverage",
    "accuracy_answered": "accuracy",
    "macro_f1_answered": "macro F1",
}
_NAME_WIDTH, _FIGURE_WIDTH = 15, 13
_PLOT_WIDTH, _PLOT_HEIGHT = 50, 10


def print_scores(scores: Mapping[str, Score]) -> None:
    """Each policy's figures over their 95% intervals, and the plot if there are enough cases."""
    if not scores:
        return
    print(f"\n{'on all labelled':>{_NAME_WIDTH + 2 * _FIGURE_WIDTH}}", end="")
    print(f"{'on answered':>{3 * _FIGURE_WIDTH}}")
    print(_row("policy", list(_FIGURES.values())))
    for name, score in scores.items():
        rates = [getattr(score, figure) for figure in _FIGURES]
        print(_row(name, ["-" if rate is None else f"{rate:.3f}" for rate in rates]))
        if any(intervals := [score.intervals.get(figure) for figure in _FIGURES]):
            print(_row("", ["{:.3f}-{:.3f}".format(*each) if each else "" for each in intervals]))
    if any(score.intervals.get("accuracy_answered") for score in scores.values()):
        print("", *_plot(scores), sep="\n")


def _row(name: str, cells: list[str]) -> str:
    return f"{name:<{_NAME_WIDTH}}" + "".join(f"{cell:>{_FIGURE_WIDTH}}" for cell in cells).rstrip()


def _plot(scores: Mapping[str, Score]) -> Iterator[str]:
    points = {name: (s.coverage, s.risk) for name, s in scores.items() if s.risk is not None}
    top = max(ceil(10 * max(risk for _, risk in points.values())), 1) / 10
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    for name, (coverage, risk) in points.items():
        names[round(risk / top * _PLOT_HEIGHT), round((coverage or 0) * _PLOT_WIDTH)].append(name)
    yield "risk: the share of answers that are wrong"
    for level in range(_PLOT_HEIGHT, -1, -1):
        here = {column: names[row, column] for row, column in sorted(names) if row == level}
        marks = "".join("*" if column in here else " " for column in range(_PLOT_WIDTH + 1))
        labels = ", ".join(" = ".join(each) for each in here.values())
        scale = "" if level % 5 else f"{top * level / _PLOT_HEIGHT:.2f}"
        yield f"{scale:>5} |{marks}  {labels}".rstrip()
    yield f"{'':>5} +{'-' * (_PLOT_WIDTH + 1)}"
    yield f"{'':>7}0{'coverage':^{_PLOT_WIDTH - 1}}1"
