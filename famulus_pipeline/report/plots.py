"""Macro F1 with its intervals: by rank, against speed and against cost."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from famulus_pipeline.report.board_tables import ranking_name, ranking_title, shown_name
from famulus_pipeline.report.drawing import BLUE, HEAD, INK, MUTED, Drawing, text_width
from famulus_pipeline.report.standings import Entry, Ranking
from famulus_pipeline.report.table import Figure
from famulus_pipeline.report.wording import Wording

_WIDTH, _ROW, _PLOT_HEIGHT, _LINE = 520, 40, 170, 15
_SCORE_TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)


@dataclass(frozen=True)
class _Point:
    label: str
    across: float
    """From 0 at the axis's first tick to 1 at its last."""
    score: Figure


def ranking_plot(ranking: Ranking, board: str, words: Wording) -> Drawing:
    """A bar for each classifier and baseline, with its interval."""
    rows = [row for row in ranking["rows"] if row["metrics"]["macro_f1"] is not None]
    left, span = 10, _WIDTH - 60
    bottom = HEAD + max(len(rows) * _ROW, _PLOT_HEIGHT)
    title = words("ranking_plot", board=words.board_title(board))
    subtitle = ranking_title(ranking, words)
    drawing = Drawing(ranking_name(ranking), title, subtitle, _WIDTH, bottom + 26)
    for tick in _SCORE_TICKS:
        x = left + tick * span
        drawing.line(x, HEAD, x, bottom)
        drawing.text(x, bottom + 14, words.number(tick, 1), text_anchor="middle", fill=MUTED)
    for n, row in enumerate(rows):
        y = HEAD + (n + 0.5) * (bottom - HEAD) / len(rows) + 8
        value = row["metrics"]["macro_f1"]
        low, high = row["metrics"]["intervals"]["macro_f1"] or (value, value)
        ink, fill = (INK, "#6fa6cb") if row["rank"] else (MUTED, "#cdd2d9")
        # Names can be as long as the plot is wide, so they stand above their bars.
        drawing.text(left + 3, y - 16, shown_name(row, words), fill=ink)
        drawing.add("rect", x=left, y=y - 7, width=value * span, height=14, fill=fill)
        if low < high:
            whisker = f"M{left + low * span:.1f} {y - 4:.1f}v8m0-4H{left + high * span:.1f}m0-4v8"
            drawing.add("path", d=whisker, stroke=ink, stroke_width=1.4, fill="none")
        drawing.text(left + high * span + 7, y, words.number(value, 3), fill=ink)
    return drawing


def speed_plot(entries: Sequence[Entry], words: Wording) -> Drawing | None:
    """Quality against pairs a second, on a logarithmic axis; None if no speed is known."""
    timed = [(e, math.log10(rate)) for e in entries if (rate := e["effort"]["pairs_per_second"])]
    if not timed:
        return None
    first, last = math.floor(min(x for _, x in timed)), math.floor(max(x for _, x in timed)) + 1
    ticks = [words.number(10**power, max(-power, 0)) for power in range(first, last + 1)]
    points = [_point(entry, (x - first) / (last - first), words) for entry, x in timed]
    return _scatter("speed", ticks, points, words)


def cost_plot(entries: Sequence[Entry], words: Wording) -> Drawing | None:
    """Quality against the cost of 1,000 pairs; None if nothing is known to cost anything."""
    costs = [(entry, cost) for entry in entries if (cost := _cost(entry["effort"])) is not None]
    if not (most := max((cost for _, cost in costs), default=0)):
        return None
    power = math.floor(math.log10(most / 4))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if most <= 5 * size * 10.0**power)
    steps = math.ceil(most / step)
    ticks = [words.number(n * step, max(-power, 0)) for n in range(steps + 1)]
    points = [_point(entry, cost / (steps * step), words) for entry, cost in costs]
    return _scatter("cost", ticks, points, words)


def _cost(effort: Mapping[str, float | None]) -> float | None:
    """A classifier that uses no tokens is free; a model without a price is unknown."""
    return 0 if effort["tokens_in"] is None else effort["cost_per_1000_pairs"]


def _point(entry: Entry, across: float, words: Wording) -> _Point:
    return _Point(shown_name(entry, words), across, Figure.of(entry["metrics"], "macro_f1"))


def _keyed(points: Sequence[_Point]) -> tuple[list[_Point], list[str]]:
    """The points with keys for the labels that are too long for the plot, and the keys' legend."""
    keyed: list[_Point] = []
    legend: list[str] = []
    for point in points:
        if text_width(point.label) > _WIDTH / 3:
            key = f"({len(legend) + 1})"
            legend.append(f"{key} {point.label}")
            point = replace(point, label=key)
        keyed.append(point)
    return keyed, legend


def _scatter(name: str, ticks: Sequence[str], points: Sequence[_Point], words: Wording) -> Drawing:
    left, span, bottom = 34, _WIDTH - 74, HEAD + _PLOT_HEIGHT
    points, legend = _keyed(points)
    size = _WIDTH, bottom + 46 + len(legend) * (_LINE + 2)
    drawing = Drawing(name, words(f"{name}_plot"), words(f"{name}_axes"), *size)
    for n, line in enumerate(legend):
        drawing.text(0, bottom + 54 + n * (_LINE + 2), line, font_size=12, fill=MUTED)
    drawing.text(left + span / 2, bottom + 34, words(f"{name}_across"), text_anchor="middle")

    def height(score: float) -> float:
        return bottom - score * _PLOT_HEIGHT

    for tick in _SCORE_TICKS:
        drawing.line(left, height(tick), left + span, height(tick))
        drawing.text(left - 8, height(tick), words.number(tick, 1), text_anchor="end", fill=MUTED)
    for n, label in enumerate(ticks):
        x = left + span * n / (len(ticks) - 1)
        drawing.line(x, HEAD, x, bottom)
        drawing.text(x, bottom + 14, label, text_anchor="middle", fill=MUTED)

    taken: list[tuple[float, float, float]] = []
    for point in sorted(points, key=lambda point: -(point.score.value or 0)):
        if point.score.value is None:
            continue
        x, y = left + point.across * span, height(point.score.value)
        if point.score.interval:
            low, high = map(height, point.score.interval)
            drawing.line(x, low, x, high, stroke=BLUE, stroke_width=1.4)
        drawing.add("circle", cx=x, cy=y, r=4.5, fill=BLUE)
        width = text_width(point.label)
        leftward = x + 10 + width > _WIDTH
        start = x - 10 - width if leftward else x + 10
        # From the top down, a label slides below those that it would cover.
        for other_start, other_end, other_y in taken:
            if start < other_end and other_start < start + width:
                y = max(y, other_y + _LINE)
        taken.append((start, start + width, y))
        if y != height(point.score.value):
            drawing.line(x, height(point.score.value), x + (-8 if leftward else 8), y, stroke=MUTED)
        anchor = "end" if leftward else "start"
        drawing.text(x - 10 if leftward else x + 10, y, point.label, text_anchor=anchor)
    return drawing
