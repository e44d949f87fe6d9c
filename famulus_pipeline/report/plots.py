"""Macro F1 by rank, against speed and against cost; and errors against coverage."""

import math
from collections.abc import Callable, Mapping, Sequence

from famulus_pipeline.report.board_tables import (
    leading_score,
    ranking_name,
    ranking_title,
    shown_name,
)
from famulus_pipeline.report.drawing import INK, MUTED, WIDTH, Drawing
from famulus_pipeline.report.plot_key import RADIUS, PlotKey
from famulus_pipeline.report.standings import Entry, Ranking
from famulus_pipeline.report.table import Figure
from famulus_pipeline.report.wording import capitalised

_HEIGHT, _LEFT, _RIGHT = 150, 36, WIDTH - 30
_SHARES = (0, 0.2, 0.4, 0.6, 0.8, 1)
#: From shares of the two axes to a place in the drawing.
_Place = Callable[[float, float], tuple[float, float]]


def ranking_plot(ranking: Ranking, board: str, key: PlotKey) -> Drawing:
    """A bar for each classifier and baseline, with its interval."""
    words, name = key.words, leading_score(ranking)
    title = words("ranking_plot", score=words(name), board=words.board_title(board))
    drawing = Drawing(ranking_name(ranking), capitalised(title), ranking_title(ranking, words))
    left, span = 2 * RADIUS + 7, WIDTH - 70
    for row in ranking["rows"]:
        if (score := Figure.of(row["metrics"], name)).value is None:
            continue
        if row["rank"]:
            key.explain(drawing, row)
        else:
            drawing.paragraph(shown_name(row, words), x=left, fill=MUTED)
        top, colour = drawing.height, key.colour(row) if row["rank"] else MUTED
        bar = {"x": left, "y": top, "height": 12, "fill": colour}
        drawing.add("rect", None, width=span, fill_opacity=0.08, **bar)
        drawing.add("rect", None, width=score.value * span, fill_opacity=0.45, **bar)
        low, high = score.interval or (score.value, score.value)
        if low < high:
            whisker = f"M{left + low * span:.1f} {top + 2:.1f}v8m0-4H{left + high * span:.1f}m0-4v8"
            drawing.add("path", d=whisker, stroke=INK, stroke_width=1.4, fill="none")
        drawing.text(left + span + 6, top + 6, score.number(words))
        drawing.height += 20
    for tick in _SHARES:
        x, y = left + tick * span, drawing.height
        drawing.line(x, y - 5, x, y, stroke=MUTED)
        drawing.text(x, y + 9, words.number(tick, 1), text_anchor="middle", fill=MUTED)
    drawing.height += 16
    return drawing


def speed_plot(entries: Sequence[Entry], score: str, key: PlotKey) -> Drawing | None:
    """A score against pairs a second, on a logarithmic axis; None if no speed is known."""
    timed = [(e, math.log10(rate)) for e in entries if (rate := e["effort"]["pairs_per_second"])]
    if not timed:
        return None
    first, last = math.floor(min(x for _, x in timed)), math.floor(max(x for _, x in timed)) + 1
    # On a long axis there is room for every other label only.
    step = math.ceil((last - first) / 4)
    ticks = [
        "" if (last - power) % step else key.words.number(10**power, max(-power, 0))
        for power in range(first, last + 1)
    ]
    points = [(entry, (x - first) / (last - first)) for entry, x in timed]
    return _scatter("speed", score, ticks, points, key)


def cost_plot(entries: Sequence[Entry], score: str, key: PlotKey) -> Drawing | None:
    """A score against the cost of 1,000 pairs; None if nothing is known to cost anything."""
    costs = [(entry, cost) for entry in entries if (cost := _cost(entry["effort"])) is not None]
    if not (most := max((cost for _, cost in costs), default=0)):
        return None
    power = math.floor(math.log10(most / 4))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if most <= 5 * size * 10.0**power)
    steps = math.ceil(most / step)
    ticks = [key.words.number(n * step, max(-power, 0)) for n in range(steps + 1)]
    return _scatter("cost", score, ticks, [(e, cost / (steps * step)) for e, cost in costs], key)


