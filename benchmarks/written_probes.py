"""Yield and agreement of the writer's prompts on real sentences, in a model-answered trial.

    python -m benchmarks.written_probes WRITING CHECKING

WRITING and CHECKING are folders as ``benchmarks.replay`` describes them. Give them to different
answerers: the one who checks must not see what the writer meant. Call this again after each
round, until it prints the figures. The first call draws the sentences from ../shared.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.measuring import print_header, print_row
from benchmarks.replay import Replay
from benchmarks.rule_probes import samples
from famulus_pipeline.gold.written import write_probes
from famulus_pipeline.gold.written_requests import PROBES_PER_SENTENCE
from famulus_pipeline.gold.written_store import stored_probes
from famulus_pipeline.llm.session import Session
from famulus_pipeline.logic.relations import LABELS, label_of
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import Collection
from famulus_pipeline_tests.mock_llm import simplest

PAGES = Path(__file__).parents[2] / "shared/corpora/pages"
SENTENCES = 30


def drawn(path):
    """From each collection in turn, by hash rank. They are kept, so that all rounds have them."""
    if not path.exists():
        turns = [
            (turn, short_id(row), row)
            for sample in samples(PAGES)
            for turn, row in enumerate(
                sorted(sample.select("id", "reading", "language").to_dicts(), key=short_id)
            )
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame([row for *_, row in sorted(turns)[:SENTENCES]]).write_ndjson(path)
    return pl.read_ndjson(path)


def print_figures(probes, written):
    statements = SENTENCES - written.not_statements - written.unusable
    print(f"{statements} of {SENTENCES} sentences are statements; {written.unusable} unusable\n")
    positives = probes.filter(pl.col("near_miss").is_null())
    near_misses = probes.drop_nulls("near_miss")
    parts = [(f"`{label}`", 1, positives.filter(label=label)) for label in LABELS]
    parts += [("near misses", PROBES_PER_SENTENCE - len(LABELS), near_misses)]
    print_header("probes", "asked for", "written", "confirmed", "yield", "agreement")
    for title, each, part in [*parts, ("all", PROBES_PER_SENTENCE, probes)]:
        asked, confirmed = each * statements, len(part.filter(gold_status="generated"))
        shares = f"{len(part) / max(asked, 1):.0%}", f"{confirmed / max(len(part), 1):.0%}"
        print_row(title, asked, len(part), confirmed, *shares)
    no_label = sum(cells is None or not label_of(cells) for cells in probes["cells"].to_list())
    print(f"\nChecks that found no statement, or a necessary one: {no_label}")


def main(writing, checking):
    sentences = drawn(writing / "sentences.jsonl")
    server = Replay(
        lambda call: writing if "probes" in call.schema["properties"] else checking,
        meanwhile=lambda call: simplest(call.schema) | no_statement(call.schema),
    )
    with TemporaryDirectory() as home, server:
        project = Project.open(home, server.env)
        with Session(project) as session:
            collection = Collection(generator="answerer")
            written = write_probes(project, session, "trial", collection, sentences)
        probes = stored_probes(project, "trial")
    if server.waiting:
        print(f"{server.waiting} requests wait in:")
        print(*writing.glob("requests/*"), *checking.glob("requests/*"), sep="\n")
    else:
        print_figures(probes, written)


def no_statement(schema):
    return {flag: False for flag in ("statement", "statements") if flag in schema["properties"]}


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
