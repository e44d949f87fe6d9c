import csv
import re
from xml.etree import ElementTree

import duckdb
import polars as pl
import pytest

from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline.project.specs import Collection
from famulus_pipeline.report.database import write_database
from famulus_pipeline.report.html import write_report
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline_tests.browser import open_page
from famulus_pipeline_tests.made_up_runs import answered, benchmark, predictions, store_run

HOSTILE = r"=1+1 </script><script>document.title='ran'</script> a|b $x$ \input{y} 5% <!--"
PAIRS = benchmark()


def about(sample=None, **collections):
    plain = dict.fromkeys(["credit", "licence", "labelled_by", "unchecked_since"])
    plain |= {"generators": ["rules"], "private": False, "pairs": 1000, "reviewed": 0}
    return {
        "collections": {name: plain | facts for name, facts in collections.items()},
        "sample": sample or {},
    }


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def report(project):
    def write(*records, facts=None):
        leaderboard = build_leaderboard(project.runs, records, {})
        return write_report(project, leaderboard, facts or about(kepler={}))

    return write


def text(path):
    return path.read_text(encoding="utf-8")


def exported(files, ending):
    (found,) = [path for path in files if path.name.endswith(ending)]
    return found


def test_the_report_loads_nothing_and_its_figures_are_files_too(project, report):
    priced = {"cost": 0.5, "tokens_in": 900, "tokens_out": 10}
    files = report(
        store_run(project.runs, "fast", answered(PAIRS, 0.6)),
        store_run(project.runs, "llm", answered(PAIRS, 0.9), usage=priced, pairs_per_second=0.3),
    )
    assert not re.search(r'(src|href)="(?!#|data:)|@import|url\(', text(files[0]))
    figures = {path.stem: ElementTree.parse(path) for path in files if path.suffix == ".svg"}
    assert figures.keys() >= {
        "ranking",
        "speed",
        "cost",
        "traps",
        "llm-matrix",
        "llm-coarse-matrix",
    }


