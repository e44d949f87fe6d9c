"""The shortlist of ``ask``: how often it holds the sentence sought, and how long it takes.

    python -m benchmarks.search_shortlist recall   # XNLI premises among the public corpora
    python -m benchmarks.search_shortlist speed    # 800,000 sentences

Both need the nli extra.
"""

import argparse
import statistics
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.measuring import in_new_process, own_peak, print_header, print_row, timed
from famulus_pipeline.corpus.declared import declared_collections
from famulus_pipeline.gold.imported import About, write_imported
from famulus_pipeline.gold.imports.pair import Pair
from famulus_pipeline.logic.relations import LABELS
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.update import update
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.progress import silent
from famulus_pipeline.project.settings import Search
from famulus_pipeline.search.full_text import write_index
from famulus_pipeline.search.index import searchable, shortlist
from famulus_pipeline.search.locations import note_asked, text_file, vector_file
from famulus_pipeline.search.vectors import write_vectors

SHARED = Path(__file__).parents[2] / "shared"
SETTINGS = f"""
archives = [{{ root = "{SHARED}/corpora/pages" }}]
collections.alto.root = "{SHARED}/corpora"
collections.tei.root = "{SHARED}/corpora"
collections.xnli.gold = "premises.jsonl"
"""
TOP, SENTENCES = 50, 800_000


def xnli(language: str) -> list[list[str]]:
    lines = (SHARED / f"gold/xnli/dev-{language}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines]


def corpora(home: Path, stage: str) -> Project:
    """The public corpora and the German premises, built up to this stage."""
    (home / "famulus.toml").write_text(SETTINGS)
    premises = dict.fromkeys(row[0] for row in xnli("de"))
    pairs = [Pair(0, text, "Es gilt.", frozenset(LABELS[:1]), language="de") for text in premises]
    write_imported(home / "premises.jsonl", About(classes=list(LABELS)), pairs)
    project = Project.open(home)
    names = list(declared_collections(project))
    for name in names:
        note_asked(project, name)
    update(project, Scope([Partition(stage, name) for name in names])).raise_if_incomplete()
    return project


def words_alone(project: Project) -> Project:
    settings = project.settings.model_copy(update={"search": Search(embeddings="")})
    return replace(project, settings=settings)


def recall(home: Path) -> None:
    project = corpora(home, "search_index")
    collections = declared_collections(project)
    premises = searchable(project, "xnli", collections["xnli"]).collect()
    # The terms and the weight of words were chosen on the even-numbered premises.
    ids = dict(premises.gather_every(2, offset=1).select("text", "id").iter_rows())
    print_header("claims", "words alone", "words and embeddings")
    for language in "de", "en":
        claims = [
            (claim[1], ("xnli", ids[premise]))
            for german, claim in zip(xnli("de"), xnli(language), strict=True)
            if german[2] != "neutral" and (premise := " ".join(german[0].split())) in ids
        ]
        shares = []
        for searching in words_alone(project), project:
            lists = [shortlist(searching, list(collections), claim, TOP) for claim, _ in claims]
            hits = sum(
                sought in of.sentences for (_, sought), of in zip(claims, lists, strict=True)
            )
            shares.append(f"{hits / len(claims):.1%}")
        print_row(f"{len(claims)} {language}, in {lists[0].searched:,}", *shares)


def index_large(home: Path) -> float:
    """Sentences of 25 words drawn from the corpora, with random embeddings; seconds to index."""
    project = corpora(home, "sentences")
    texts = [searchable(project, *item) for item in declared_collections(project).items()]
    words = pl.concat(texts).select(pl.col("reading").str.split(" ").explode()).collect()
    drawn = words.sample(25 * SENTENCES, with_replacement=True, seed=0)["reading"]
    statements = drawn.reshape((SENTENCES, 25)).arr.join(" ").to_frame()
    statements = statements.with_columns(id=pl.int_range(SENTENCES).cast(pl.String))
    _, seconds = timed(write_index, text_file(project, "large"), statements, silent, "")
    chance = np.random.default_rng(0)

    def embed(some):
        return chance.standard_normal((len(some), 384), np.float32) / 384**0.5

    note_asked(project, "large")
    path = vector_file(project, "large", project.settings.search.embeddings)
    write_vectors(path, statements, embed, silent, "")
    return seconds


def time_claims(project: Project) -> list[str]:
    claims = [claim for _, claim, _ in xnli("de")[:60:3]]
    first, *later = (timed(shortlist, project, ["large"], claim, TOP)[1] for claim in claims)
    seconds = first, statistics.median(later), max(later)
    return [*(f"{each:.2f} s" for each in seconds), f"{own_peak():.0f} MB"]


def speed(home: Path) -> None:
    print(f"Full text of {SENTENCES:,}: {in_new_process(index_large, home):.0f} s")
    print_header("search", "first claim", "median after it", "slowest", "peak")
    project = Project.open(home)
    for title, searching in ("words", words_alone(project)), ("and embeddings", project):
        print_row(title, *in_new_process(time_claims, searching))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["recall", "speed"])
    with TemporaryDirectory() as folder:
        {"recall": recall, "speed": speed}[parser.parse_args().what](Path(folder))
