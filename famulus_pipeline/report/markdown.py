"""Leaderboards and tables as Markdown, for Dagster's UI and the handbook."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from famulus_pipeline.project.text import printable
from famulus_pipeline.report.board_tables import leaderboard_tables, triad_tables
from famulus_pipeline.report.matrix_table import matrix_tables
from famulus_pipeline.report.standings import Board, Leaderboard
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording

# What GitHub, Pandoc or Quarto could read as markup, mathematics, a citation or a shortcode.
_MARKUP = re.compile(r"""[\\`*_{}\[\]<>#|$&~^@"']|(?<=-)-|:(?=\w+:|//)""")


def leaderboard_markdown(leaderboard: Leaderboard) -> str:
    """Every board with its tables."""
    words = Wording()
    parts = [part for board in leaderboard["boards"] for part in board_parts(board, words)]
    parts += triad_parts(leaderboard, words)
    parts += [
        escape(words("waiting", name=name, reasons="; ".join(reasons)))
        for name, reasons in leaderboard["waiting"].items()
    ]
    return "\n\n".join(parts or [words("no_runs")]) + "\n"


def board_parts(board: Board, words: Wording, room: float = math.inf) -> list[str]:
    """The paragraphs of one board. A table of more than ``room`` characters is continued."""
    title, note = words.board_title(board["board"]), words.board_note(board)
    return _section(title, note, leaderboard_tables(board, words), room)


def triad_parts(leaderboard: Leaderboard, words: Wording, room: float = math.inf) -> list[str]:
    """The paragraphs on the triads, if any were judged."""
    tables = triad_tables(leaderboard, words)
    return _section(words("triads"), words("note_triads"), tables, room) if tables else []


def matrix_markdown(metrics: Mapping[str, Any]) -> str:
    """The error matrices among a run's metrics."""
    return "\n\n".join(map(table_markdown, matrix_tables(metrics, Wording()))) + "\n"


def table_markdown(table: Table, room: float = math.inf) -> str:
    """A table under its title, with its notes."""
    notes = [escape(" ".join(table.notes))] if table.notes else []
    return "\n\n".join([f"**{escape(table.title)}**", pipe_table(table, room), *notes])


def pipe_table(table: Table, room: float = math.inf) -> str:
    """The cells alone. Pandoc sizes the columns by their dashes, so those follow the text."""
    texts = table.texts()
    rules = []
    for n, numeric in enumerate(table.numeric()):
        longest_word = max(map(len, table.header[n].split()), default=0)
        dashes = "-" * (max(longest_word, *(min(len(row[n]), 30) for row in texts), 2) + 1)
        rules.append(f"{dashes}:" if numeric else f":{dashes}")
    grids = []
    for columns in table.parts([len(rule) for rule in rules], room):
        header, *rows = (_line(cells[n] for n in columns) for cells in (table.header, *texts))
        grids.append("\n".join([header, f"|{'|'.join(rules[n] for n in columns)}|", *rows]))
    return "\n\n".join(grids)


def escape(text: str) -> str:
    """Text that stays text."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _section(title: str, note: str, tables: Iterable[Table], room: float) -> list[str]:
    return [f"## {escape(title)}", escape(note), *(table_markdown(table, room) for table in tables)]


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"
