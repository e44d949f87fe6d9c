import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from lxml import html

from famulus_pipeline.logic.near_misses import NEAR_MISSES
from famulus_pipeline.report.docs_tables import write_docs_tables
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run

HANDBOOK = Path(__file__).parents[2] / "docs" / "famulus-logic.qmd"
HOSTILE = r"=a|b $x$ \y <script> @z {{< meta title >}}"
THEME = """
title: A stand-in for the theme
contributes:
  formats:
    html: {theme: none, minimal: true}
    typst: {fontsize: 11pt}
"""


@pytest.fixture
def project(make_project):
    """With the tables of a leaderboard that has every kind of board, ranking and entry."""
    project, pairs = make_project(), benchmark(300)
    rejected = [{"probe_id": "p1", "sentence_id": "s0", "gold": None, "gold_status": "rejected"}]
    credit = {"labelled_by": "model", "credit": "Ein Modell", "licence": "CC0"}

    def run(name, pairs, skill=0.5, **fields):
        return store_run(project.runs, name, answered(pairs, skill), **fields)

    records = [
        run("fast", pairs, 1),
        run(HOSTILE, pairs, own_gold=True),
        run("fast+split=0.7", pairs.head(300), split=0.7),
        run("probe-only", pairs.filter(pl.col("role") != "distractor")),
        run("llm:a", pairs, finished=False),
        run("fast", pairs, board="generated", verdicts=rejected),
        run("fast", pairs.head(10), board="imported:Kármán", credit=credit),
    ]
    write_docs_tables(project, build_leaderboard(project.runs, records, {"llm:b": ["no budget"]}))
    return project


def test_the_tables_are_german_and_need_no_quarto(project):
    tables = project.home / "docs" / "tables"
    results = (tables / "famulus-results.md").read_text(encoding="utf-8")
    assert "Alle 1.500 Paare aus kepler" in results
    assert "| 1 | fast | 1,000 \\[" in results
    for phrase in ("nur formale", "(eigenes Gold)", "vorher", "unfertig", "von einem Sprachmodell"):
        assert phrase in results
    catalogue = (tables / "famulus-near-misses.md").read_text(encoding="utf-8")
    assert all(entry.example[1] in catalogue for entry in NEAR_MISSES.values())


def test_old_figures_go_and_a_users_own_files_stay(project):
    own = project.home / "docs" / "tables" / "mine.svg"
    own.write_text("<svg/>")
    files = write_docs_tables(project, build_leaderboard(project.runs, [], {}))
    assert set(own.parent.glob("[!.]*")) == {own, *files}


@pytest.mark.quarto
@pytest.mark.parametrize("theme", ["", "lettreai-"])
def test_the_handbook_renders_to_html_and_pdf(project, theme):
    source = Path(shutil.copy(HANDBOOK, project.home / "docs"))
    if theme:
        (extension := source.parent / "_extensions" / "lettreai").mkdir(parents=True)
        (extension / "_extension.yml").write_text(THEME)
    command = ["quarto", "render", source.name, "--to", f"{theme}html,{theme}typst"]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cells = html.parse(source.with_suffix(".html")).xpath("//td/text()")
    assert f"{HOSTILE} (eigenes Gold)" in cells
    assert source.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
