"""A small project with pages, imported gold and runs, and the ways in which users edit it."""

import json
import shutil
import threading
import uuid
from contextlib import contextmanager

import polars as pl
import pytest

from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.edits import benchmark_file
from famulus_pipeline.gold.verdicts import Verdict
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.shelf import load_table
from famulus_pipeline.report.leaderboard import runs_named
from famulus_pipeline.review.audit_file import audit_file
from famulus_pipeline.review.evidence import Evidence
from famulus_pipeline.review.hits import record_hits
from famulus_pipeline.review.server import ReviewServer
from famulus_pipeline.review.session import Judgement, ReviewSession
from famulus_pipeline_tests.llm.archive import write_page

SETTINGS = """classifiers = ["lexical", "fast"]

[collections.notes]
root = "pages"

[collections.own]
gold = "own.jsonl"
"""
SENTENCES = [
    "Der Gehilfe prüfte das Fernrohr zweimal.",
    "Die Bienen schwärmten im Juni aus.",
    "Ein Komet stand tief im Westen.",
    "Das Wachs war beinahe schwarz geworden.",
    "Die Pendeluhr ging drei Minuten vor.",
    "Der Bote brachte einen versiegelten Brief.",
    "Am Morgen lag Schnee auf dem Dach.",
]
PAGE = "pages/notes/book0/page_0001.xml"
HOSTILE = '=1+1 <script>document.title = "taken"</script> <img src=x> | $x$ \\ bleibt Text.'
CLASSES = "equivalent entails entailed_by contradictory|contrary subcontrary independent"
OWN = [
    {"sentence": HOSTILE, "probe": "<b>Es</b> bleibt Text.", "label": "contrary"},
    {
        "sentence": "Der Mars ist rot.",
        "probe": "Der Mars ist blau.",
        "label": "contradictory|contrary",
    },
    {"sentence": "Er kam im Mai.", "probe": "Er kam.", "label": "entails|contrary"},
    *(
        {"sentence": f"Das Rohr maß {n} Fuß.", "probe": f"Es maß unter {n + 1} Fuß.", "label": of}
        for n, of in enumerate(["entails", "independent"] * 4, 2)
    ),
]


@pytest.fixture(name="project")
def small_project(home, tmp_path_factory):
    """Built up to its report, in the current folder. It is built once and then copied."""
    built = tmp_path_factory.getbasetemp() / "small-project"
    if not (built / "runs" / "leaderboard.json").exists():
        for number in range(2):
            write_page(built / f"pages/notes/book{number}/page_0001.xml", SENTENCES[number::2])
        about = {"format": 1, "classes": CLASSES.split()}
        write_lines(built / "own.jsonl", [about, *(pair | {"language": "de"} for pair in OWN)])
        (built / "famulus.toml").write_text(SETTINGS)
        update(Project.open(built, {})).raise_if_incomplete()
    shutil.copytree(built, home, dirs_exist_ok=True)
    return Project.open(home, {})


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def rebuild_gold(project):
    """Bring the benchmarks and their file up to date, and return what the file holds."""
    targets = [Partition("benchmark", name) for name in ("notes", "own")]
    update(project.reopened(), Scope(targets)).raise_if_incomplete()
    return opened(project)


def opened(project):
    """``data/benchmark.json`` as an editor holds it."""
    return json.loads(benchmark_file(project).read_text(encoding="utf-8"))


def save(project, content):
    benchmark_file(project).write_text(json.dumps(content, indent=2), encoding="utf-8")


def attribute(content, probe):
    """The attribute with this probe, and its sentence."""
    return next(
        (each, sentence)
        for sentence in content["sentences"]
        for each in sentence["attributes"]
        if each["probe"] == probe
    )


def audit_rows(project):
    return [json.loads(line) for line in audit_file(project).read_bytes().splitlines()]


def evidence_of(project):
    """As ``audit`` and ``review`` gather it, for all classifiers."""
    runs = [*runs_named(project.runs, "lexical"), *runs_named(project.runs, "fast")]
    return Evidence.gather(project, declared_collections(project), runs)


def find_hits(project, claim, document="book0"):
    """Record three passages as ``ask`` does."""
    found = {"probe": claim, "predicted": "equivalent|entails", "classifier": "lexical"}
    passages = load_table(project, "notes", "sample").filter(document=document).head(3)
    record_hits(project, passages.with_columns(**{n: pl.lit(v) for n, v in found.items()}))


@contextmanager
def serving(project, reviewer=None, port=0):
    """The review server, in a thread."""
    server = ReviewServer(ReviewSession(evidence_of(project), reviewer), port)
    thread = threading.Thread(target=server.serve)
    thread.start()
    try:
        yield server
    finally:
        server.finish()
        thread.join()


def judgement(view, label, tab="tab", **fields):
    """The request by which the page judges the pair in this view."""
    pair = {"key": view["pair"]["key"], "seen": view["pair"]["version"], "list": view["list"]}
    return Judgement(label=label, call=f"{tab}/{uuid.uuid4()}", **pair, **fields)


def judge(session, view, label, **fields):
    return session.judge(judgement(view, label, **fields))


def verdict(sentence="Der Mond scheint.", probe="Es ist hell.", **fields):
    defaults = {
        "collection": "notes",
        "label": "entails",
        "gold_status": "human",
        "former_label": "independent",
        "former_status": "generated",
        "origin": "review",
    }
    return Verdict(sentence=sentence, probe=probe, **defaults | fields)
