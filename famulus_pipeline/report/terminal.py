"""Leaderboards and tables on a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from famulus_pipeline.project.text import printable
from famulus_pipeline.report.board_tables import leaderboard_tables, triad_tables
from famulus_pipeline.report.standings import Leaderboard
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording

_GUTTER = 2


def print_leaderboard(leaderboard: Leaderboard, console: Console) -> None:
    """Print every board, and who still waits."""
    words = Wording()
    if not leaderboard["boards"]:
        print_line(words("no_runs"), console)
    said: set[str] = set()
    for board in leaderboard["boards"]:
        print_heading(words.board_title(board["board"]), words.board_note(board), console)
        print_tables(leaderboard_tables(board, words), console, said)
    if triads := triad_tables(leaderboard, words):
        print_heading(words("triads"), words("note_triads"), console)
        print_tables(triads, console, said)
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
        for grid in _grids(table, console.width):
            console.print(grid)
        for note in table.notes:
            if note not in said:
                print_line(note, console, "dim")
        said.update(table.notes)
        console.print()


def fits(table: Table, width: int) -> bool:
    """Whether a table's rows each take one line of this width, under headings that may wrap."""
    return _total(_widths(table, " ")) <= width


def _grids(table: Table, width: int) -> Iterator[rich_table.Table]:
    """The table within this width. A number is never cut, since that would make it a wrong one.

    First headings wrap; then intervals go under their values; then the last columns continue in
    a further grid, which repeats the columns of text.
    """
    gap = " " if fits(table, width) else "\n"
    widths, numeric = _widths(table, gap), table.numeric()
    unwrapped = [max(each, len(title)) for each, title in zip(widths, table.header, strict=True)]
    if _total(unwrapped) <= width:
        widths = unwrapped
    elif _total(widths) > width and any(numeric):
        widths = [min(each, width // 3) for each in widths]
    for columns in table.parts([each + _GUTTER for each in widths], width + _GUTTER):
        yield _grid(table, gap, {n: widths[n] for n in columns})


def _grid(table: Table, gap: str, widths: dict[int, int]) -> rich_table.Table:
    """Some of a table's columns, given by number with their widths."""
    grid = rich_table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, _GUTTER - 1, 0, 0)
    )
    numeric = table.numeric()
    for n, width in widths.items():
        title = Text(printable(table.header[n]))
        grid.add_column(
            title, justify="right" if numeric[n] else "left", max_width=width, overflow="fold"
        )
    for row in table.texts(gap):
        grid.add_row(*(Text(row[n]) for n in widths))
    return grid


def _widths(table: Table, gap: str) -> list[int]:
    """What each column needs at least: its longest line, or the longest word of its heading."""
    rows = table.texts(gap)
    return [
        max(map(len, [*title.split(), *(line for row in rows for line in row[n].split("\n"))]))
        for n, title in enumerate(table.header)
    ]


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + _GUTTER * (len(widths) - 1)
