"""The letter and colour that stand for a classifier in every plot of a report."""

from string import ascii_uppercase

from famulus_pipeline.report.board_tables import shown_name
from famulus_pipeline.report.drawing import (
    AMBER,
    BLUE,
    GREEN,
    INK,
    LINE,
    ORANGE,
    PAPER,
    RED,
    Drawing,
)
from famulus_pipeline.report.standings import Entry, Leaderboard, Row
from famulus_pipeline.report.wording import Wording

RADIUS = 8
_COLOURS = (BLUE, ORANGE, GREEN, INK, RED, AMBER)


class PlotKey:
    """Letters go by the order in which the leaderboard first names the classifiers."""

    def __init__(self, leaderboard: Leaderboard, words: Wording) -> None:
        self.words = words
        entries = [entry for board in leaderboard["boards"] for entry in board["entries"]]
        entries.sort(key=lambda entry: entry["standing"] == "baseline")
        names = dict.fromkeys(entry["classifier"] for entry in entries)
        self._numbers = {name: number for number, name in enumerate(names)}

    def letter(self, scored: Row | Entry) -> str:
        """A to Z, and then the classifier's number."""
        number = self._numbers[scored["classifier"]]
        return ascii_uppercase[number : number + 1] or str(number + 1)

    def colour(self, scored: Row | Entry) -> str:
        """One of a few; the letters tell apart those that share it."""
        return _COLOURS[self._numbers[scored["classifier"]] % len(_COLOURS)]

    def mark(self, drawing: Drawing, x: float, y: float, scored: Row | Entry) -> None:
        """Draw the classifier's letter in a disc."""
        disc = drawing.add("g", None, data_key=shown_name(scored, self.words))
        drawing.add("circle", disc, cx=x, cy=y, r=RADIUS, fill=self.colour(scored), stroke=PAPER)
        style = {"font_size": 11, "font_weight": "bold", "text_anchor": "middle", "fill": PAPER}
        drawing.text(x, y, self.letter(scored), disc, **style)

    def explain(self, drawing: Drawing, scored: Row | Entry) -> None:
        """Add a line with the mark and the name below all else."""
        self.mark(drawing, RADIUS + 1, drawing.height + LINE / 2, scored)
        drawing.paragraph(shown_name(scored, self.words), x=2 * RADIUS + 7)
        drawing.height += 3
