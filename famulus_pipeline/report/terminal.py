"""Leaderboards and tables on a terminal."""

from collections.abc import Iterable

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from famulus_pipeline.report.board_tables import leaderboard_tables
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.report.table import Table, printable
from famulus_pipeline.report.wording import Wording

_GUTTER = 2


def print_leaderboard(leaderboard: Leaderboard, console: Console) -> None:
    """Print every board, and who still waits."""
    words = Wording()
    if not leaderboard["boards"]:
        print_line(words("no_runs"), console)
    said: set[str] = set()
    for board in leaderboard["boards"]:
        print_heading(words.board_title(board["board"]), board["note"], console)
        print_tables(leaderboard_tables(board, words), console, said)
    for name, reasons in leaderboard["waiting"].items():
        print_line(words("waiting", name=name, reasons="; ".join(reasons)), console)


def print_heading(title: str, note: str, console: Console) -> None:
    """Print a title with its note."""
    print_line(title, console, "bold underline")
    print_line(note, console)
    console.print()


def print_line(text: str, console: Console, style: str = "") -> None:
    """Print text that may come from anywhere."""
    console.print(Text(printable(text), style))


def print_tables(tables: Iterable[Table], console: Console, said: set[str] | None = None) -> None:
    """Print tables with their notes, except for those already ``said``."""
    said = set() if said is None else said
    for table in tables:
        print_line(table.title, console, "bold")
        console.print(_grid(table, console.width))
        for note in table.notes:
            if note not in said:
                print_line(note, console, "dim")
        said.update(table.notes)
        console.print()


def _grid(table: Table, width: int) -> rich_table.Table:
    """The table within this width: headings wrap first, then intervals go under the values."""
    header, rows = list(map(printable, table.header)), table.texts()
    widths = _widths([header, *rows])
    longest_words = [max(title.split(), key=len, default="") for title in header]
    for gap in (" ", "\n"):
        if sum(widths) + _GUTTER * (len(widths) - 1) > width:
            rows = table.texts(gap)
            widths = _widths([longest_words, *rows])
    grid = rich_table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, _GUTTER - 1, 0, 0)
    )
    for title, numeric, most in zip(header, table.numeric(), widths, strict=True):
        # Folded, never cut: a number that has lost digits is a wrong one.
        grid.add_column(
            Text(title), justify="right" if numeric else "left", max_width=most, overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(Text, row))
    return grid


def _widths(rows: list[list[str]]) -> list[int]:
    columns = zip(*rows, strict=True)
    return [max(len(line) for cell in cells for line in cell.split("\n")) for cells in columns]
