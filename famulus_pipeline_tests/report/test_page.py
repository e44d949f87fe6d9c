import re
import subprocess
from datetime import date
from xml.etree import ElementTree

import duckdb
import polars as pl
import pytest

from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run
from famulus_pipeline_tests.report.report_files import (
    HOSTILE,
    PAIRS,
    about,
    crowded,
    exported,
)

pytestmark = pytest.mark.browser

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
#: The visible elements of this kind that reach beyond the window, or hide a part of themselves.
CUT_OFF = """all => all.filter(each => each.checkVisibility() && (
    each.getBoundingClientRect().right > innerWidth + 1 || each.scrollWidth > each.clientWidth + 1
)).map(each => each.textContent.slice(0, 80))"""
#: For each element, how light its text is, from 0 to 255.
LIGHTNESS = """(all, property) => all.map(each => {
    const [red, green, blue] = getComputedStyle(each)[property].match(/[\\d.]+/g).map(Number);
    return (red + green + blue) / 3;
})"""


def test_each_cell_leads_to_its_pairs_and_to_sql_that_finds_them_all(project, report):
    classes = [
        "equivalent|entails",
        "contradictory|contrary",
        "entailed_by|subcontrary|independent",
    ]
    pairs = answered(PAIRS, 0.5).with_columns(sentence=pl.lit(HOSTILE))
    unanswered = pl.when(pl.col("position") == 4).then(pl.lit("abstain")).otherwise("predicted")
    partial = pairs.with_columns(
        pl.col("gold").replace("entails", classes[0]), predicted=unanswered
    )
    records = [
        store_run(project.runs, "best", answered(PAIRS, 1)),
        store_run(project.runs, "other", pairs),
        store_run(project.runs, "other", partial, board="imported:x", classes=classes),
    ]
    path = write_database(project.runs, build_leaderboard(project.runs, records, {}))
    with open_page() as page, duckdb.connect(path, read_only=True) as database:
        page.goto(report(*records)[0].as_uri())
        page.locator("#constructed").get_by_role("button", name="other").click()
        cells = page.locator("[data-cell]:visible").all()
        assert len(cells) > 60
        for cell in cells[:22] + cells[-3:]:
            count = int(cell.text_content())
            cell.press("Enter")
            shown = page.locator("dialog [data-field=sentence]").all_text_contents()
            assert shown == [HOSTILE] * min(count, 50)
            assert len(database.sql(page.inner_text("dialog pre")).fetchall()) == count
            page.keyboard.press("Escape")
        page.locator("#constructed [data-cell]:visible").first.click()
        assert page.inner_text("dialog h3") == "Gold equivalent, answer equivalent"
        assert page.title() == "famulus-logic report"


def test_the_mailed_page_alone_saves_tables_and_figures(project, report, tmp_path):
    files = report(store_run(project.runs, "fast", answered(PAIRS, 0.6)))
    with open_page() as page:
        page.goto(files[0].rename(tmp_path / "mailed.html").as_uri())
        saved = {}
        for label in ("CSV", "LaTeX", "SVG"):
            with page.expect_download() as download:
                page.get_by_role("button", name=label).first.click()
            saved[label] = download.value.path().read_bytes()
    assert saved["CSV"] == exported(files, "ranking.csv").read_bytes()
    assert saved["LaTeX"] == exported(files, "ranking.tex").read_bytes()
    assert "always independent" in ElementTree.fromstring(saved["SVG"]).itertext()


def test_it_opens_with_whom_to_trust_the_project_and_the_date(project, report):
    gold = {"board": "imported:letters", "credit": {"labelled_by": "people"}}
    records = [
        store_run(project.runs, "fast", answered(PAIRS, 0.99)),
        store_run(project.runs, "fast", answered(PAIRS, 0.6), **gold),
        store_run(project.runs, "llm:a", answered(PAIRS, 0.99), **gold),
    ]
    with open_page(viewport={"width": 1366, "height": 657}) as page:
        page.goto(report(*records)[0].as_uri())
        opening, box = page.inner_text("header"), page.locator("#conclusion").bounding_box()
    assert box["y"] + box["height"] < 657
    assert f"Project project · {date.today().day} {date.today():%B %Y}" in opening
    for part in ("Trust “llm:a”.", "Imported gold: letters", "It beats the second, fast", "Next:"):
        assert part in opening


