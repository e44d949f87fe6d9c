"""Findings as files: a page to read, and a table to work with."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from famulus_pipeline.ask.findings import Findings
from famulus_pipeline.ask.render import notes_of, sections_of
from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.pages.render import render
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import write_text
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.report.spreadsheet import table_csv
from famulus_pipeline.report.table import Table
from famulus_pipeline.report.wording import Wording

_OF_FIRST_PAGE = ("author", "title", "year", "printed_page", "page", "path")


def output_folder(project: Project) -> Path:
    """Where the pages go. Git ignores it whatever the project's .gitignore says."""
    folder = project.runs / "ask"
    if not (ignore := folder / ".gitignore").exists():
        write_text(ignore, "# These files can hold text of private collections.\n*\n")
    return folder


def write_page(project: Project, answers: Sequence[Findings]) -> Path:
    """Write the answers of one call as a page that works offline, and return its path."""
    words = "-".join(re.findall(r"\w+", answers[0].claim.lower()))[:40]
    asked = [each.claim for each in answers], answers[0].classifier, answers[0].collections
    path = output_folder(project) / f"{words}-{short_id(*asked)[:6]}.html"
    template, notes = Path(__file__).with_name("page.html"), list(notes_of(answers))
    write_text(path, render(template, answers=answers, sections_of=sections_of, notes=notes))
    return path


def write_table(project: Project, path: Path, answers: Sequence[Findings]) -> None:
    """Write a row for each claim and passage, as CSV in which no cell is a formula."""
    _keep_from_git(project.reopened(), path.resolve(), answers)
    page = pl.col("provenance").list.first().struct
    frame = (
        pl.concat(each.to_frame() for each in answers)
        .with_columns(page.field(*_OF_FIRST_PAGE))
        .drop("provenance")
        .select(pl.all().cast(pl.String).fill_null(""))
    )
    rows = list(map(list, frame.iter_rows()))
    write_text(path, table_csv(Table("ask", "", frame.columns, rows, Wording())))


def _keep_from_git(project: Project, path: Path, answers: Sequence[Findings]) -> None:
    declared = declared_collections(project)
    quoted = {passage.collection for findings in answers for passage in findings.nearest}
    private = sorted(name for name in quoted if declared[name].private)
    # A project's folder counts even before `git init`.
    versioned = any(up == project.home or (up / ".git").exists() for up in path.parents)
    if private and versioned and not path.is_relative_to(output_folder(project).resolve()):
        raise InputError(
            f"The table was not written: {private[0]} is private, and git could commit {path}. "
            f"Use --csv {output_folder(project) / path.name}, which git ignores."
        )
