import csv
import re
from xml.etree import ElementTree

import polars as pl
import pytest

from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import list_documents
from famulus_pipeline.project.folder import EXAMPLES
from famulus_pipeline.project.specs import Collection
from famulus_pipeline_tests.made_up_runs import answered, benchmark, predictions, store_run
from famulus_pipeline_tests.report.report_files import (
    HOSTILE,
    PAIRS,
    about,
    exported,
    text,
)


def test_the_report_loads_nothing_and_its_figures_are_files_too(project, report):
    priced = {"cost": 0.5, "tokens_in": 900, "tokens_out": 10}
    files = report(
        store_run(project.runs, "fast", answered(PAIRS, 0.6)),
        store_run(project.runs, "llm", answered(PAIRS, 0.9), usage=priced, pairs_per_second=0.3),
    )
    assert not re.search(r'(src|href)="(?!#|data:)|@import|url\((?!data:)', text(files[0]))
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
    assert r"\$x\$ \textbackslash{}input\{y\} 5\%" in latex


def test_own_gold_is_marked_wherever_the_classifier_is_named(project, report):
    files = report(store_run(project.runs, "kimi", answered(PAIRS, 0.9), own_gold=True))
    lines = (
        ElementTree.parse(path).getroot().itertext() for path in files if path.suffix == ".svg"
    )
    texts = [*map(" ".join, lines), *(text(path) for path in files[1:] if path.suffix != ".svg")]
    naming = [each for each in texts if "kimi" in each]
    assert len(naming) > 10
    assert all(each.count("kimi") == each.count("kimi (own gold)") for each in naming)


@pytest.mark.parametrize("declared", [{"nachlass": {"private": True}}, {}], ids=["private", "gone"])
def test_only_collections_that_are_public_now_are_quoted(project, report, declared):
    secret = dict.fromkeys(["sentence", "probe", "rule", "detail", "document"], pl.lit("Geheimnis"))
    pairs = answered(benchmark(50, "nachlass"), 0.5).with_columns(**secret)
    records = [store_run(project.runs, "fast", of) for of in (answered(PAIRS, 0.5), pairs)]
    assert "Geheimnis" in text(report(*records, facts=about(kepler={}, nachlass={}))[0])
    files = report(*records, facts=about(kepler={}, **declared))
    assert "Der Gehilfe" in text(files[0])
    assert not any(
        "Geheimnis" in text(path) for path in [files[0], *project.runs.glob("exports/*/*")]
    )


def test_a_collection_that_is_public_again_is_quoted(project, report):
    record = store_run(project.runs, "fast", answered(PAIRS, 0.5), private=True)
    assert "Der Gehilfe" in text(report(record)[0])


def test_it_says_whose_gold_it_is_and_what_review_found(project, report):
    verdict = {"probe_id": "p1", "sentence_id": "s0", "gold": "contrary", "gold_status": "human"}
    record = store_run(project.runs, "a", answered(PAIRS, 1), board="generated", verdicts=[verdict])
    sources = {"drawn": 10, "wrong": 2, "rate": 0.2, "interval": [0.057, 0.51]}
    facts = about(
        {
            "generated": {
                "drawn": 40,
                "wrong": 3,
                "rate": 0.04,
                "interval": [0.01, 0.15],
                "sources": sources,
            }
        },
        kepler={"generators": ["rules", "qwen3:8b"], "licence": "CC BY 4.0"},
    )
    page = text(report(record, facts=facts)[0])
    assert "wrote it: qwen3:8b." in page
    assert "Pairs reviewed in this project: 1." in page
    assert "about 4.0% (95% interval 1.0% to 15.0%)" in page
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
    page = text(report(store_run(project.runs, "fast", pair), facts=about(sternwarte={}))[0])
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
    assert "on 0 pairs" in text(report(record)[0])