def test_each_score_is_defined_under_the_first_table_that_has_it(project, report):
    with open_page() as page:
        page.goto(report(*crowded(project.runs, 3))[0].as_uri())
        first = page.locator("figure.table").first
        columns = first.locator("th.number").all_text_contents()
        assert "macro F1 on answered" in columns
        assert first.locator("dt").all_text_contents() == columns
        scores = page.locator(".scores tbody td:first-child").all_text_contents()
        assert sorted(columns + page.locator(".scores dt").all_text_contents()) == sorted(scores)
        assert all(line.startswith("is ") for line in page.locator("dd").all_text_contents())


def test_it_says_why_a_remote_model_lacks_a_private_collection_and_ranks_it_on_the_rest(
    project, report
):
    records = [
        store_run(project.runs, "fast", answered(PAIRS, 0.6)),
        store_run(project.runs, "fast", answered(benchmark(50, "nachlass"), 0.6), private=True),
        store_run(project.runs, "llm:openai/gpt", answered(PAIRS, 0.95)),
    ]
    with open_page() as page:
        page.goto(report(*records, facts=about(kepler={}, nachlass={"private": True}))[0].as_uri())
        for part in ("#conclusion", ".apart"):
            assert "never sent to a remote model" in page.inner_text(part)
        assert "lacks nachlass (private)" in page.inner_text(".apart")
        first = page.locator("[class*=ranking-on] tbody tr").first.locator("td").all_inner_texts()
        assert first[:2] == ["1", "llm:openai/gpt"]


def test_on_a4_nothing_is_cut_off(project, report, tmp_path):
    records = crowded(project.runs)
    # 182 mm, which A4 leaves between its margins.
    with open_page(viewport={"width": 688, "height": 1000}) as page:
        page.goto(report(*records)[0].as_uri())
        page.evaluate(UNFOLD)
        page.emulate_media(media="print")
        assert page.locator("table, .scrolls, td, th").evaluate_all(CUT_OFF) == []
        page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    for record in records:
        assert f"{record.metrics['exact_list_accuracy']:.3f}" in printed
    assert printed.count("Error matrix of") == len(records)


def test_on_a_phone_nothing_scrolls_sideways_or_is_tiny(project, report):
    with open_page(viewport={"width": 390, "height": 800}) as page:
        page.goto(report(*crowded(project.runs, 4))[0].as_uri())
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("table, .scrolls, td").evaluate_all(CUT_OFF) == []
        heights = page.locator("svg:visible text:not([transform]):not(:empty)").evaluate_all(
            "all => all.map(text => parseFloat(getComputedStyle(text).fontSize) * text.getCTM().a)"
        )
        assert len(heights) > 100 and min(heights) >= 11


def test_in_the_dark_the_figures_are_dark_too(project, report):
    with open_page(color_scheme="dark") as page:
        page.goto(report(*crowded(project.runs, 3))[0].as_uri())
        assert max(page.locator("body, nav").evaluate_all(LIGHTNESS, "backgroundColor")) < 50
        assert max(page.locator("svg > rect:first-child").evaluate_all(LIGHTNESS, "fill")) < 50
        assert min(page.locator("svg > text").evaluate_all(LIGHTNESS, "fill")) > 150
        assert min(page.locator("td, p").evaluate_all(LIGHTNESS, "color")) > 150


def test_a_classifier_has_the_same_key_in_every_plot(project, report):
    records = crowded(project.runs, 4)
    other = store_run(project.runs, "fast", answered(PAIRS, 0.1), board="generated")
    better = store_run(project.runs, "lexical", answered(PAIRS, 0.5), board="generated")
    with open_page() as page:
        page.goto(report(*records, other, better)[0].as_uri())
        assert page.locator("svg:has([data-key])").count() >= 7
        marks = page.locator("[data-key]").evaluate_all(
            "all => all.map(g => [g.dataset.key, g.textContent, g.firstChild.getAttribute('fill')])"
        )
    keys = set(map(tuple, marks))
    assert len(keys) == len({key[0] for key in keys}) == len({key[1] for key in keys}) == 5


def test_a_count_that_review_has_changed_is_explained_and_then_stays_the_same(project, report):
    rejected = [
        {"probe_id": f"p{n}", "sentence_id": f"s{n // 2}", "gold": None, "gold_status": "rejected"}
        for n in range(5)
    ]
    record = store_run(project.runs, "fast", answered(PAIRS, 0.6), verdicts=rejected)
    with open_page() as page:
        page.goto(report(record)[0].as_uri())
        shown, cells = page.inner_text("main"), page.locator("[data-cell^=matrix]")
        assert sum(map(int, cells.all_text_contents())) == 975
        assert page.inner_text(".gold [data-label=pairs]") == "975"
    assert "Review took out 25 of the 1,000 pairs that were made, so 975 are scored." in shown
    assert re.findall(r"(?:All|on) ([\d,]+) pairs", shown) == ["975"] * 3
