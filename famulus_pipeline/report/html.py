"""``runs/report.html``, one file that works offline, and its tables and figures as files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from famulus_pipeline.logic.relations import RELATIONS, UNANSWERED, labels_in
from famulus_pipeline.pages.render import render
from famulus_pipeline.project.files import file_name, write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.report import board_tables as tables
from famulus_pipeline.report import plots
from famulus_pipeline.report.conclusion import conclude
from famulus_pipeline.report.drawing import VARIABLES, Drawing
from famulus_pipeline.report.gold_account import About, GoldAccount, public_collections
from famulus_pipeline.report.heat_maps import matrix_map, trap_map
from famulus_pipeline.report.latex import table_latex
from famulus_pipeline.report.matrix_table import class_table, matrix_tables, numbered
from famulus_pipeline.report.output_folder import REPORT_FILE, exports_folder
from famulus_pipeline.report.plot_key import PlotKey
from famulus_pipeline.report.samples import PAIRS_A_CELL, cell_samples, mistakes_table, packed
from famulus_pipeline.report.spreadsheet import table_csv
from famulus_pipeline.report.standings import APART, Board, Entry, Leaderboard
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording
from famulus_pipeline.scoring.metrics import FAMILY_LABELS

_MATRICES = ("matrix", "coarse_matrix")
#: The characters that a table can have across a sheet of A4, and that a column of text keeps.
_SHEET, _TEXT_COLUMN = 124, 14


def write_report(project: Project, leaderboard: Leaderboard, about: About) -> list[Path]:
    """Write the report and ``runs/exports/``. The report's path comes first.

    ``about`` says whose gold each of the ``collections`` is and whether it is private, as the
    settings do now, and what the review ``sample`` found.
    """
    html, files = render_report(project, leaderboard, about)
    exports = exports_folder(project).replace(files)
    write_text(project.runs / REPORT_FILE, html)
    return [project.runs / REPORT_FILE, *exports]


def render_report(
    project: Project, leaderboard: Leaderboard, about: About
) -> tuple[str, dict[str, str]]:
    """The page, and the text of each export by its name."""
    page = _Page(project, leaderboard, about)
    return page.html(), page.files


@dataclass(frozen=True)
class _Exhibit:
    """A table or figure of the page."""

    stem: str
    """The name of its files but for their ending."""
    shown: Table | Drawing
    definitions: list[str] = field(default_factory=list)


class _Page:
    """Lays out the sections from the top down, and collects the files of all that they show."""

    def __init__(self, project: Project, leaderboard: Leaderboard, about: About) -> None:
        self.project, self.leaderboard, self.about = project, leaderboard, about
        self.words = Wording()
        self.key = PlotKey(leaderboard, self.words)
        self.public = public_collections(about)
        self.entries = [entry for board in leaderboard["boards"] for entry in board["entries"]]
        self.samples = cell_samples(project, self.entries, self.public)
        self.files: dict[str, str] = {}
        self.defined: set[str] = set()

    def html(self) -> str:
        words = self.words
        sections = [self._section(board) for board in self.leaderboard["boards"]]
        triads = [*self._exhibits(None, tables.triad_tables(self.leaderboard, words))]
        data = {
            **packed(self.samples, len(self.entries)),
            "limit": PAIRS_A_CELL,
            "entries": [self._cells(entry) for entry in self.entries],
            "files": {name: text for name, text in self.files.items() if not name.endswith(".svg")},
        }
        return render(
            Path(__file__).with_name("page") / "report.html",
            filters={"column_groups": _column_groups},
            project=self.project.home.name,
            today=date.today(),
            conclusion=conclude(self.leaderboard, words),
            waiting=self.leaderboard["waiting"],
            sections=sections,
            triads=triads,
            relations=RELATIONS,
            colours=VARIABLES,
            words=words,
            data=data,
        )

    def _section(self, board: Board) -> dict[str, Any]:
        words, key, name = self.words, self.key, board["board"]
        ranked, account = (
            tables.comparable(board),
            GoldAccount(self.project, board, self.about, words),
        )
        rankings = tables.leaderboard_tables(board, words)
        first = board["rankings"][:1]
        score = tables.leading_score(first[0]) if first else "macro_f1"
        # A rule that a model named can quote the sentence.
        quotable = self.public.issuperset(board["collections"])
        facets = [facet for facet in tables.SLICES if facet != "rule" or quotable]
        figures = [
            *(plots.ranking_plot(ranking, name, key) for ranking in first),
            plots.speed_plot(ranked, score, key),
            plots.cost_plot(ranked, score, key),
            plots.risk_plot(ranked, key),
            trap_map(ranked, key),
        ]
        more = [
            tables.scores_table(ranked, words),
            *(tables.slice_table(ranked, facet, words) for facet in facets),
            tables.effort_table(board["entries"], words),
        ]
        return {
            "id": file_name(name),
            "title": words.board_title(name),
            "note": f"{words.board_note(board)} {account.summary()}",
            "ranking": [*self._exhibits(board, rankings[:1])],
            "plots": [*self._exhibits(board, figures)],
            "other_rankings": [*self._exhibits(board, rankings[1:])],
            "classifiers": [self._classifier(board, entry) for entry in board["entries"]],
            "gold": [*self._exhibits(board, [account.table()])],
            "more": [*self._exhibits(board, more, folded=True)],
        }

    def _classifier(self, board: Board, entry: Entry) -> dict[str, Any]:
        words, metrics, number = self.words, entry["metrics"], self.entries.index(entry)
        maps = [matrix_map(entry, kind, words) for kind in _MATRICES if metrics[kind]]
        more = [
            mistakes_table(self.samples, number, words),
            class_table(metrics, words),
            *matrix_tables(metrics, words),
        ]
        apart = entry["standing"] in APART
        return {
            "number": number,
            "name": tables.shown_name(entry, words),
            "pairs": words.number(metrics["pairs"]),
            "standing": entry["standing"],
            "remark": tables.why_apart(entry, words, board.get("private", [])) if apart else "",
            "maps": [*self._exhibits(board, maps, entry)],
            "more": [*self._exhibits(board, more, entry, folded=True)],
        }

    def _exhibits(
        self,
        board: Board | None,
        shown: Iterable[Table | Drawing | None],
        entry: Entry | None = None,
        *,
        folded: bool = False,
    ) -> Iterator[_Exhibit]:
        """Give files to those that have something to show. The triads belong to no board."""
        words = self.words
        folder = file_name(board["board"]) if board else "triads"
        titles = [words.board_title(board["board"]) if board else words("triads")]
        note = words.board_note(board) if board else words("note_triads")
        # A matrix in a CSV file names no classifier, so the file's name must carry the mark.
        prefix = (
            f"{file_name(entry['classifier'])}-{'own-gold-' * entry['own_gold']}" if entry else ""
        )
        titles += [tables.shown_name(entry, words)] if entry else []
        for one in filter(None, shown):
            stem = f"{folder}/{prefix}{one.name}"
            if isinstance(one, Drawing):
                self.files[f"{stem}.svg"] = one.svg()
                yield _Exhibit(stem, one)
            elif one.rows:
                caption = " ".join(f"{title}." for title in [*titles, one.title])
                narrow = numbered(one) if one.name == "matrix" else one
                self.files[f"{stem}.csv"] = table_csv(one)
                self.files[f"{stem}.tex"] = table_latex(narrow, caption, note)
                yield _Exhibit(stem, one, [name for name in one.scores if name not in self.defined])
                # What a folded table defines, a reader may never have opened.
                self.defined.update(() if folded else one.scores)

    def _cells(self, entry: Entry) -> dict[str, Any]:
        """For the page's script: the labels that each row and column of each matrix stands for."""
        classes = entry["metrics"]["matrix"]["labels"]
        parts = {
            "matrix": {name: list(labels_in(name)) for name in classes},
            "coarse_matrix": FAMILY_LABELS,
        }
        return {
            "name": tables.shown_name(entry, self.words),
            "runs": list(entry["runs"].values()),
            "private": not self.public.issuperset(entry["runs"]),
            **{
                kind: [*division.items(), (self.words("unanswered"), UNANSWERED)]
                for kind, division in parts.items()
            },
        }


def _column_groups(table: Table) -> list[list[int]]:
    """A table with more columns than a printed page holds is continued below."""
    rows, widths = table.texts(), []
    for n, numeric in enumerate(table.numeric()):
        words = " ".join([table.header[n], *(row[n] for row in rows)]).split()
        longest = max(map(len, words if numeric else [table.header[n], *(r[n] for r in rows)]))
        widths.append(min(longest, _TEXT_COLUMN) + 2)
    return table.parts(widths, _SHEET)
