"""``runs/report.html``, one file that works offline, and its tables and figures as files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from famulus_pipeline.logic.relations import RELATIONS, UNANSWERED, labels_in
from famulus_pipeline.project.files import file_name, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report import board_tables as tables
from famulus_pipeline.report.drawing import Drawing
from famulus_pipeline.report.exports import table_csv, table_latex
from famulus_pipeline.report.gold_account import (
    About,
    gold_summary,
    gold_table,
    private_collections,
)
from famulus_pipeline.report.heat_maps import matrix_map, trap_map
from famulus_pipeline.report.matrix_table import class_table, matrix_tables
from famulus_pipeline.report.output_folder import REPORT_FILE, exports_folder
from famulus_pipeline.report.plots import cost_plot, ranking_plot, speed_plot
from famulus_pipeline.report.samples import PAIRS_A_CELL, cell_samples, mistakes_table, packed
from famulus_pipeline.report.standings import APART, Board, Entry, Leaderboard
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.scoring.metrics import FAMILY_LABELS

_MATRICES = ("matrix", "coarse_matrix")
#: A table or figure of the page, with the name of its files but for their ending.
_Exhibit = tuple[str, Table | Drawing]


def write_report(project: Project, leaderboard: Leaderboard, about: About) -> list[Path]:
    """Write the report and ``runs/exports/``. The report's path comes first.

    ``about`` says whose gold each of the ``collections`` is, and what the review ``sample`` found.
    """
    entries = [entry for board in leaderboard["boards"] for entry in board["entries"]]
    private = private_collections(about)
    samples = cell_samples(project, entries, private)
    page = _Page(about, samples, entries)
    sections = [page.section(board) for board in leaderboard["boards"]]
    data = {
        **packed(samples, len(entries)),
        "limit": PAIRS_A_CELL,
        "entries": [_cells(entry, private, page.words) for entry in entries],
        "files": {name: text for name, text in page.files.items() if not name.endswith(".svg")},
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    html = templates.get_template("report.html").render(
        sections=sections, waiting=leaderboard["waiting"], relations=RELATIONS, data=data
    )
    exports = exports_folder(project).replace(page.files)
    write_text(project.runs / REPORT_FILE, html)
    return [project.runs / REPORT_FILE, *exports]


@dataclass
class _Page:
    """Lays out the sections, and collects the files of all that they show."""

    about: About
    samples: pl.DataFrame
    entries: list[Entry]
    words: Wording = field(default_factory=Wording)
    files: dict[str, str] = field(default_factory=dict)

    def section(self, board: Board) -> dict[str, Any]:
        words, name, ranked = self.words, board["board"], tables.comparable(board)
        rankings = tables.leaderboard_tables(board, words)
        bars = [ranking_plot(ranking, name, words) for ranking in board["rankings"][:1]]
        # A rule that a model named can quote the sentence.
        private = private_collections(self.about).intersection(board["collections"])
        facets = [facet for facet in tables.SLICES if facet != "rule" or not private]
        parts: dict[str, list[Table | Drawing | None]] = {
            "ranking": [*rankings[:1]],
            "plots": [*bars, speed_plot(ranked, words), cost_plot(ranked, words)],
            "other_rankings": [*rankings[1:]],
            "traps": [trap_map(ranked, words)],
            "gold": [gold_table(board, self.about, words)],
            "more": [
                tables.scores_table(ranked, words),
                *(tables.slice_table(ranked, facet, words) for facet in facets),
                tables.effort_table(board["entries"], words),
            ],
        }
        return {
            "id": file_name(name),
            "title": words.board_title(name),
            "note": board["note"],
            "gold_summary": gold_summary(board, self.about, words),
            "classifiers": [self._classifier(board, entry) for entry in board["entries"]],
            **{part: list(self._export(board, "", shown)) for part, shown in parts.items()},
        }

    def _classifier(self, board: Board, entry: Entry) -> dict[str, Any]:
        words, metrics, number = self.words, entry["metrics"], self.entries.index(entry)
        name = tables.shown_name(entry, words)
        maps = [matrix_map(entry, kind, words) for kind in _MATRICES if metrics[kind]]
        more = [
            mistakes_table(self.samples, number, words),
            class_table(metrics, words),
            *matrix_tables(metrics, words),
        ]
        # A matrix in a CSV file names no classifier, so the file's name must carry the mark.
        prefix = f"{file_name(entry['classifier'])}-{'own-gold-' * entry['own_gold']}"
        return {
            "number": number,
            "name": name,
            "pairs": words.number(metrics["pairs"]),
            "remark": tables.why_apart(entry, words) if entry["standing"] in APART else "",
            "maps": list(self._export(board, prefix, maps)),
            "more": list(self._export(board, prefix, more, name)),
        }

    def _export(
        self, board: Board, prefix: str, shown: Iterable[Table | Drawing | None], whose: str = ""
    ) -> Iterator[_Exhibit]:
        """Give files to those that have something to show."""
        for one in shown:
            if one is None or (isinstance(one, Table) and not one.rows):
                continue
            stem = f"{file_name(board['board'])}/{prefix}{one.name}"
            if isinstance(one, Drawing):
                self.files[f"{stem}.svg"] = one.svg()
            else:
                titles = filter(None, [self.words.board_title(board["board"]), whose, one.title])
                caption = " ".join([*(f"{title}." for title in titles), board["note"], *one.notes])
                self.files[f"{stem}.csv"] = table_csv(one)
                self.files[f"{stem}.tex"] = table_latex(one, caption)
            yield stem, one


def _cells(entry: Entry, private: set[str], words: Wording) -> dict[str, Any]:
    """For the page's script: the labels that each row and column of each matrix stands for."""
    classes = entry["metrics"]["matrix"]["labels"]
    parts = {
        "matrix": {name: list(labels_in(name)) for name in classes},
        "coarse_matrix": FAMILY_LABELS,
    }
    return {
        "name": tables.shown_name(entry, words),
        "runs": list(entry["runs"].values()),
        "private": not private.isdisjoint(entry["runs"]),
        **{
            kind: [*division.items(), (words("unanswered"), UNANSWERED)]
            for kind, division in parts.items()
        },
    }
