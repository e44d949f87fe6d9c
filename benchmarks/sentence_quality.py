"""Sentence boundaries and broken words against the truth, and the Aussage filter against labels.

    python -m benchmarks.sentence_quality [--corpora ../shared/corpora] [--draw]

The labels in sentence_labels.json are a model's. They are kept by sentence id, so no text of the
corpora is stored here. ``--draw`` prints the drawn sentences that have no label yet, without the
filter's verdict; label them 1 for a whole, clean statement and 0 otherwise.
"""

import argparse
import json
import random
import tempfile
from itertools import accumulate, pairwise
from pathlib import Path

import polars as pl

from benchmarks.measuring import print_header, print_row
from famulus_pipeline.corpus.broken_words import join_broken_words
from famulus_pipeline.corpus.documents import DocumentReader, Tally
from famulus_pipeline.corpus.harvest import harvest
from famulus_pipeline.corpus.layout import find_collections, list_documents
from famulus_pipeline.corpus.page import GLUE, HYPHENS, TEXT, Block
from famulus_pipeline.corpus.splitting import split_sentences
from famulus_pipeline.corpus.store import all_sentences
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id
from famulus_pipeline.project.specs import Collection

LABELS = Path(__file__).with_name("sentence_labels.json")
KEPT, DROPPED = 200, 100


def boundary_scores(folder: Path, runs: slice = slice(None)) -> dict[str, float]:
    """F1 of the boundaries inside each file's runs. As in a harvest, no language is given."""
    scores = {}
    for file in sorted(folder.glob("*.jsonl")):
        agreed = total = 0
        for line in file.read_text(encoding="utf-8").splitlines()[runs]:
            sentences = json.loads(line)["sentences"]
            reference = {end - 1 for end in accumulate(len(one) + 1 for one in sentences[:-1])}
            found = {end for _, end in split_sentences(" ".join(sentences))[:-1]}
            agreed += len(reference & found)
            total += len(reference) + len(found)
        scores[file.stem] = 2 * agreed / total
    return scores


def harvested(corpora: Path) -> pl.DataFrame:
    """Every sentence of the PAGE, ALTO and TEI corpora, dropped ones too."""
    corpora = corpora.resolve()
    roots = dict.fromkeys(find_collections(corpora / "pages"), corpora / "pages")
    frames = []
    with tempfile.TemporaryDirectory() as home:
        project = Project.open(home)
        for name, root in (roots | {"alto": corpora, "tei": corpora}).items():
            harvest(project, name, Collection(root=str(root)), list_documents(root, name))
            frames.append(all_sentences(project, name).collect())
    return pl.concat(frames)


def draw(sentences: pl.DataFrame, seed: int, size: int) -> pl.DataFrame:
    """A uniform draw, by seeded hash rank."""
    distinct = sentences.unique("id")
    ranks = pl.Series([short_id(seed, id_) for id_ in distinct["id"]])
    return distinct.with_columns(rank=ranks).sort("rank").head(size)


def print_boundaries(folder: Path) -> None:
    every, unseen = boundary_scores(folder), boundary_scores(folder, slice(1, None, 2))
    print_header("boundary F1", "all runs", "held-out half")
    for name in every:
        print_row(name, f"{every[name]:.3f}", f"{unseen[name]:.3f}")
    means = (sum(scores.values()) / len(scores) for scores in (every, unseen))
    print_row("mean", *(f"{mean:.3f}" for mean in means))


def print_filter(title: str, sentences: pl.DataFrame, labelled: dict, show_missing: bool) -> None:
    labels, seed = labelled["labels"], labelled["seed"]
    is_kept = pl.col("dropped").is_null()
    kept, dropped = sentences.filter(is_kept), sentences.filter(~is_kept)
    # A sentence that is dropped because it stands twice is kept once.
    dropped = dropped.filter(pl.col("dropped") != "repeated")
    draws = [draw(kept, seed, KEPT), draw(dropped, seed, DROPPED)]
    missing = pl.concat(draws).filter(~pl.col("id").is_in(list(labels))).sort("id")
    if show_missing:
        for id_, reading in missing.select("id", "reading").rows():
            print(id_, reading)
        return
    good = [[labels[id_] for id_ in drawn["id"] if id_ in labels] for drawn in draws]
    precision, lost = (sum(marks) / len(marks) for marks in good)
    recall = precision * len(kept) / (precision * len(kept) + lost * len(dropped))
    print_row(
        title,
        f"{len(kept)} of {len(sentences)}",
        f"{sum(good[0])} of {len(good[0])} ({precision:.1%})",
        f"{sum(good[1])} of {len(good[1])}",
        f"{recall:.1%}",
        len(missing),
    )


def print_broken_words(pages: Path) -> None:
    """Take the hyphen from three line ends in ten, and count how many are joined again."""
    right = wrong = removed = 0
    for name in find_collections(pages):
        reader = DocumentReader(pages, Collection())
        for document in list_documents(pages, name):
            sheets = reader.sheets(*reader.order(document, Tally()), Tally())
            texts = [b.text for sheet in sheets for b in sheet.blocks if b.role == TEXT]
            # Where the printer left hyphens out himself, the truth is not known.
            if not any(GLUE in text for text in texts):
                found, true = _joined_again(texts)
                right, wrong = right + len(found & true), wrong + len(found - true)
                removed += len(true)
    print_header("words broken without a hyphen", "joined again", "wrong joins")
    print_row(removed, f"{right} ({right / removed:.0%})", wrong)


def _joined_again(texts: list[str]) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    chance, true, blocks = random.Random(1), set(), []
    for number, text in enumerate(texts):
        lines = text.split("\n")
        for place, (line, following) in enumerate(pairwise(text.split("\n"))):
            is_broken = line[-2:-1].isalpha() and line[-1] in HYPHENS and following[0].islower()
            if is_broken and chance.random() < 0.3:
                lines[place] = line[:-1]
                true.add((number, place))
        blocks.append(Block(TEXT, "\n".join(lines), ""))
    join_broken_words([blocks])
    found = {
        (number, place)
        for number, block in enumerate(blocks)
        for place, line in enumerate(block.text.split("\n"))
        if line.endswith(GLUE)
    }
    return found, true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    parser.add_argument("--draw", action="store_true")
    options = parser.parse_args()
    sentences, labelled = harvested(options.corpora), json.loads(LABELS.read_text())
    if not options.draw:
        print_boundaries(options.corpora / "segmentation")
        print_broken_words(options.corpora / "pages")
        print_header(
            "filter", "kept", "good among kept", "good among dropped", "recall", "unlabelled"
        )
    print_filter("all corpora", sentences, labelled, options.draw)
    print_filter(
        "PAGE and ALTO", sentences.filter(pl.col("collection") != "tei"), labelled, options.draw
    )


if __name__ == "__main__":
    main()