def test_a_csv_holds_the_full_scores_with_their_bounds(project, report):
    record = store_run(project.runs, "fast", answered(PAIRS, 0.6))
    with exported(report(record), "ranking.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    found = [float(row[f"macro F1{end}"]) for end in ("", " low", " high")]
    assert found == [record.metrics["macro_f1"], *record.metrics["intervals"]["macro_f1"]]


def test_sentences_stay_text_in_every_file(project, report):
    pairs = answered(PAIRS, 0.5).with_columns(sentence=pl.lit(HOSTILE), rule=pl.lit(HOSTILE))
    files = report(store_run(project.runs, "fast", pairs))
    assert text(files[0]).count("<script") == 2
    with exported(files, "mistakes.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["sentence"] == f"'{HOSTILE}"
    latex = text(exported(files, "mistakes.tex"))
    assert r"a\textbar{}b \$x\$ \textbackslash{}input\{y\} 5\%" in latex


def test_own_gold_is_marked_wherever_the_classifier_is_named(project, report):
    files = report(store_run(project.runs, "kimi", answered(PAIRS, 0.9), own_gold=True))
    naming = [text(path) for path in files[1:] if "kimi" in text(path)]
    assert len(naming) > 10
    assert all(each.count("kimi") == each.count("kimi (own gold)") for each in naming)


@pytest.mark.parametrize("marked", ["when it ran", "since"])
def test_no_text_of_a_private_collection_is_in_any_file(project, report, marked):
    secret = dict.fromkeys(["sentence", "probe", "rule", "detail", "document"], pl.lit("Geheimnis"))
    pairs = answered(benchmark(50, "nachlass"), 0.5).with_columns(**secret)
    public = store_run(project.runs, "fast", answered(PAIRS, 0.5))
    report(public, store_run(project.runs, "fast", pairs))
    private = store_run(project.runs, "fast", pairs, private=marked == "when it ran")
    files = report(public, private, facts=about(kepler={}, nachlass={"private": marked == "since"}))
    assert "Der Gehilfe" in text(files[0])
    assert not any(
        "Geheimnis" in text(path) for path in [files[0], *project.runs.glob("exports/*/*")]
    )


def test_it_says_whose_gold_it_is_and_what_review_found(project, report):
    verdict = {"probe_id": "p1", "sentence_id": "s0", "gold": "contrary", "gold_status": "human"}
    record = store_run(project.runs, "a", answered(PAIRS, 1), board="generated", verdicts=[verdict])
    facts = about(
        {"generated": {"drawn": 40, "wrong": 3, "sources": {"drawn": 10, "wrong": 2}}},
        kepler={"generators": ["rules", "qwen3:8b"], "reviewed": 41, "licence": "CC BY 4.0"},
    )
    page = text(report(record, facts=facts)[0])
    assert "wrote it: qwen3:8b." in page
    assert "41 have been reviewed" in page
    assert "about 7.5% (95% interval 2.6% to 19.9%)" in page
    assert "2 of 10 were wrong: about 20.0% (5.7% to 51.0%)" in page
    assert "Before and after review" in page
    assert "CC BY 4.0" in page


def test_a_pair_names_the_page_that_its_sentence_stands_on(project, report):
    root = EXAMPLES / "archive"
    documents = list_documents(root, "sternwarte", ())
    sentence = harvest(project, "sternwarte", Collection(root=str(root)), documents).sample[0]
    pair = predictions(
        ["entails"], ["entails"], sentence_id=sentence["id"], collection="sternwarte"
    )
    page = text(report(store_run(project.runs, "fast", pair))[0])
    assert sentence["provenance"][0][0]["path"] in page


def test_many_long_pairs_leave_the_report_under_10_mb(project, report):
    long = pl.col("probe_id", "sentence_id").str.pad_end(1500, "x")
    pairs = benchmark(6000, distractors=0, lists_per_group=1)
    pairs = pairs.with_columns(long.name.replace("_id", ""))
    records = [store_run(project.runs, f"c{n}", answered(pairs, 0, n)) for n in range(3)]
    assert 4e6 < report(*records)[0].stat().st_size < 1e7


def test_exports_of_a_classifier_that_is_gone_go_too(project, report):
    old, new = (store_run(project.runs, name, answered(PAIRS, 0.5)) for name in ("old", "new"))
    report(old, new)
    assert set(report(new)[1:]) == set(project.runs.glob("exports/*/*"))


def test_a_project_without_runs_or_without_ranks_has_a_report(project, report):
    assert "No classifier has a current run" in text(report()[0])
    failed = PAIRS.with_columns(predicted=pl.lit("error"))
    page = text(report(store_run(project.runs, "llm", failed, finished=False))[0])
    assert "unfinished: 1,000 pairs still to ask" in page


def test_gold_that_review_rejected_whole_gives_a_report_without_scores(project, report):
    verdict = {"probe_id": "p0", "sentence_id": "s0", "gold": None, "gold_status": "rejected"}
    record = store_run(project.runs, "fast", answered(benchmark(1), 1), verdicts=[verdict])
    assert "On 0 pairs" in text(report(record)[0])


@pytest.mark.browser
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
        page.get_by_role("button", name="other").first.click()
        cells = page.locator("[data-cell]:visible").all()
        assert len(cells) > 60
        for cell in cells[:3] + cells[-22:]:
            count = int(cell.text_content())
            cell.press("Enter")
            shown = page.locator("dialog [data-field=sentence]").all_text_contents()
            assert shown == [HOSTILE] * min(count, 50)
            assert len(database.sql(page.inner_text("dialog pre")).fetchall()) == count
            page.keyboard.press("Escape")
        cells[0].click()
        assert page.inner_text("dialog h3") == "Gold equivalent, answer equivalent"
        assert page.title() == "famulus-logic report"


@pytest.mark.browser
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