def risk_plot(entries: Sequence[Entry], key: PlotKey) -> Drawing | None:
    """The share of wrong answers against the share answered, the surest answers first.

    None if every classifier answers all pairs and gives no confidence.
    """
    curves = [
        (entry, curve) for entry in entries if (curve := entry["metrics"].get("risk_coverage"))
    ]
    if all(curve[0][0] == 1 for _, curve in curves):
        return None
    worst = max(risk for _, curve in curves for _, risk in curve)
    top = next(limit for limit in (0.05, 0.1, 0.25, 0.5, 1) if worst <= limit)
    drawing = Drawing("risk-coverage", key.words("risk_plot"), key.words("risk_axes"))
    place = _axes(drawing, "risk", [key.words.number(x, 1) for x in _SHARES], top, key)
    ends = []
    for entry, curve in curves:
        places = [place(coverage, risk / top) for coverage, risk in curve]
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        drawing.add(
            "polyline", points=points, stroke=key.colour(entry), stroke_width=2, fill="none"
        )
        ends.append((entry, *places[-1]))
    return _marked(drawing, ends, key)


def _cost(effort: Mapping[str, float | None]) -> float | None:
    """A classifier that uses no tokens is free; a model without a price is unknown."""
    return 0 if effort["tokens_in"] is None else effort["cost_per_1000_pairs"]


def _scatter(
    name: str, score: str, ticks: Sequence[str], points: Sequence[tuple[Entry, float]], key: PlotKey
) -> Drawing:
    words = key.words
    drawing = Drawing(
        name, words(f"{name}_plot"), capitalised(words(f"{name}_axes", score=words(score)))
    )
    place, marks = _axes(drawing, name, ticks, 1, key), []
    for entry, across in points:
        if (figure := Figure.of(entry["metrics"], score)).value is None:
            continue
        if figure.interval:
            (x, low), (_, high) = (place(across, bound) for bound in figure.interval)
            drawing.line(x, low, x, high, stroke=key.colour(entry), stroke_width=1.6)
        marks.append((entry, *place(across, figure.value)))
    return _marked(drawing, marks, key)


def _axes(drawing: Drawing, name: str, ticks: Sequence[str], top: float, key: PlotKey) -> _Place:
    """Draw a grid with these labels along its foot, and from 0 to ``top`` up its side."""
    bottom = drawing.height + RADIUS + _HEIGHT

    def place(across: float, up: float) -> tuple[float, float]:
        return _LEFT + across * (_RIGHT - _LEFT), bottom - up * _HEIGHT

    for share in _SHARES:
        drawing.line(*place(0, share), *place(1, share))
        label = key.words.number(share * top, 1 if top >= 0.5 else 2)
        drawing.text(_LEFT - 9, place(0, share)[1], label, text_anchor="end", fill=MUTED)
    for n, label in enumerate(ticks):
        across = n / (len(ticks) - 1)
        drawing.line(*place(across, 0), *place(across, 1))
        drawing.text(place(across, 0)[0], bottom + 15, label, text_anchor="middle", fill=MUTED)
    drawing.text(place(0.5, 0)[0], bottom + 32, key.words(f"{name}_across"), text_anchor="middle")
    drawing.height = bottom + 46
    return place


def _marked(drawing: Drawing, marks: Sequence[tuple[Entry, float, float]], key: PlotKey) -> Drawing:
    """Put each classifier's mark at its point, or beside it if that is taken, and add the key."""
    taken: list[tuple[float, float]] = []
    for entry, x, y in marks:
        aside, step = x, RADIUS if x < WIDTH / 2 else -RADIUS
        while any(math.dist((aside, y), other) < 2 * RADIUS - 1 for other in taken):
            aside += step
        taken.append((aside, y))
        if aside != x:
            drawing.line(x, y, aside, y, stroke=key.colour(entry))
    for (entry, _, _), at in zip(marks, taken, strict=True):
        key.mark(drawing, *at, entry)
        key.explain(drawing, entry)
    return drawing
