"""The German tables and figures that the handbook includes from ``docs/tables/``."""

from collections.abc import Iterator
from pathlib import Path

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.logic.relations import RELATIONS, converse
from famulus_pipeline.project.files import file_name
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report import board_tables as tables
from famulus_pipeline.report.drawing import Drawing
from famulus_pipeline.report.heat_maps import matrix_map, trap_map
from famulus_pipeline.report.markdown import board_parts, escape, pipe_table, triad_parts
from famulus_pipeline.report.output_folder import RESULTS_FILE, docs_folder
from famulus_pipeline.report.plot_key import PlotKey
from famulus_pipeline.report.plots import ranking_plot, risk_plot
from famulus_pipeline.report.standings import Board, Leaderboard
from famulus_pipeline.report.table import Cell, Table
from famulus_pipeline.report.wording import Wording

#: The characters of a table that fit across a page of the handbook.
_LINE = 116


def write_docs_tables(project: Project, leaderboard: Leaderboard) -> list[Path]:
    """Write the catalogues and the current results as Markdown and SVG. It needs no Quarto."""
    words = Wording("de")
    files = {f"famulus-{table.name}.md": pipe_table(table) + "\n" for table in _catalogues(words)}
    results = []
    for board in leaderboard["boards"]:
        results += board_parts(board, words, _LINE)
        figures = []
        for drawing in _drawings(board, PlotKey(leaderboard, words)):
            name = f"famulus-figure-{file_name(board['board'])}-{drawing.name}.svg"
            files[name] = drawing.svg()
            figures.append(f"![](tables/{name}){{width={min(drawing.width / 7.6, 100):.0f}%}}")
        results += [" &emsp; ".join(figures)] if figures else []
    results += triad_parts(leaderboard, words, _LINE)
    if leaderboard["waiting"]:
        results.append(escape(words("still_missing", names=", ".join(leaderboard["waiting"]))))
    files[RESULTS_FILE] = "\n\n".join(results or [words("no_runs")]) + "\n"
    return docs_folder(project).replace(files)


def _drawings(board: Board, key: PlotKey) -> Iterator[Drawing]:
    """The main ranking, risk against coverage, the error matrix of the first, and trap rates."""
    if ranked := tables.comparable(board):
        yield ranking_plot(board["rankings"][0], board["board"], key)
        matrix = matrix_map(ranked[0], "matrix", key.words)
        yield from filter(None, [risk_plot(ranked, key), matrix, trap_map(ranked, key)])


def _catalogues(words: Wording) -> Iterator[Table]:
    def table(name: str, header: str, rows: list[list[Cell]]) -> Table:
        return Table(name, "", [words(key) for key in header.split()], rows, words)

    yield table(
        "relations",
        "label impossible family swapped meaning",
        [
            [
                label,
                ", ".join(relation.cells) or words("none"),
                relation.family,
                converse(label),
                words(f"meaning_{label}"),
            ]
            for label, relation in RELATIONS.items()
        ],
    )
    yield table(
        "examples",
        "label sentence probe",
        [[label, *relation.example] for label, relation in RELATIONS.items()],
    )
    yield table(
        "near-misses",
        "near_miss sentence probe gold mimics",
        [[kind, *entry.example, entry.label, entry.mimics] for kind, entry in NEAR_MISSES.items()],
    )
