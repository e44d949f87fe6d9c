"""What must be said in every output: the terminal, Markdown, the page and the German tables."""

import csv
import io
import re

import polars as pl
import pytest
from lxml import html
from rich.console import Console

from famulus_pipeline.gold.verdicts import Verdict, add_verdicts
from famulus_pipeline.report.docs_tables import write_docs_tables
from famulus_pipeline.report.html import write_report
from famulus_pipeline.report.leaderboard import build_leaderboard
from famulus_pipeline.report.markdown import leaderboard_markdown
from famulus_pipeline.report.terminal import print_leaderboard
from famulus_pipeline.runs.reviewed import SAMPLE_FILE
from famulus_pipeline_tests.made_up_runs import answered, benchmark, store_run
from famulus_pipeline_tests.report.report_files import PAIRS, about, crowded, exported, text


@pytest.fixture
def outputs(project):
    """The leaderboard of these runs, the three English texts, and the German one."""

    def write(*records, **options):
        leaderboard = build_leaderboard(project.runs, records, {}, **options)
        print_leaderboard(leaderboard, Console(file=(terminal := io.StringIO()), width=200))
        page = html.fromstring(text(write_report(project, leaderboard, about(kepler={}))[0]))
        english = [
            terminal.getvalue(),
            leaderboard_markdown(leaderboard),
            page.find(".//main").text_content(),
        ]
        german = text(exported(write_docs_tables(project, leaderboard), "results.md"))
        return leaderboard, [" ".join(each.split()) for each in english], german

    return write


def reviewed(runs, pairs, truth, count):
    """Store a sample of the first pairs, whose verdicts are those of ``truth``."""
    drawn = pl.int_range(pl.len()) < count
    sample = pairs.select(
        "probe_id",
        "sentence_id",
        "gold",
        board=pl.lit("generated"),
        stratum=pl.lit(1, pl.UInt32),
        drawn=drawn,
        verdict=pl.when(drawn).then(truth["gold"]),
    )
    sample.write_parquet(runs / SAMPLE_FILE)


def test_a_corrected_score_leads_and_decides_the_order(project, outputs):
    truth = benchmark(1500, distractors=0, lists_per_group=1)
    faulty = truth.with_columns(gold=answered(truth, 0.8, 5)["predicted"])
    right = answered(truth, 0.97)["predicted"]
    records = [
        store_run(project.runs, "echo", answered(faulty, 1), board="generated"),
        store_run(project.runs, "sound", faulty.with_columns(predicted=right), board="generated"),
    ]
    reviewed(project.runs, faulty, truth, 300)
    leaderboard, english, german = outputs(*records)
    first = leaderboard["boards"][0]["rankings"][0]["rows"][0]
    assert first["classifier"] == "sound"
    corrected, plain = (
        f"{first['metrics'][key]:.3f}" for key in ("macro_f1_corrected", "macro_f1")
    )
    for each in english:
        assert each.index(corrected) < each.index(plain)
        assert "random sample of 300 pairs" in each
    assert german.index(corrected.replace(".", ",")) < german.index(plain.replace(".", ","))
    with (project.runs / "exports/generated/ranking.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert list(row)[2] == "corrected macro F1"
    assert float(row["macro F1 low"]) == first["metrics"]["intervals"]["macro_f1"][0]


def test_it_says_how_many_more_reviews_would_settle_the_order(project, outputs):
    truth = benchmark(3000, distractors=0, lists_per_group=1)
    faulty = truth.with_columns(gold=answered(truth, 0.8, 5)["predicted"])
    records = [
        store_run(
            project.runs,
            name,
            faulty.with_columns(predicted=answered(truth, skill, seed)["predicted"]),
            board="generated",
        )
        for seed, (name, skill) in enumerate({"a": 0.9, "b": 0.85}.items())
    ]
    reviewed(project.runs, faulty, truth, 60)
    leaderboard, english, german = outputs(*records)
    more = leaderboard["boards"][0]["rankings"][0]["reviews_to_settle"]
    assert 0 < more < 1000
    assert all(f"About {more} more reviews" in each for each in english)
    assert f"Next: Review about {more} more pairs" in english[2]
    assert f"Etwa {more} weitere" in german


def test_a_board_on_a_kept_benchmark_is_marked(project, outputs):
    _, english, german = outputs(
        store_run(project.runs, "a", answered(PAIRS, 0.9)), earlier=["kepler"]
    )
    assert all("runs on kepler were made on an earlier benchmark" in each for each in english)
    assert "früheren Benchmark" in german
    assert "earlier benchmark" in text(project.runs / "exports/constructed/ranking.tex")


def test_f1_on_answered_pairs_stands_beside_coverage_and_risk_is_plotted(project, outputs):
    leaderboard, english, _ = outputs(*crowded(project.runs, 2))
    scores = leaderboard["boards"][0]["entries"][1]["metrics"]
    beside = f"{scores['coverage']:.3f} ?{scores['macro_f1_answered']:.3f}"
    assert scores["coverage"] < 1
    assert all(re.search(beside, each.replace(" |", "")) for each in english)
    plot = html.parse(project.runs / "exports/constructed/risk-coverage.svg")
    drawn = [len(line.get("points").split()) for line in plot.iter("polyline")]
    assert drawn == [
        len(e["metrics"]["risk_coverage"]) for e in leaderboard["boards"][0]["entries"]
    ]
    assert min(drawn) > 5


def test_the_page_gives_the_reviewers_agreement(project, outputs):
    fields = {"collection": "kepler", "origin": "audit", "blind": True}
    verdicts = [
        Verdict.on(
            ("S", f"P{n}"), (label, "human"), ("entails", "generated"), reviewer=name, **fields
        )
        for name, labels in {"A": ["entails", "contrary"], "B": ["entails", "entails"]}.items()
        for n, label in enumerate(labels)
    ]
    add_verdicts(project, verdicts)
    _, english, _ = outputs(store_run(project.runs, "a", answered(PAIRS, 0.9)))
    assert "agree on 1 of 2 pairs" in english[2]
